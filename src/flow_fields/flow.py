"""Moving water in a tank: in SI, with x and y from the tank's corner and z up from the surface."""

from abc import ABC, abstractmethod

import numpy as np

from neuromast_core.arrays import Floats


class Flow(ABC):
    """Flows add, with `+`. One that differs between trials takes points [..., batch, 3]."""

    @abstractmethod
    def velocity(self, points: Floats, time: Floats | float) -> Floats:
        """m/s, [..., 3], at `points` [..., 3]; `time` broadcasts against [...]."""

    def upflow(self, points: Floats, time: Floats | float) -> Floats:
        """The upward part of `velocity`, [...], which a flow may have a quicker way to."""
        return self.velocity(points, time)[..., 2]

    def __add__(self, other: "Flow") -> "Flow":
        return Sum(self, other)


class LevelFlow(Flow):
    """One that never rises or sinks."""

    def upflow(self, points: Floats, time: Floats | float) -> Floats:
        return np.zeros(points.shape[:-1])


class Current(LevelFlow):
    """The same everywhere. With no speed, it is still water."""

    def __init__(self, u: float = 0.0, v: float = 0.0) -> None:
        self._velocity = np.array([u, v, 0.0])

    def velocity(self, points: Floats, time: Floats | float) -> Floats:
        return np.full(points.shape, self._velocity)


class Sum(Flow):
    def __init__(self, first: Flow, second: Flow) -> None:
        self._first, self._second = first, second

    def velocity(self, points: Floats, time: Floats | float) -> Floats:
        return self._first.velocity(points, time) + self._second.velocity(points, time)

    def upflow(self, points: Floats, time: Floats | float) -> Floats:
        return self._first.upflow(points, time) + self._second.upflow(points, time)


def ramp(fraction: Floats) -> tuple[Floats, Floats]:
    """A smooth rise from 0 at a wall to 1 at `fraction` = 1 and beyond, and its slope."""
    left = 1 - np.clip(fraction, 0, 1)
    return 1 - left**3, 3 * left**2 * (fraction > -1e-6)
