"""The count of messages under way, by which lock-step knows that a step is over."""

from collections import Counter
from typing import Any

from rclpy.task import Future


class Deliveries:
    """Exact only when every node is in this process and nothing else can reach them."""

    def __init__(self) -> None:
        self.subscribers: Counter[str] = Counter()
        self.under_way = 0
        self._settled: Any = None

    def delivered(self) -> None:
        """Call this after the handler, whose own messages then keep the step open."""
        self.under_way -= 1
        if self._settled and self.under_way <= 0:
            settled, self._settled = self._settled, None
            settled.set_result(None)

    def settled(self) -> Any:
        """A future that is done when nothing is under way."""
        self._settled = Future()
        return self._settled
