"""The solver against published values, at full size. Exits 1 on any miss.

The test suite runs smaller versions of the same cases. Nothing is taken from the user's cache.
"""

import argparse
import os
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from math import log2

from flow_fields.lattice import references
from flow_fields.lattice.cache import solved
from flow_fields.lattice.reference_flows import schaefer_turek, taylor_green_error
from flow_fields.lattice.references import Reference
from flow_fields.lattice.wake import Wake
from neuromast_core.threads import cores

Check = tuple[str, float, Reference]


def compared(case: str, results: dict, expected: dict[str, Reference]) -> Iterator[Check]:
    for key, reference in expected.items():
        yield f"{case}: {key}", results[key], reference


def vortices(threads: int) -> Iterator[Check]:
    for dimensions in (2, 3):
        errors = {cells: taylor_green_error(cells, dimensions) for cells in (16, 32, 64)}
        for coarse, fine in pairwise(errors):
            order = log2(errors[coarse] / errors[fine])
            yield f"Taylor–Green {dimensions}D, {coarse} to {fine}: order", order, references.ORDER


def cylinder(threads: int) -> Iterator[Check]:
    for re in (60, 80, 100, 135, 170, 200):
        results = solved(Wake(re=re, duration=30), threads=threads).results
        yield from compared(f"Cylinder, Re {re}", results, references.CYLINDER.get(re, {}))
        if re <= 170:
            yield from compared(f"Williamson, Re {re}", results, references.williamson(re))


def square(threads: int) -> Iterator[Check]:
    wake = Wake(shape="square", lattice=(1024, 480), diameter=24, duration=30)
    yield from compared("Square, Re 100", solved(wake, threads=threads).results, references.SQUARE)


def channel(threads: int) -> Iterator[Check]:
    yield from compared("Schäfer–Turek", schaefer_turek(40, threads=threads), references.CHANNEL)


def main() -> None:
    groups = {group.__name__: group for group in (vortices, channel, square, cylinder)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=groups, default=list(groups))
    parser.add_argument("--threads", type=int, default=cores())
    options = parser.parse_args()

    misses = 0
    with tempfile.TemporaryDirectory() as os.environ["NEUROMAST_CACHE"]:
        for name in options.only:
            for label, value, reference in groups[name](options.threads):
                misses += not reference.admits(value)
                print(f"{label:40} {reference.verdict(value)}", flush=True)
    raise SystemExit(f"{misses} missed" if misses else 0)


if __name__ == "__main__":
    main()
