"""Speed and peak memory of `run`, `replay` and `report`, through the command, start-up included."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(duration: float, *arguments: object) -> None:
    command = [sys.executable, "-m", "neuromast_cli", *map(str, arguments)]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    elapsed = time.perf_counter() - start
    if status:
        raise SystemExit(f"{arguments[0]} failed")
    print(
        f"{arguments[0]}, {duration:g} s: {elapsed:.1f} s, {duration / elapsed:.1f}× real time; "
        f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU; peak {usage.ru_maxrss / 1024:.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=1.0)
    parser.add_argument("--policy", default="gradient")
    parser.add_argument("--seed", type=int, default=101)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the runs")
    options = parser.parse_args()
    duration = 3600 * options.hours
    with tempfile.TemporaryDirectory() as scratch:
        run, replay = (Path(options.keep or scratch, name) for name in ("run", "replay"))
        choices = "--duration", duration, "--policy", options.policy, "--seed", options.seed
        measure(duration, "run", "plume", *choices, "--out", run)
        measure(duration, "replay", run, "--out", replay)
        measure(duration, "report", run)


if __name__ == "__main__":
    main()
