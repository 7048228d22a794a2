"""Deflections over time, with where the source stood."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neuromast_core.arrays import Floats
from whisker_perception.method.layout import RATE


@dataclass(frozen=True, eq=False)
class Recording:
    name: str
    position: tuple[float, float] | None
    """m, or None for the free stream."""
    deflection: Floats
    """m, [samples, whiskers] at `RATE`; NaN where a tip was not seen."""

    @property
    def seconds(self) -> int:
        return len(self.deflection) // RATE

    def windows(self, length: int, hop: int) -> Floats:
        """[windows, samples, whiskers], each `length` seconds long and `hop` after the last."""
        every = sliding_window_view(self.deflection, length * RATE, axis=0)
        return every[:: hop * RATE].swapaxes(1, 2)

    def without(self, whisker: int) -> "Recording":
        """As if the tip with this index had never been seen."""
        deflection = self.deflection.copy()
        deflection[:, whisker] = np.nan
        return replace(self, deflection=deflection)


def with_source(recordings: Sequence[Recording]) -> list[Recording]:
    return [each for each in recordings if each.position is not None]


def free_stream(recordings: Sequence[Recording]) -> list[Recording]:
    return [each for each in recordings if each.position is None]


def positions(recordings: Sequence[Recording]) -> Floats:
    """m, [recordings, 2], of recordings that have a source."""
    return np.array([each.position for each in recordings], float)
