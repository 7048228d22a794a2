"""Keeping an executor awake when the wall clock is set back."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

PERIOD = 0.25  # s


@contextmanager
def nudged(executor: Any, node: Any) -> Iterator[None]:
    """rclpy can wait for a time on the wall clock, and would then sleep for as long as the step.

    A task wakes the executor, and resetting a timer wakes the thread that runs them all.
    """
    timer, ended = node.create_timer(3600, lambda: None), False

    def nudge() -> None:
        while not ended:
            executor.create_task(timer.reset)
            time.sleep(PERIOD)  # which keeps to the steady clock

    threading.Thread(target=nudge, daemon=True).start()
    try:
        yield
    finally:
        ended = True
