"""Levenberg–Marquardt training of a network with one output."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from neuromast_core.arrays import Floats
from neuromast_core.networks import Layers, activations
from whisker_perception.learn.networks import sensitivities

FIRST_DAMPING, DAMPING_FACTOR = 1e-3, 10.0  # the paper's μ and β
DAMPING_RANGE = (1e-9, 1e10)
PATIENCE = 6  # steps without a gain on the validation set, MATLAB's default
MOST_STEPS = 100

Samples = tuple[Floats, Floats]
"""Inputs [samples, features] and targets [samples]."""


def fit(layers: Layers, training: Samples, validation: Samples) -> Layers:
    """The layers at the step that did best on `validation`."""
    damping, error = FIRST_DAMPING, squared_error(layers, training)
    best, lowest, waited = layers, np.inf, 0
    for _ in range(MOST_STEPS):
        step = Linearised(layers, training)
        while (tried := squared_error(moved := step.taken(damping), training)) >= error:
            damping *= DAMPING_FACTOR
            if damping > DAMPING_RANGE[1]:
                return best
        layers, error, damping = moved, tried, max(damping / DAMPING_FACTOR, DAMPING_RANGE[0])
        waited += 1
        if (checked := squared_error(layers, validation)) < lowest:
            best, lowest, waited = layers, checked, 0
        if waited == PATIENCE:
            break
    return best


def squared_error(layers: Layers, samples: Samples) -> float:
    inputs, targets = samples
    return float(np.mean((activations(layers, inputs)[-1][:, 0] - targets) ** 2))


class Linearised:
    """Takes the step (JᵀJ + μI)⁻¹Jᵀe in its equal form Jᵀ(JJᵀ + μI)⁻¹e.

    There are fewer samples than weights, and JJᵀ follows layer by layer without forming J.
    """

    def __init__(self, layers: Layers, samples: Samples) -> None:
        inputs, targets = samples
        *values, output = every = activations(layers, inputs)
        slopes = sensitivities(layers, every, np.ones_like(output))
        self._parts = list(zip(layers, values, slopes, strict=True))
        self._errors = targets - output[:, 0]
        self._gram = sum((s @ s.T) * (v @ v.T + 1) for _, v, s in self._parts)

    def taken(self, damping: float) -> Layers:
        damped = self._gram + damping * np.eye(len(self._errors))
        shares = cho_solve(cho_factor(damped, overwrite_a=True), self._errors)
        return tuple(
            (weight + (slope.T * shares) @ value, bias + shares @ slope)
            for (weight, bias), value, slope in self._parts
        )
