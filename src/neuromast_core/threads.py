"""How many cores there are, and keeping numerical libraries to one thread."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def cores() -> int:
    """That this process may use."""
    return len(os.sched_getaffinity(0))


@contextmanager
def one_thread() -> Iterator[None]:
    """For libraries that are loaded, those yet to load, and child processes.

    Their threads wait for each other by spinning, so when other processes want the cores a small
    product takes hundreds of times as long.
    """
    from threadpoolctl import threadpool_limits

    unset = [name for name in VARIABLES if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, "1"))
    try:
        with threadpool_limits(1):
            yield
    finally:
        for name in unset:
            del os.environ[name]
