"""When a robot was not its policy's to steer: disarmed, stopped, driven by hand or stalled."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from neuromast_core.arrays import Flags, Floats


class Lapse(NamedTuple):
    """A time that was not the policy's. Its ends are stamps in s, and may be infinite."""

    start: float
    end: float
    cause: str


@dataclass(frozen=True)
class Control:
    """What every success and rate is counted within."""

    lapses: Sequence[Lapse] = ()

    def held(self, time: Floats) -> Flags:
        """Whether the policy had the robot as each sample was taken."""
        starts, ends = self._spans.T
        held: Flags = np.searchsorted(starts, time) == np.searchsorted(ends, time)
        return held

    def throughout(self, start: Floats, end: Floats) -> Flags:
        """Whether it had the robot for the whole of each episode."""
        starts, ends = self._spans.T
        held: Flags = np.searchsorted(starts, end) == np.searchsorted(ends, start, side="right")
        return held

    def seconds(self, start: float, end: float) -> float:
        """For how long it had the robot between two stamps."""
        return float(end - start - np.diff(self._spans.clip(start, end)).sum())

    def lost(self, start: float, end: float) -> dict[str, float]:
        """s between two stamps that were not the policy's, by cause."""
        lost = {}
        for cause in dict.fromkeys(lapse.cause for lapse in self.lapses):
            alone = Control([lapse for lapse in self.lapses if lapse.cause == cause])
            lost[cause] = round(end - start - alone.seconds(start, end), 2)
        return {cause: seconds for cause, seconds in lost.items() if seconds}

    @cached_property
    def _spans(self) -> Floats:
        """[spans, 2], in order and apart."""
        spans: list[list[float]] = []
        for start, end, _ in sorted(self.lapses):
            if spans and start <= spans[-1][1]:
                spans[-1][1] = max(spans[-1][1], end)
            elif start < end:
                spans.append([start, end])
        return np.array(spans).reshape(-1, 2)
