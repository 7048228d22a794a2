"""The stamps at which a simulation owes a step."""

from collections.abc import Iterator

from tank_trials.graph.stamps import SECOND

LONGEST_CATCH_UP = 3 * SECOND


class Cadence:
    """Time beyond `LONGEST_CATCH_UP` is skipped, so that no step of a clock can hang a node."""

    def __init__(self, period: int, start: int) -> None:
        """In ns. The first step is due a period after `start`."""
        self._period, self._stamp = period, start

    def due(self, now: int) -> Iterator[int]:
        if now - self._stamp > LONGEST_CATCH_UP + self._period:
            self._stamp += ((now - self._stamp) // self._period - 1) * self._period
        while self._stamp + self._period <= now:
            self._stamp += self._period
            yield self._stamp
