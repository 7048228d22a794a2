"""Messages for a node that acts at the servos' frames, and so cannot wait for any other topic."""

from collections import deque
from typing import Any

from seamour_gait.settings import FRAME
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import nanoseconds, stamp_of

MOST_WAITING = 1000


class Inbox:
    """A message is taken a frame after its stamp, so that a replay meets it at the same one."""

    def __init__(self, node: TrialNode[Any], topic: str, timeout: float) -> None:
        """Messages that are stamped more than `timeout` s from a frame are dropped."""
        self._waiting: deque[Any] = deque(maxlen=MOST_WAITING)
        self._timeout = nanoseconds(timeout)
        self._latest: Any = None
        node.listen(topic, self._waiting.append)

    def take(self, now: int) -> list[Any]:
        """Those that have come due since the last call."""
        fresh = [each for each in self._waiting if self._is_fresh(each, now)]
        due = [each for each in fresh if stamp_of(each) <= now - FRAME]
        self._waiting.clear()
        self._waiting.extend(each for each in fresh if stamp_of(each) > now - FRAME)
        return due

    def latest(self, now: int) -> Any:
        """The last that has come due, or None once that is stale."""
        self._latest = [self._latest, *self.take(now)][-1]
        return self._latest if self._latest and self._is_fresh(self._latest, now) else None

    def _is_fresh(self, message: Any, now: int) -> bool:
        return abs(now - stamp_of(message)) <= self._timeout
