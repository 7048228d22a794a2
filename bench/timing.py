"""A row of the speed table, and the two ways to time one of its cells."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

COMMAND = (sys.executable, "-m", "neuromast_cli")
SEED = 4177  # nothing was tuned on it


class Timing(NamedTuple):
    size: str
    seconds: float
    megabytes: float | None = None
    """Peak resident memory of the largest process."""


class Row(NamedTuple):
    job: str
    through: str
    """`command`, `Python` or `graph`."""
    small: Timing
    large: Timing | None = None
    remark: str = ""
    """The ratio to a peer, or a rate that the times do not show."""


def command(size: str, *arguments: object, program: tuple[str, ...] = COMMAND) -> Timing:
    """`neuromast` with these arguments, from its start to its end."""
    words = [*program, *map(str, arguments)]
    began = time.perf_counter()
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return Timing(size, time.perf_counter() - began, usage.ru_maxrss / 1024)


def call(size: str, work: Callable[[], object]) -> Timing:
    began = time.perf_counter()
    work()
    return Timing(size, time.perf_counter() - began)
