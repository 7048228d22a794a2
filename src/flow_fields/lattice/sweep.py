"""Where populations lie in memory, and the order in which cells are updated.

Every trick for speed is here or in `row_update`, and none changes a result.

- Streaming is in place (the AA pattern). A cell writes each population where it read the opposite
  one: its own slots on even steps, and its neighbours' on odd steps.
- A row along x is folded, so that a vector holds cells that are 1/WIDTH of a row apart. The next
  cell is then in the next vector, and no load or store is misaligned.
- Memory is [plane, row, vector, population, lane], so a row is one stream. A 2D lattice has one
  row a plane. Each row has a spare vector at both ends, for neighbours across a fold.
- A wavefront takes a few rows through several steps while they are in the processor's cache.

The lattice wraps round on every axis. Boundaries overwrite what arrives on their links.
"""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from functools import cache
from math import prod
from typing import NamedTuple

import numpy as np

from flow_fields.lattice import collision, lanes, row_update, stencils
from flow_fields.lattice.lanes import CACHE_LINE, WIDTH
from flow_fields.lattice.row_update import update_row
from flow_fields.lattice.stencils import STENCILS
from neuromast_core.arrays import Floats, Ints
from neuromast_core.kernels import kernel

DEPTH = 12  # steps that a wavefront takes at once
TILE_ROWS = 24  # rows of a plane that it spans

# LLVM inlines in less time than Numba's own `inline` takes.
compiled = kernel(nogil=True, forceinline=True)


class SlotMap:
    """The place of every population of a lattice of `shape` cells, (x, y) or (x, y, z)."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.stencil = STENCILS[len(shape)]
        self.vectors = -(-shape[0] // WIDTH)
        self.rows, self.planes = prod(shape[1:-1]), shape[-1]
        self.size = self.planes * self.rows * (self.vectors + 2) * len(self.stencil) * WIDTH

    def allocate(self) -> Floats:
        memory = np.zeros(self.size + CACHE_LINE, np.float32)
        return memory[-memory.ctypes.data // 4 % CACHE_LINE :][: self.size]

    def row_of(self, cells: Ints) -> Ints:
        row: Ints = cells[..., -1] % self.planes * self.rows + cells[..., 1] % self.rows
        return row

    def slots(self, step: int, cells: Ints, directions: Ints) -> Ints:
        """Where `step` reads these populations of these cells, and writes their opposites."""
        if step % 2:
            cells = cells - np.array(self.stencil.velocities)[directions]
            directions = len(self.stencil) - 1 - directions
        lane, vector = np.divmod(cells[..., 0] % (self.vectors * WIDTH), self.vectors)
        block = self.row_of(cells) * (self.vectors + 2) + vector + 1
        slots: Ints = (block * len(self.stencil) + directions) * WIDTH + lane
        return slots

    def wavefronts(self, steps: int, threads: int) -> Iterator[tuple[int, list[list["Slab"]]]]:
        """Split `steps` into passes: a depth, and two rounds of slabs that can run side by side.

        The first round's slabs lose a plane on each side at each step, so need nothing of each
        other. The second round fills the wedges that are left between them.
        """
        threads = min(threads, self.planes // 2)
        cuts = [self.planes * k // threads for k in range(threads + 1)]
        slabs = [Slab(cuts[k], cuts[k + 1], 1) for k in range(threads)]
        wedges = [Slab(cut, cut, -1) for cut in cuts[1:]]
        passes = -(-steps // min(DEPTH, self.planes // threads // 2))
        for k in range(passes):
            yield (steps + k) // passes, [slabs, wedges]


class Slab(NamedTuple):
    """The planes from low + slope·s up to high − slope·s, at step s of a pass."""

    low: int
    high: int
    slope: int


class LinkTable(NamedTuple):
    """Boundary links in the order of their rows. In a row, those that only reflect come first."""

    first: Ints
    """[2 × all rows + 1], where each row's links start, and where those with a full rule do."""
    slots: Ints
    """[parity of the step, 2, links], of the entering population and of its opposite."""
    factors: Floats
    """[links, 4], as in `Boundary`: reflected, repeated, following, added."""
    waiting: Floats
    """[links], the part of each entering population that the last step settled."""


@compiled
def enter(f: Floats, links: LinkTable, parity: int, row: int) -> None:
    """Just before a row's step, put in place what enters it through boundaries."""
    plain, full, end = links.first[2 * row], links.first[2 * row + 1], links.first[2 * row + 2]
    for k in range(plain, full):
        f[links.slots[parity, 0, k]] = links.waiting[k]
    for k in range(full, end):
        following = links.factors[k, 2] * f[links.slots[parity, 1, k]]
        f[links.slots[parity, 0, k]] = links.waiting[k] + following


@compiled
def leave(f: Floats, links: LinkTable, parity: int, row: int) -> None:
    """Just after it, note what the boundaries will send back."""
    plain, full, end = links.first[2 * row], links.first[2 * row + 1], links.first[2 * row + 2]
    for k in range(plain, full):
        links.waiting[k] = f[links.slots[parity, 0, k]]
    for k in range(full, end):
        reflected = links.factors[k, 0] * f[links.slots[parity, 0, k]]
        repeated = links.factors[k, 1] * f[links.slots[parity, 1, k]]
        links.waiting[k] = reflected + repeated + links.factors[k, 3]


@cache
def compiled_sweep(dimensions: int, les: bool, recursive: bool) -> Callable[..., None]:
    """A function that takes one slab through `depth` steps, without holding Python's lock."""

    def sweep(
        f: Floats,
        links: LinkTable,
        extent: tuple[int, int, int],
        fluid: tuple[float, float],
        step: int,
        depth: int,
        slab: Slab,
    ) -> None:
        _, rows, planes = extent
        span = TILE_ROWS if dimensions == 3 else 2 * depth
        for tile in range(0, rows + 2 * depth - 2, span):
            for front in range(slab.low, slab.high + 2 * depth):
                for s in range(depth):
                    if not slab.low + slab.slope * s <= front - s < slab.high - slab.slope * s:
                        continue
                    z, parity = (front - s) % planes, (step + s) & 1
                    zs = (z - 1 if z else planes - 1, z, z + 1 if z + 1 < planes else 0)
                    # Each step starts a row later, so that the last rows find the first ones done.
                    first = max(tile - 2 * s, 0)
                    y = (first + s - 1) % rows if dimensions == 3 else 0
                    for _k in range(first, min(tile + span - 2 * s, rows)):
                        y = y + 1 if y + 1 < rows else 0
                        ys = (y - 1 if y else rows - 1, y, y + 1 if y + 1 < rows else 0)
                        enter(f, links, parity, z * rows + y)
                        update_row(f, ys, zs, extent, parity, fluid, dimensions, les, recursive)
                        leave(f, links, parity, z * rows + y)

    # Numba names its cache by the function, and watches only this file for changes.
    sources = "".join(map(inspect.getsource, (collision, lanes, row_update, stencils)))
    digest = hashlib.sha256(sources.encode()).hexdigest()[:12]
    sweep.__qualname__ = f"sweep_{dimensions}d_les{les:d}_recursive{recursive:d}_{digest}"
    return compiled(sweep)
