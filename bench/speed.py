"""Time each feature at two sizes, beside its peers, and print the table of docs/performance.md.

Run it on a quiet machine. Each part has a process and an empty folder of its own.
"""

import argparse
import contextlib
import multiprocessing
import sys
import tempfile
from importlib import import_module

from timing import Timing

PARTS = (
    "start_up",
    "trials",
    "sweeps",
    "recordings",
    "flow",
    "plume",
    "wake",
    "gait",
    "whisker",
    "video",
)
HEADER = "| Job | Through | Small | Large | Peak memory | Remark |\n|---|---|---|---|---|---|"


def cell(timing: Timing | None) -> str:
    if timing is None:
        return ""
    seconds = timing.seconds
    scale, unit = (1, "s") if seconds >= 0.1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    value = seconds * scale
    digits = 0 if value >= 10 else 1 if value >= 1 else 2
    return ": ".join(filter(None, (timing.size, f"{value:.{digits}f} {unit}")))


def print_part(name: str) -> None:
    part = import_module(f"parts.{name}")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for job, through, small, large, remark in part.rows():
            peaks = [f"{each.megabytes:.0f}" for each in (small, large) if each and each.megabytes]
            memory = f"{', '.join(peaks)} MB" if peaks else ""
            cells = job, through, cell(small), cell(large), memory, remark
            print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    names, failed = parser.parse_args().parts, []
    print(HEADER, flush=True)
    for name in names:
        process = multiprocessing.get_context("spawn").Process(target=print_part, args=(name,))
        process.start()
        process.join()
        failed += [name] * (process.exitcode != 0)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
