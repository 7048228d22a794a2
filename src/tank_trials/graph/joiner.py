"""Several topics merged into one order that does not depend on when messages arrive."""

from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from tank_trials.graph.stamps import SECOND

PATIENCE = 2 * SECOND

Handler = Callable[[Any], None]


@dataclass
class _Input:
    handler: Handler
    lap: int = 0  # how often its stamps have jumped back
    stamp: int = -1
    elapsed: int = 0  # its time, with the jumps back left out
    waiting: deque[tuple[int, int, int, Any]] = field(default_factory=deque)


class Joiner:
    """Hands messages over by stamp, and at equal stamps in the order of the handlers.

    A message waits until every other input has reached its stamp, or until its own input has
    gone `PATIENCE` further, so that a silent input delays the others and does not block them.
    When time jumps back, what came before is handed over first, and then `restart` is called.
    """

    def __init__(
        self,
        handlers: Sequence[Handler],
        restart: Callable[[], None],
        reach: Callable[[int], None] = lambda stamp: None,
        lazy: Collection[int] = (),
    ) -> None:
        """`reach` is told each stamp first. The `lazy` inputs are waited for once heard."""
        self._inputs = [_Input(handler) for handler in handlers]
        self._awaited = [each for index, each in enumerate(self._inputs) if index not in lazy]
        self._unheard = set(lazy)
        self._restart, self._reach = restart, reach
        self._lap = 0

    def add(self, index: int, stamp: int, message: Any) -> None:
        source = self._inputs[index]
        if index in self._unheard:
            self._unheard.remove(index)
            self._awaited.append(source)
        if stamp < source.stamp:
            source.lap += 1
        elif source.stamp >= 0:
            source.elapsed += stamp - source.stamp
        source.stamp = stamp
        source.waiting.append((source.lap, stamp, source.elapsed, message))
        if len(source.waiting) > 1 and source.elapsed - source.waiting[0][2] <= PATIENCE:
            return  # this input was already waiting for another, so nothing has changed
        while self._release_earliest():
            pass

    def _release_earliest(self) -> bool:
        source, earliest, overdue = None, None, False
        for candidate in self._inputs:
            if candidate.waiting:
                head = candidate.waiting[0]
                overdue = overdue or candidate.elapsed - head[2] > PATIENCE
                if earliest is None or head[:2] < earliest:
                    source, earliest = candidate, head[:2]
        if source is None or earliest is None:
            return False
        if not overdue and min([(each.lap, each.stamp) for each in self._awaited]) < earliest:
            return False
        lap, stamp, _, message = source.waiting.popleft()
        if lap > self._lap:
            self._begin_lap(lap)
        self._reach(stamp)
        source.handler(message)
        return True

    def _begin_lap(self, lap: int) -> None:
        self._lap = lap
        for source in self._inputs:
            if source.lap < lap:  # it was silent across the jump
                source.lap, source.stamp = lap, -1
        self._restart()
