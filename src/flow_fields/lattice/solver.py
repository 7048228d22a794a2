"""A lattice of water that steps forward in time. All is in lattice units."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from flow_fields.lattice.boundaries import Boundary, Links
from flow_fields.lattice.collision import equilibrium, moments, relaxation_time
from flow_fields.lattice.sweep import LinkTable, Slab, SlotMap, compiled_sweep, leave
from neuromast_core.arrays import Floats, Ints

CELLS_AT_ONCE = 50_000  # bounds the memory that filling a lattice takes


class Lattice:
    """Still water in `shape` cells, (x, y) or (x, y, z). Threads never change the result.

    A `smagorinsky` constant above 0 makes it a large-eddy simulation. `recursive` is as in
    `collision.relaxed`. Faces with no boundary are periodic.
    """

    def __init__(
        self,
        shape: tuple[int, ...],
        viscosity: float,
        boundaries: Sequence[Boundary] = (),
        *,
        smagorinsky: float = 0.0,
        recursive: bool = False,
        threads: int = 1,
    ) -> None:
        self.shape, self.viscosity, self.smagorinsky = shape, viscosity, smagorinsky
        self.boundaries, self.step = list(boundaries), 0
        if shape[0] % 16 and not any((b.links.sources[:, 0] < 0).any() for b in boundaries):
            raise ValueError(f"to be periodic, x needs a multiple of 16 cells, not {shape[0]}")
        self._layout = layout = SlotMap(shape)
        self._stencil = layout.stencil
        self._f = layout.allocate()
        self._links, self._places = _tabulate(boundaries, layout)
        self._threads, self._pool = threads, ThreadPoolExecutor(threads)
        self._sweep = partial(
            compiled_sweep(len(shape), smagorinsky > 0, recursive),
            self._f,
            self._links,
            (layout.vectors, layout.rows, layout.planes),
            (np.float32(relaxation_time(viscosity)), np.float32(smagorinsky)),
        )
        for index, boundary in enumerate(boundaries):
            self.change(index, boundary)
        self._sweep(0, 1, Slab(0, 0, 0))  # compiles, so that no step is charged for that

    def change(self, index: int, boundary: Boundary) -> None:
        """Give boundary number `index` a new rule on the same links."""
        if self.boundaries[index].only_reflects and not boundary.only_reflects:
            raise ValueError("a wall that is to move must be given a velocity from the start")
        self.boundaries[index] = boundary
        for column, factor in enumerate(boundary[1:]):
            self._links.factors[self._places[index], column] = factor

    def fill(self, flow: Callable[[Ints], tuple[Floats | float, Floats]]) -> None:
        """Start from the density and velocity [cells, axes] that `flow` gives for some cells."""
        count = int(np.prod(self.shape))
        for start in range(0, count, CELLS_AT_ONCE):
            indices = np.arange(start, min(start + CELLS_AT_ONCE, count))
            cells = np.stack(np.unravel_index(indices, self.shape, order="F"), axis=1)
            density, velocity = flow(cells)
            components = list(np.broadcast_to(velocity, cells.shape).T)
            self._f[self._outgoing(cells)] = equilibrium(density, components, self._stencil)
        for row in range(self._layout.rows * self._layout.planes):
            leave(self._f, self._links, (self.step - 1) % 2, row)

    def advance(self, steps: int) -> None:
        run: Callable[..., Any] = self._pool.map if self._threads > 1 else map
        for depth, rounds in self._layout.wavefronts(steps, self._threads):
            for slabs in rounds:
                list(run(partial(self._sweep, self.step, depth), slabs))
            self.step += depth

    def probe(self, cells: Ints) -> Callable[[], Floats]:
        """A function that gives the present velocity [axes, ...] of `cells` [..., axes]."""
        slots = [self._outgoing(cells, step) for step in (0, 1)]
        return lambda: np.array(moments(self._f.take(slots[self.step % 2]), self._stencil).velocity)

    def force(self, index: int) -> Floats:
        """The momentum [axes] that the water gives boundary number `index` in a step."""
        table, place = self._links, self._places[index]
        left = self._f[table.slots[(self.step - 1) % 2, 0, place]]
        following = self._f[table.slots[self.step % 2, 1, place]]
        entering = table.waiting[place] + table.factors[place, 2] * following
        velocities = self.boundaries[index].links.velocities
        force: Floats = -((left + entering)[:, None] * velocities).sum(axis=0)
        return force

    def state(self) -> dict[str, Any]:
        """The arrays from which `restore` continues exactly."""
        return {"step": self.step, "populations": self._f, "waiting": self._links.waiting}

    def restore(self, state: Mapping[str, Any]) -> None:
        self._f[:], self._links.waiting[:] = state["populations"], state["waiting"]
        self.step = int(state["step"])

    def _outgoing(self, cells: Ints, step: int | None = None) -> Ints:
        """Slots [populations, ...] of what left `cells` in the step before `step`."""
        opposites = np.arange(len(self._stencil))[::-1].reshape(-1, *[1] * (cells.ndim - 1))
        return self._layout.slots((self.step if step is None else step) - 1, cells, opposites)


def _tabulate(boundaries: Sequence[Boundary], layout: SlotMap) -> tuple[LinkTable, list[Ints]]:
    """The table of all links, and where in it each boundary's are."""
    none = Links(np.empty((0, layout.stencil.dimensions), int), np.empty(0, int))
    cells, directions = map(np.concatenate, zip(none, *(b.links for b in boundaries), strict=True))
    counts = [len(b.links.cells) for b in boundaries]
    groups = 2 * layout.row_of(cells) + np.repeat([not b.only_reflects for b in boundaries], counts)
    order = np.lexsort((layout.slots(0, cells, directions), groups))
    starts = np.searchsorted(groups[order], np.arange(2 * layout.rows * layout.planes + 1))
    both_ways = np.stack([directions, len(layout.stencil) - 1 - directions])[:, order]
    table = LinkTable(
        first=starts.astype(np.uint32),
        slots=np.array(
            [layout.slots(s, cells[order], both_ways) for s in (0, 1)], np.uint32, order="C"
        ),
        factors=np.zeros((len(order), 4), np.float32),
        waiting=np.zeros(len(order), np.float32),
    )
    ends = np.cumsum([0, *counts])
    places = np.argsort(order)
    return table, [places[start:stop] for start, stop in pairwise(ends)]
