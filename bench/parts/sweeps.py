"""A hundred short runs as a sweep, beside the quickest shell loop that makes the same runs."""

import shlex
from collections.abc import Iterator

from timing import COMMAND, SEED, Row, command

from neuromast_core.threads import cores

POLICIES, REPEATS, DURATION = ("random", "gradient"), 50, 10


def rows() -> Iterator[Row]:
    runs = len(POLICIES) * REPEATS
    command("", "run", "plume", "--duration", 1, "--no-page")  # fills the caches
    loop = (
        f"set -e; for policy in {' '.join(POLICIES)}; do "
        f"for seed in $(seq {SEED} {SEED + REPEATS - 1}); do {shlex.join(COMMAND)} run plume "
        f"--policy $policy --seed $seed --duration {DURATION} --no-page --out loop/$policy$seed; "
        "done; done"
    )
    looped = command("", loop, program=("bash", "-c"))
    options = "--repeats", REPEATS, "--seed", SEED, "--duration", DURATION, "--out", "sweep"
    vary = f"policy={','.join(POLICIES)}"
    swept = command(f"{runs} runs", "sweep", "plume", "--vary", vary, *options)
    remark = f"{swept.seconds / looped.seconds:.2f} of a shell loop's time, on {cores()} cores"
    yield Row(f"`sweep plume`, {DURATION} s a run", "command", swept, remark=remark)
    compared = command(f"{runs} runs", "compare", "sweep", "--metric", "finds", "--out", "figure")
    yield Row("`compare --metric` of that, with its figure", "command", compared)
