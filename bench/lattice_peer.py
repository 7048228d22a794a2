"""One of our lattices, boundaries and all, solved by lbmpy. It is AGPL, so only bench/ uses it.

As a script, it times each of lbmpy's tunings on one case, to show which to compare against.
"""

import argparse
import ctypes
import os
import shutil
import time
from collections.abc import Callable
from ctypes.util import find_library
from functools import partial
from math import ceil, prod
from typing import Any, NamedTuple

import numpy as np
import pystencils as ps
from lbmpy import LBMConfig, LBMOptimisation, LBStencil, Method, create_lb_update_rule
from lbmpy.advanced_streaming import Timestep
from lbmpy.boundaries.boundaryconditions import LbBoundary
from lbmpy.boundaries.boundaryhandling import create_lattice_boltzmann_boundary_kernel
from lbmpy.enums import SubgridScaleModel
from lbmpy.macroscopic_value_kernels import macroscopic_values_getter, macroscopic_values_setter
from pystencils.jit import CpuJit
from pystencils.jit.cpu import ClangInfo

from flow_fields.lattice.boundaries import Boundary
from flow_fields.lattice.case import Case
from flow_fields.lattice.collision import relaxation_time
from flow_fields.lattice.jet import Jet
from flow_fields.lattice.solver import Lattice
from flow_fields.lattice.wake import Wake
from neuromast_core.arrays import Floats

PARITIES = (Timestep.EVEN, Timestep.ODD)
UPDATES = 5e7  # of cells, in one timing


class Tuning(NamedTuple):
    """The choices that lbmpy leaves open."""

    elimination: str = "cse_global"
    """Of common subexpressions: cse_global or cse_pdfs."""
    intrinsics: bool = True
    """Whether pystencils vectorises, or leaves that to clang."""
    pattern: str = "aa"
    method: Method = Method.SRT


LAMINAR = Tuning(elimination="cse_pdfs")
LES = Tuning(method=Method.MRT)
"""These two were the fastest of those below. Its MRT is our collision, less `recursive`."""
TUNINGS = [
    Tuning(),
    LAMINAR,
    LES,
    Tuning(intrinsics=False),
    Tuning(elimination="cse_pdfs", intrinsics=False),
    Tuning(pattern="esotwist"),
]


def use_threads(threads: int) -> None:
    ctypes.CDLL(find_library("omp") or "libomp.so.5").omp_set_num_threads(threads)


class Clang(ClangInfo):
    def cxx(self) -> str:
        return os.environ.get("CLANG") or shutil.which("clang++-19") or "clang++"


class LinkRule(LbBoundary):
    """A `Boundary`. Only a factor that differs from link to link is read from memory."""

    def __init__(self, boundary: Boundary, stencil: LBStencil) -> None:
        super().__init__()
        links, self._factors = boundary.links, boundary._asdict()
        del self._factors["links"]
        self._varying = [name for name, factor in self._factors.items() if np.ndim(factor)]
        axes = "xyz"[: stencil.D]
        columns = [(name, np.int32) for name in (*axes, "dir")]
        columns += [(name, np.float32) for name in self._varying]
        index = np.zeros(len(links.cells), np.dtype(columns, align=True))
        for axis, coordinates in zip(axes, links.cells.T, strict=True):
            index[axis] = coordinates + 1
        for number, outward in enumerate(stencil):
            index["dir"][(links.velocities == np.negative(outward)).all(axis=1)] = number
        for name in self._varying:
            index[name] = self._factors[name]
        self.index = np.sort(index, order=["dir", *axes[::-1]])  # as the populations lie

    def __call__(
        self, out: Any, arriving: Any, outward: Any, opposite: Any, _: Any, index: Any, __: Any
    ) -> ps.AssignmentCollection:
        k = {n: index[0](n) if n in self._varying else f or 0 for n, f in self._factors.items()}
        entering = k["reflected"] * out(outward) + k["repeated"] * out(opposite[outward])
        entering += k["following"] * arriving(outward) + k["added"]
        return ps.AssignmentCollection([ps.Assignment(arriving(opposite[outward]), entering)])


