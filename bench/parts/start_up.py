"""How long a user waits: for `--help`, and for a second run of each scenario to be moving."""

import sys
from collections.abc import Iterator

from timing import COMMAND, SEED, Row, Timing, command

from tank_trials.graph.loading import SHIPPED

# The command itself, but it leaves as the trial's clock first ticks.
UNTIL_MOVING = """
import os
from neuromast_cli.main import main
from tank_trials.runner.conductor import Conductor
Conductor.advance = lambda *_: os._exit(0)
main()
"""
REPEATS = 3


def median(*arguments: object, program: tuple[str, ...] = COMMAND) -> Timing:
    """After a first run that fills the caches."""
    timings = [command("", *arguments, program=program) for _ in range(1 + REPEATS)]
    return sorted(timings[1:])[REPEATS // 2]


def rows() -> Iterator[Row]:
    yield Row("`--help`", "command", median("--help"))
    for name in sorted(file.stem for file in SHIPPED.glob("*.yaml")):
        timing = median("run", name, "--seed", SEED, program=(sys.executable, "-c", UNTIL_MOVING))
        yield Row(f"`run {name}`, until it moves", "command", timing)
