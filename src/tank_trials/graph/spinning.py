"""Spinning an executor, in a trial or alone: through a step of the clock, and after closing."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

SPIN_TIMEOUT = 0.05  # s; the executor does not wake for a signal
LINGER_TIMEOUT = 2.0  # s that a closed node may wait for the last messages of others
NUDGE_PERIOD = 0.25  # s


@contextmanager
def nudged(executor: Any, node: Any) -> Iterator[None]:
    """rclpy can wait for a time on the wall clock, and would then sleep for as long as the step.

    A task wakes the executor, and resetting a timer wakes the thread that runs them all.
    """
    timer, ended = node.create_timer(3600, lambda: None), False

    def nudge() -> None:
        while not ended:
            executor.create_task(timer.reset)
            time.sleep(NUDGE_PERIOD)  # which keeps to the steady clock

    threading.Thread(target=nudge, daemon=True).start()
    try:
        yield
    finally:
        ended = True


def linger(executor: Any, nodes: Sequence[Any]) -> None:
    """Spin while any of these closed nodes still waits for a message."""
    deadline = time.monotonic() + LINGER_TIMEOUT
    while any(node.lingering() for node in nodes) and time.monotonic() < deadline:
        executor.spin_once(SPIN_TIMEOUT)