class Peer:
    """float32, with the lattice's size fixed at compile time and its rows aligned."""

    def __init__(self, lattice: Lattice, velocity: Floats, tuning: Tuning) -> None:
        dimensions = len(lattice.shape)
        stencil = LBStencil("D2Q9" if dimensions == 2 else "D3Q19")
        data = ps.create_data_handling(lattice.shape, default_layout="fzyx")
        pdfs = data.add_array("pdfs", len(stencil), dtype=np.float32, alignment=64)
        u = data.add_array("u", dimensions, dtype=np.float32)
        data.fill("pdfs", 0.0, ghost_layers=True)
        self._arrays, self._inner = data.cpu_arrays, (slice(1, -1),) * dimensions
        self._arrays["u"][self._inner] = velocity

        jit = CpuJit(Clang())
        plain = ps.CreateKernelConfig(default_dtype="float32", ghost_layers=1, jit=jit)
        threaded = plain.copy().cpu
        threaded.openmp.enable = True
        fast = plain.copy()
        fast.target = ps.Target.CurrentCPU
        fast.cpu.openmp = threaded.openmp
        fast.cpu.vectorize.enable = tuning.intrinsics
        fast.cpu.vectorize.assume_aligned = fast.cpu.vectorize.assume_inner_stride_one = True

        eddies = (SubgridScaleModel.SMAGORINSKY, lattice.smagorinsky)
        self._steps: list[list[Callable[[], None]]] = []
        rules = [LinkRule(boundary, stencil) for boundary in lattice.boundaries]
        for parity in PARITIES:
            update = create_lb_update_rule(
                lbm_config=LBMConfig(
                    stencil=stencil,
                    method=tuning.method,
                    relaxation_rate=1 / relaxation_time(lattice.viscosity),
                    subgrid_scale_model=eddies if lattice.smagorinsky else None,
                    streaming_pattern=tuning.pattern,
                    timestep=parity,
                ),
                lbm_optimisation=LBMOptimisation(symbolic_field=pdfs, **{tuning.elimination: True}),
            )
            calls = []
            for rule in rules:
                index = ps.Field.create_generic(
                    "index", 1, rule.index.dtype, field_type=ps.FieldType.INDEXED
                )
                kernel = create_lattice_boltzmann_boundary_kernel(
                    *(pdfs, index, update.method, rule, parity.next(), tuning.pattern),
                    default_dtype="float32",
                    jit=jit,
                    cpu=threaded,
                )
                calls.append(partial(kernel.compile(), **self._arrays, index=rule.index))
            calls.append(partial(ps.create_kernel(update, fast).compile(), **self._arrays))
            self._steps.append(calls)

        after_odd = {"streaming_pattern": tuning.pattern, "previous_timestep": Timestep.ODD}
        setter = macroscopic_values_setter(update.method, 1, u.center_vector, pdfs, **after_odd)
        getter = macroscopic_values_getter(
            update.method, None, u.center_vector, pdfs, use_pre_collision_pdfs=False, **after_odd
        )
        ps.create_kernel(setter, plain).compile()(**self._arrays)
        self._get_velocity = ps.create_kernel(getter, plain).compile()

    def advance(self, steps: int) -> None:
        """By an even number of steps."""
        for step in range(steps):
            for call in self._steps[step % 2]:
                call()

    def velocity(self) -> Floats:
        self._get_velocity(**self._arrays)
        return self._arrays["u"][self._inner]


def rippled(case: Case, threads: int) -> tuple[Lattice, Floats]:
    """The case's lattice and its velocity. Ripples keep still water free of denormal numbers."""
    flow, cells = case.start(threads), np.moveaxis(np.indices(case.lattice), 0, -1)
    flow.advance(2)  # starts the thruster
    start = np.moveaxis(flow.lattice.probe(cells)(), 0, -1) + 1e-3 * np.sin(cells / 5)
    flow.lattice.fill(lambda some: (0.0, start[tuple(some.T)]))
    return flow.lattice, start


def step_time(solver: Lattice | Peer, case: Case) -> float:
    """s, when stepping a frame at a time as a run does."""
    steps = 2 * ceil(case.schedule().steps / 2)  # lbmpy's steps come in pairs
    frames = ceil(UPDATES / prod(case.lattice) / steps)
    time.sleep(0.25)  # OpenMP's idle threads spin for 0.2 s
    start = time.perf_counter()
    for _ in range(frames):
        solver.advance(steps)
    return (time.perf_counter() - start) / (steps * frames)


def main() -> None:
    cases = {"laminar": Wake(), "les": Wake(les=True, re=8000), "jet": Jet()}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=cases)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    case = cases[options.case]
    lattice, start = rippled(case, 1)
    use_threads(options.threads)
    for tuning in TUNINGS:
        peer = Peer(lattice, start, tuning)
        seconds = np.median([step_time(peer, case) for _ in range(3)])
        print(f"{prod(case.lattice) / seconds / 1e6:4.0f} MLUPS  {tuning}", flush=True)


if __name__ == "__main__":
    main()
