"""Several topics merged into one order that does not depend on when messages arrive."""

from collections import deque
from collections.abc import Callable, Sequence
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

    def __init__(self, handlers: Sequence[Handler], restart: Callable[[], None]) -> None:
        self._inputs = [_Input(handler) for handler in handlers]
        self._restart = restart
        self._lap = 0

    def add(self, index: int, stamp: int, message: Any) -> None:
        source = self._inputs[index]
        if stamp < source.stamp:
            source.lap += 1
        elif source.stamp >= 0:
            source.elapsed += stamp - source.stamp
        source.stamp = stamp
        source.waiting.append((source.lap, stamp, source.elapsed, message))
        while self._release_earliest():
            pass

    def _release_earliest(self) -> bool:
        waiting = [source for source in self._inputs if source.waiting]
        if not waiting:
            return False
        source = min(waiting, key=lambda candidate: candidate.waiting[0][:2])
        lap, stamp, _, message = source.waiting[0]
        complete = all((other.lap, other.stamp) >= (lap, stamp) for other in self._inputs)
        if not complete and all(s.elapsed - s.waiting[0][2] <= PATIENCE for s in waiting):
            return False
        source.waiting.popleft()
        if lap > self._lap:
            self._begin_lap(lap)
        source.handler(message)
        return True

    def _begin_lap(self, lap: int) -> None:
        self._lap = lap
        for source in self._inputs:
            if source.lap < lap:  # it was silent across the jump
                source.lap, source.stamp = lap, -1
        self._restart()
