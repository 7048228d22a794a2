"""The flow solver beside lbmpy, the `flow` commands, and sampling a stored field.

lbmpy needs bench/requirements.txt, and clang with OpenMP; CLANG names the compiler.
"""

import os
import sys
from collections.abc import Iterator
from functools import partial
from itertools import product
from math import prod
from pathlib import Path

import numpy as np
from timing import SEED, Row, Timing, call, command

from flow_fields.field_file import FieldFile, writing_field
from flow_fields.lattice.case import Case, spelled
from flow_fields.lattice.jet import Jet
from flow_fields.lattice.wake import Wake
from flow_fields.stored import StoredField

# The solver was tuned on none of these lattices.
RACES = {
    "Laminar wake": Wake(lattice=(1200, 600)),
    "LES wake": Wake(lattice=(1200, 600), les=True, re=8000),
    "Jet": Jet(lattice=(104, 116, 116)),
}
THREADS = (1, 2)
ROUNDS = 5
PIV_SIDE = 64  # vectors


def rows() -> Iterator[Row]:
    os.environ["NEUROMAST_CACHE"] = "cache"
    yield from solving()
    yield from importing()
    yield from looking()
    yield from sampling()
    for name, case in RACES.items():
        yield from race(name, case)


def solving() -> Iterator[Row]:
    def solve(kind: str, lattice: str, *options: object) -> Timing:
        return command(lattice.replace("x", " × "), "flow", kind, "--lattice", lattice, *options)

    for kind, lattice in (("wake", "272x144"), ("jet", "24x24x24")):
        solve(kind, lattice, "--steps", 1)  # compiles
    small = solve("wake", "272x144", "--re", 120, "--out", "small.nc")
    large = solve("wake", "864x448", "--re", 120, "--out", "large.nc")
    yield Row("`flow wake`, settled and 60 D/U", "command", small, large)
    again = solve("wake", "272x144", "--re", 120), solve("wake", "864x448", "--re", 120)
    yield Row("`flow wake`, from the cache", "command", *again)
    jets = (solve("jet", lattice, "--steps", 400) for lattice in ("48x52x52", "104x112x112"))
    yield Row("`flow jet`, 400 steps", "command", *jets)


def importing() -> Iterator[Row]:
    def text(files: int, side: int) -> Timing:
        folder, rng = Path(f"piv-{files}-{side}"), np.random.default_rng(SEED)
        folder.mkdir()
        places = np.indices((side, side)).reshape(2, -1)
        table = np.vstack([places, rng.normal(size=places.shape), rng.random(side**2) < 0.02]).T
        np.savetxt(folder / "0.txt", table, "%.4e", "\t", header="x\ty\tu\tv\tflags")
        for number in range(1, files):
            (folder / f"{number}.txt").hardlink_to(folder / "0.txt")
        options = "--scale", 0.001, "--dt", 0.1, "--pair-dt", 0.01, "--out", f"{folder}.nc"
        return command(f"{files} of {side}²", "flow", "import", *folder.iterdir(), *options)

    def netcdf(frames: int) -> Timing:
        path = noise(frames)
        return command(f"{frames:,} frames", "flow", "import", path, "--out", f"copy-{path}")

    yield Row("`flow import`, PIV text files", "command", text(20, PIV_SIDE), text(200, PIV_SIDE))
    yield Row("`flow import`, one PIV text file", "command", text(1, 200), text(1, 632))
    yield Row("`flow import`, NetCDF of 128²", "command", netcdf(200), netcdf(2000))


def looking() -> Iterator[Row]:
    infos = (command(f"{n:,} frames", "flow", "info", noise(n)) for n in (200, 2000))
    yield Row("`flow info`", "command", *infos)
    pictures = (command(f"{n}²", "flow", "plot", noise(1, n)) for n in (200, 632))
    yield Row("`flow plot`, a picture", "command", *pictures)
    short = command("15 frames", "flow", "plot", "large.nc", "--time", 59.3, "--out", "short.gif")
    whole = command("134 frames", "flow", "plot", "large.nc", "--out", "whole.gif")
    yield Row("`flow plot`, a GIF", "command", short, whole)


def sampling() -> Iterator[Row]:
    def sample(count: int, calls: int) -> Timing:
        points, times = rng.random((count, 2)), rng.uniform(0, 10, calls)
        work = partial(list, (field.velocity(points, time) for time in times))
        return Timing(f"{count:,} points", call("", work).seconds / calls)

    rng = np.random.default_rng(SEED)
    with FieldFile(noise(200)) as file:
        field = StoredField(file)
        sample(1, 2000)  # loads the kernel and the frames
        yield Row("Sample a stored field", "Python", sample(4, 1000), sample(40, 1000))
        yield Row("Sample a stored field", "Python", sample(10**5, 10), sample(10**6, 3))


def noise(frames: int, side: int = 128) -> Path:
    """A field over a square metre, at 10 Hz."""
    path, axis = Path(f"noise-{frames}-{side}.nc"), np.linspace(0, 1, side)
    if not path.exists():
        velocity = np.random.default_rng(SEED).normal(size=(3, side, side))
        with writing_field(path, axis, axis, kind="imported") as writer:
            for index in range(frames):
                writer.append(index / 10, *velocity)
    return path


def race(name: str, case: Case) -> Iterator[Row]:
    """Medians of timings taken in turn, from the same start and with the same boundaries."""
    from lattice_peer import LAMINAR, LES, Peer, rippled, step_time, use_threads

    lattices = {threads: rippled(case, threads) for threads in THREADS}
    lattice, start = lattices[1]
    peer = Peer(lattice, start, LES if lattice.smagorinsky else LAMINAR)
    for solver in (lattice, peer):
        solver.advance(20)
    ours = np.moveaxis(lattice.probe(np.moveaxis(np.indices(case.lattice), 0, -1))(), 0, -1)
    if not np.linalg.norm(peer.velocity() - ours) < 0.25 * np.linalg.norm(ours - start):
        sys.exit("the two solvers disagree, so they are not running the same case")

    times: dict[int, list[list[float]]] = {threads: [] for threads in THREADS}
    for _, threads in product(range(ROUNDS), THREADS):
        use_threads(threads)
        times[threads].append([step_time(each, case) for each in (lattices[threads][0], peer)])
    for threads in THREADS:
        own, theirs = np.median(times[threads], axis=0)
        mlups = prod(case.lattice) / own / 1e6
        yield Row(
            f"{name}, a step on {threads} thread{'s' * (threads > 1)}",
            "Python",
            Timing(spelled(case.lattice).replace("x", " × "), own),
            remark=f"{mlups:.0f} million cells a second, {theirs / own:.2f}× lbmpy's speed",
        )
