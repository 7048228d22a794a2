"""The solver's speed beside lbmpy's, on the same cases, boundaries and threads.

Needs bench/requirements.txt and clang with OpenMP; CLANG names the compiler. Run it on a quiet
machine. Exits 1 if a target is missed.
"""

import argparse
import time
from itertools import product
from math import ceil, prod
from typing import Any

import numpy as np
from lattice_peer import LAMINAR, LES, TUNINGS, Peer, Tuning, use_threads

from flow_fields.lattice.case import Case, spelled
from flow_fields.lattice.jet import Jet
from flow_fields.lattice.wake import Wake

TARGETS = {"laminar": 1.3, "les": 2.0, "jet": 2.0}
TWO_THREADS = 1.6
UPDATES = 5e7  # in one timing
ROUNDS = 5
TUNED = ["laminar:1024x512", "les:1024x512", "jet:128x128x128"]


def case_of(kind: str, lattice: str) -> Case:
    if kind == "jet":
        return Jet(lattice=lattice)
    return Wake(lattice=lattice, les=kind == "les", re=8000 if kind == "les" else 100)


def mlups(solver: Any, case: Case) -> float:
    """Stepping a frame at a time, as a run does."""
    steps = 2 * ceil(case.schedule().steps / 2)  # lbmpy's steps come in pairs
    frames = ceil(UPDATES / prod(case.lattice) / steps)
    time.sleep(0.25)  # OpenMP's idle threads spin for 0.2 s
    start = time.perf_counter()
    for _ in range(frames):
        solver.advance(steps)
    return prod(case.lattice) * steps * frames / (time.perf_counter() - start) / 1e6


def compare(case: Case, tunings: list[Tuning], counts: list[int]) -> dict[int, tuple[float, float]]:
    """By threads, our median speed and that of lbmpy's best tuning, from timings taken in turn."""
    flows = {threads: case.start(threads) for threads in counts}
    cells = np.moveaxis(np.indices(case.lattice), 0, -1)
    for flow in flows.values():
        flow.advance(2)  # starts the thruster
    lattice = flow.lattice
    probe = lattice.probe(cells)
    # Ripples keep still water from filling with denormal numbers.
    start = np.moveaxis(probe(), 0, -1) + 1e-3 * np.sin(cells / 5)
    for flow in flows.values():
        flow.lattice.fill(lambda some: (0.0, start[tuple(some.T)]))
    peers = [Peer(lattice, start, tuning) for tuning in tunings]

    for solver in (lattice, *peers):
        solver.advance(20)
    ours = np.moveaxis(probe(), 0, -1)
    for peer in peers:
        if not np.linalg.norm(peer.velocity() - ours) < 0.25 * np.linalg.norm(ours - start):
            raise SystemExit("the two solvers disagree, so they are not running the same case")

    speeds: dict[int, list[list[float]]] = {threads: [] for threads in counts}
    for _, threads in product(range(ROUNDS), counts):
        use_threads(threads)
        speeds[threads].append([mlups(s, case) for s in (flows[threads].lattice, *peers)])
    medians = {threads: np.median(speeds[threads], axis=0) for threads in counts}
    return {threads: (own, max(theirs)) for threads, (own, *theirs) in medians.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=TUNED, help=f"such as {' '.join(TUNED)}")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--search", action="store_true", help="try every tuning of lbmpy")
    options = parser.parse_args()

    missed = False
    for kind, lattice in (name.split(":") for name in options.cases):
        case, speeds = case_of(kind, lattice), {}
        tunings = TUNINGS if options.search else [LAMINAR if kind == "laminar" else LES]
        for threads, (own, peer) in compare(case, tunings, options.threads).items():
            speeds[threads] = own
            ratio = speeds[threads] / peer
            missed |= ratio < TARGETS[kind]
            print(
                f"{kind} {spelled(case.lattice)}, threads {threads}: {speeds[threads]:.0f} MLUPS, "
                f"lbmpy {peer:.0f}: {ratio:.2f}× (target {TARGETS[kind]})",
                flush=True,
            )
        if {1, 2} <= speeds.keys():
            missed |= kind != "jet" and speeds[2] / speeds[1] < TWO_THREADS
            print(f"  two threads give {speeds[2] / speeds[1]:.2f}× one")
    raise SystemExit(int(missed))


if __name__ == "__main__":
    main()
