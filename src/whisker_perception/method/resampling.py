"""Frames at any rate, with some dropped, as evenly spaced samples."""

from collections.abc import Iterator

import numpy as np

from neuromast_core.arrays import Floats
from whisker_perception.method.layout import ALONG_TIME, RATE, WHISKERS

LONGEST_BRIDGE = 0.05  # s between two sightings of a tip, a tenth of a shedding cycle
SAME_TIME = 1e-5  # s, more than the rounding of a frame's time


def resampled(time: Floats, values: Floats, samples: range) -> Floats:
    """`values` [frames, whiskers] at `samples` / `RATE` s. NaN in a gap too long to bridge."""
    grid = np.arange(samples.start, samples.stop) / RATE
    result = np.full((len(grid), values.shape[1]), np.nan)
    for whisker, seen in enumerate(np.isfinite(values).T):
        if seen.any():
            known = np.concatenate([[-np.inf], time[seen], [np.inf]])
            before = known[np.searchsorted(known, grid + SAME_TIME) - 1]
            after = known[np.searchsorted(known, grid - SAME_TIME)]
            near = after - before <= LONGEST_BRIDGE + SAME_TIME
            result[near, whisker] = np.interp(grid[near], time[seen], values[seen, whisker])
    return result


def evenly_sampled(time: Floats, values: Floats) -> Floats:
    """From the first frame to the end of the last one's period, as a camera's last frame holds."""
    period = float(np.median(np.diff(time)))
    held = np.append(time, time[-1] + period) - time[0]
    return resampled(held, np.vstack([values, values[-1]]), range(round(held[-1] * RATE)))


class Backlog:
    """Turns frames, as they come, into blocks of samples `period` s long."""

    def __init__(self, period: int) -> None:
        self._period, self._done = period, 0
        self._time, self._values = np.empty(0), np.empty((0, WHISKERS))

    def add(self, time: Floats, values: Floats) -> Iterator[tuple[int, Floats]]:
        """Each block that these frames complete, with the time in s of its last sample."""
        later = time > np.maximum.accumulate(np.append(self._time.max(initial=-np.inf), time))[:-1]
        self._time = np.append(self._time, time[later])
        self._values = np.vstack([self._values, values[later]])
        latest = int(self._time.max(initial=0) + SAME_TIME) // self._period * self._period
        # After a long silence, one window of empty blocks is enough to forget the past.
        self._done = max(self._done, latest - ALONG_TIME - self._period)
        while self._done < latest:
            start, self._done = self._done, self._done + self._period
            samples = range(start * RATE + 1, self._done * RATE + 1)
            yield self._done, resampled(self._time, self._values, samples)
        kept = self._time >= self._done - LONGEST_BRIDGE
        self._time, self._values = self._time[kept], self._values[kept]
