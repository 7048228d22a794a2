"""Fitting a readout's network by Adam."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch

from flow_observer.method.networks import Network
from flow_observer.method.sensing import OUTPUTS
from neuromast_core.arrays import Floats

HIDDEN = (128, 128)  # as in the paper
BATCH = 256
LEARNING_RATE = 2e-3  # at the peak of each round
USUAL_CORRECTION = 0.1  # U

Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
"""Of the predicted corrections [batch, 4] in U, and the numbers of their samples."""


def squared_error(corrections: Floats) -> Loss:
    """The paper's: all four components weigh the same."""
    wanted = torch.from_numpy(corrections)
    return lambda predicted, rows: ((predicted - wanted[rows]) / USUAL_CORRECTION).square().mean()


class Fit:
    """A network that goes on learning as data come. The first data fix its normalisation."""

    def __init__(self, features: Floats, seed: int) -> None:
        torch.manual_seed(seed)
        self._rng = np.random.default_rng(seed)
        self._mean = features.mean(axis=0, dtype=float).astype(np.float32)
        spread = (features - self._mean).std(axis=0)
        self._scale = np.where(spread > 1e-3, spread, np.inf).astype(np.float32)
        widths = (features.shape[1], *HIDDEN, OUTPUTS)
        self._dense = [torch.nn.Linear(*shape) for shape in pairwise(widths)]
        layers = [layer for dense in self._dense for layer in (dense, torch.nn.Tanh())]
        self._model = torch.nn.Sequential(*layers[:-1])

    def improve(self, features: Floats, loss: Loss, updates: int) -> None:
        optimiser = torch.optim.Adam(self._model.parameters(), fused=True)
        for update in range(updates):
            done = (update + 0.5) / updates
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(20 * done, 1 - done)
            rows = self._rng.integers(len(features), size=BATCH)
            inputs = torch.from_numpy((features[rows] - self._mean) / self._scale)
            predicted = USUAL_CORRECTION * self._model(inputs)
            optimiser.zero_grad()
            torch.autograd.backward(loss(predicted, torch.from_numpy(rows)))
            optimiser.step()

    @property
    def network(self) -> Network:
        """From features as they are to corrections in U."""
        (weight, bias), *middle, last = (
            (dense.weight.numpy(force=True).copy(), dense.bias.numpy(force=True).copy())
            for dense in self._dense
        )
        weight = weight / self._scale
        first = weight, bias - weight @ self._mean
        return Network((first, *middle, (USUAL_CORRECTION * last[0], USUAL_CORRECTION * last[1])))
