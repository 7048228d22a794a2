"""A row of the speed table, and the two ways to time one of its cells."""

import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

COMMAND = (sys.executable, "-m", "neuromast_cli")
# A child's peak memory is never less than its parent's, so a small process stands between.
STOPWATCH = (
    sys.executable,
    "-c",
    "import resource, subprocess, sys, time; began = time.perf_counter();"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)",
)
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
    seconds, kilobytes = map(float, subprocess.check_output([*STOPWATCH, *words]).split())
    return Timing(size, seconds, kilobytes / 1024)


def call(size: str, work: Callable[[], object]) -> Timing:
    began = time.perf_counter()
    work()
    return Timing(size, time.perf_counter() - began)
