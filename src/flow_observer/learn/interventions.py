"""The paper's diagnostics, which use the lateral probes and so are no sensing interface."""

from typing import Literal

import numpy as np

from flow_observer.method.sensing import Estimate, Instant, Sensing
from flow_observer.method.swimmer import Observation, Vectors, left_and_right, mean_and_difference
from neuromast_core.arrays import Flags

ERROR = 0.1  # U, added at each probe, as in the paper

Component = Literal["mean", "difference"]


class Replaced:
    """An observer with one component of its estimate replaced by the measured one."""

    def __init__(self, observer: Sensing, component: Component) -> None:
        self._observer, self._component = observer, component

    def start(self, batch: int) -> None:
        self._observer.start(batch)

    def estimate(self, time: float, observation: Observation, measured: Vectors) -> Estimate:
        estimate = self._observer.estimate(time, observation, measured)
        own, true = mean_and_difference(estimate.lateral), mean_and_difference(measured)
        parts = (true[0], own[1]) if self._component == "mean" else (own[0], true[1])
        return estimate._replace(lateral=left_and_right(*parts))

    def keep(self, rows: Flags) -> None:
        self._observer.keep(rows)


class Perturbed:
    """Direct sensing with an error of fixed size, the same at both probes or opposite.

    Its direction in the body frame is drawn for each mission if it persists, or else at each step.
    """

    def __init__(self, rng: np.random.Generator, *, differential: bool, persistent: bool) -> None:
        self._rng, self._persistent = rng, persistent
        self._pattern = ERROR * np.array([1, -1 if differential else 1])

    def start(self, batch: int) -> None:
        self._rows, self._batch = np.arange(batch), batch
        self._draw()

    def estimate(self, time: float, observation: Observation, measured: Vectors) -> Estimate:
        if not self._persistent:
            self._draw()
        error = self._directions[self._rows, None] * self._pattern
        return Instant(direct=True).estimate(time, observation, measured + error)

    def keep(self, rows: Flags) -> None:
        self._rows = self._rows[rows]

    def _draw(self) -> None:
        self._directions = np.exp(2j * np.pi * self._rng.random(self._batch))
