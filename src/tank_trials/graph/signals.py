"""Requests to stop, noted rather than raised, so that they never cut a write or a shutdown."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def stop_requests(*, with_parent: bool = False) -> Iterator[Callable[[], bool]]:
    """Gives a function that tells whether to stop. `with_parent` also stops an orphan."""
    received: list[int] = []
    parent = os.getppid()
    numbers = STOP_SIGNALS if threading.current_thread() is threading.main_thread() else ()
    previous = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in numbers
        if not (number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN)  # nohup
    }
    try:
        yield lambda: bool(received) or (with_parent and os.getppid() != parent)
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
