"""The sources that a robot has entered."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from carl_nav.method.angles import length
from neuromast_core.arrays import Flags, Floats

SLOTS = 12
SAME_SOURCE = 0.3  # m between two finds, beyond their doubt, that are taken for one source


@dataclass
class Finds:
    position: Floats
    """m, [batch, slots, 2]."""
    variance: Floats
    """m² along x and y, [batch, slots, 2]."""
    entered: Floats
    """s at which each was last entered, [batch, slots]; −∞ for an empty slot."""

    @classmethod
    def none(cls, batch: int, slots: int = SLOTS) -> Self:
        shape = (batch, slots, 2)
        return cls(np.zeros(shape), np.ones(shape), np.full(shape[:2], -np.inf))

    @classmethod
    def merged(cls, lists: Iterable["Finds"]) -> Self:
        """Several robots' finds as one list."""
        parts = list(lists)
        whole = cls.none(len(parts[0].entered), SLOTS * len(parts))
        for part in parts:
            for slot in np.flatnonzero(part.used.any(axis=0)):
                find = part.position[:, slot], part.variance[:, slot], part.entered[:, slot]
                whole.add(part.used[:, slot], *find)
        return whole

    @property
    def used(self) -> Flags:
        return np.isfinite(self.entered)

    def near(self, points: Floats, radius: float, since: float) -> Flags:
        """Whether each of `points` [batch, 2] is at a source that was entered after `since`."""
        rows, slots = np.nonzero(self.entered > since)
        close = np.zeros(len(points), bool)
        if len(rows):
            close[rows[length(self.position[rows, slots] - points[rows]) < radius]] = True
        return close

    def add(self, found: Flags, position: Floats, variance: Floats, time: Floats) -> None:
        """Fused with the find that it repeats, or else in an empty slot, or the oldest."""
        rows = np.flatnonzero(found)
        position, variance = position[rows], variance[rows]
        gaps = self.position[rows] - position[:, None]
        doubt = self.variance[rows] + variance[:, None]
        misfit = np.where(self.used[rows], (gaps**2 / (SAME_SOURCE**2 + 4 * doubt)).sum(2), np.inf)
        repeat = misfit.min(axis=1, initial=np.inf) < 1
        at = rows, np.where(repeat, misfit.argmin(axis=1), self.entered[rows].argmin(axis=1))
        weight = np.where(repeat[:, None], self.variance[at] / (self.variance[at] + variance), 1)
        self.position[at] += weight * (position - self.position[at])
        # Errors of reckoning recur, so repeats are not counted as independent.
        self.variance[at] = np.where(
            repeat[:, None], np.minimum(self.variance[at], variance), variance
        )
        self.entered[at] = np.maximum(self.entered[at], time[rows])


def source_errors(finds: Finds, centres: Floats) -> Floats:
    """[finds, 3]: m to the nearest of `centres` [batch, jets, 2], that as χ², and the find's σ."""
    rows = np.nonzero(finds.used)[0]
    gaps = finds.position[finds.used][:, None] - centres[rows]
    gap = gaps[np.arange(len(rows)), length(gaps).argmin(axis=1)]
    variance = finds.variance[finds.used]
    return np.column_stack([length(gap), (gap**2 / variance).sum(axis=1), variance.prod(1) ** 0.25])
