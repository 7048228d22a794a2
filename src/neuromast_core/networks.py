"""Small dense networks, run without torch."""

from collections.abc import Callable

import numpy as np

from neuromast_core.arrays import Floats

Layers = tuple[tuple[Floats, Floats], ...]
"""The weight [outputs, inputs] and bias [outputs] of each dense layer."""


def tanh(values: Floats) -> None:
    np.tanh(values, out=values)


def softsign(values: Floats) -> None:
    values /= 1 + np.abs(values)


def activations(
    layers: Layers, inputs: Floats, squash: Callable[[Floats], None] = tanh
) -> list[Floats]:
    """The inputs [..., features], then what each layer makes of them. The last is linear."""
    values = [inputs]
    for weight, bias in layers:
        if len(values) > 1:
            squash(values[-1])
        values.append(values[-1] @ weight.T)
        values[-1] += bias
    return values
