"""The vector code that streams and collides one row, laid out as `sweep` describes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from flow_fields.lattice import collision
from flow_fields.lattice.lanes import CACHE_LINE, WIDTH, Lanes, Shelf, prefetch
from flow_fields.lattice.stencils import STENCILS, Stencil

LOOK_AHEAD = {2: 4, 3: 18}  # vectors between asking for populations and reading them, by axes
INDEX = ir.IntType(64)


@dataclass
class Row:
    """A row's populations at an even or an odd step."""

    builder: ir.IRBuilder
    stencil: Stencil
    start: Callable[[Sequence[int]], ir.Value]
    """The address of the row from which a velocity arrives."""
    vectors: ir.Value
    odd: bool

    def slot(self, i: int, vector: ir.Value) -> ir.Value:
        """As `SlotMap.slots`, but a neighbour across a fold is in the row's spare vector."""
        size = len(self.stencil)
        c = self.stencil.velocities[i] if self.odd else (0,) * self.stencil.dimensions
        block = self.builder.gep(self.start(c), [self.builder.mul(vector, INDEX(size * WIDTH))])
        population = (~i if self.odd else i) % size
        return self.builder.gep(block, [INDEX(((1 - c[0]) * size + population) * WIDTH)])

    @contextmanager
    def unfolded(self) -> Iterator[None]:
        """Lend the spare vectors the populations that cross a fold."""
        ends = {
            1: (INDEX(0), self.vectors),
            -1: (self.builder.sub(self.vectors, INDEX(1)), INDEX(-1)),
        }
        crossing = [(i, c[0]) for i, c in enumerate(self.stencil.velocities) if self.odd and c[0]]
        for i, shift in crossing:
            spare, home = (self.slot(i, vector) for vector in ends[shift])
            Lanes.load(self.builder, home).rolled(shift).store(spare)
        yield
        for i, shift in crossing:
            spare, home = (self.slot(i, vector) for vector in ends[shift])
            Lanes.load(self.builder, spare).rolled(-shift).store(home)

    def pipeline(self, stages: Sequence[Callable[[ir.Value], None]]) -> None:
        """Run each stage a vector behind the last, so that none waits for a slow result."""
        builder = self.builder
        turns = builder.add(self.vectors, INDEX(len(stages) - 1))
        with cgutils.for_range(builder, turns) as loop:
            for place, stage in enumerate(stages):
                vector = builder.sub(loop.index, INDEX(place))
                with builder.if_then(builder.icmp_unsigned("<", vector, self.vectors), likely=True):
                    stage(vector)


class Arriving(Sequence[Lanes]):
    """A vector's populations, each loaded only when it is used, since registers are few."""

    def __init__(self, row: Row, vector: ir.Value) -> None:
        self._row, self._vector = row, vector

    def __len__(self) -> int:
        return len(self._row.stencil)

    def __getitem__(self, i: Any) -> Any:
        return Lanes.load(self._row.builder, self._row.slot(i, self._vector))


def collide(row: Row, tau: Lanes, smagorinsky: Lanes | None, recursive: bool) -> None:
    """The functions of `collision`, in stages that pass their results along on shelves."""
    builder, stencil, size = row.builder, row.stencil, len(row.stencil)
    states, squares, roots, fractions = (Shelf(builder, 4 if smagorinsky else 1) for _ in range(4))

    def take_moments(vector: ir.Value) -> None:
        for i in range(0, size, CACHE_LINE // WIDTH):
            prefetch(
                builder, row.slot(i, builder.add(vector, INDEX(LOOK_AHEAD[stencil.dimensions])))
            )
        density, velocity, stress = collision.moments(Arriving(row, vector), stencil)
        states.put(vector, [density, *velocity, *stress.values()])
        if smagorinsky:
            squares.put(vector, [collision.contracted(stress)])

    def take_root(vector: ir.Value) -> None:
        roots.put(vector, [squares.get(vector)[0] ** 0.5])

    def add_eddies(vector: ir.Value) -> None:
        (magnitude,) = roots.get(vector)
        eddy_tau = collision.eddy_relaxation_time(magnitude, tau, smagorinsky)
        fractions.put(vector, [collision.kept_stress(eddy_tau)])

    def shelved(vector: ir.Value) -> collision.Moments:
        density, *rest = states.get(vector)
        stress = dict(zip(stencil.pairs, rest[stencil.dimensions :], strict=True))
        return collision.Moments(density, rest[: stencil.dimensions], stress)

    def relax(vector: ir.Value, state: collision.Moments, kept: Lanes) -> None:
        f = collision.relaxed(state, kept, stencil, recursive)
        # Populations that share terms are stored together, which frees those terms' registers.
        for i in sorted(
            range(size), key=lambda i: (*map(abs, stencil.velocities[i]), i * (size - 1 - i))
        ):
            f[~i].store(row.slot(i, vector))

    def relax_with_eddies(vector: ir.Value) -> None:
        relax(vector, shelved(vector), *fractions.get(vector))

    with row.unfolded():
        if smagorinsky:
            row.pipeline([take_moments, take_root, add_eddies, relax_with_eddies])
            return
        # With no square roots to wait for, a lag of one vector is enough, and fits in registers.
        last = builder.sub(row.vectors, INDEX(1))
        take_moments(INDEX(0))
        with cgutils.for_range(builder, last) as loop:
            state = shelved(loop.index)
            take_moments(builder.add(loop.index, INDEX(1)))
            relax(loop.index, state, collision.kept_stress(tau))
        relax(last, shelved(last), collision.kept_stress(tau))


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def update_row(
    typing: Any,
    f: Any,
    ys: Any,
    zs: Any,
    extent: Any,
    odd: Any,
    fluid: Any,
    axes: Any,
    les: Any,
    recursive: Any,
) -> Any:
    """`ys` and `zs` are the row's place between its neighbours'. The last three are constants."""
    stencil = STENCILS[axes.literal_value]

    def write(context: Any, builder: ir.IRBuilder, _: Any, arguments: list[ir.Value]) -> None:
        data = context.make_array(f)(context, builder, arguments[0]).data
        ys, zs, (vectors, rows, _), fluid = (
            cgutils.unpack_tuple(builder, arguments[k]) for k in (1, 2, 3, 5)
        )
        tau, smagorinsky = (Lanes.filled(builder, value) for value in fluid)
        pitch = builder.mul(builder.add(vectors, INDEX(2)), INDEX(len(stencil) * WIDTH))

        def start(c: Sequence[int]) -> ir.Value:
            row = builder.mul(zs[1 - c[-1]], rows)
            if stencil.dimensions == 3:
                row = builder.add(row, ys[1 - c[1]])
            return builder.gep(data, [builder.mul(row, pitch)])

        with builder.if_else(builder.trunc(arguments[4], ir.IntType(1))) as branches:
            for is_odd, branch in zip((True, False), branches, strict=True):
                with branch:
                    row = Row(builder, stencil, start, vectors, is_odd)
                    collide(
                        row,
                        tau,
                        smagorinsky if les.literal_value else None,
                        recursive.literal_value,
                    )

    return types.void(f, ys, zs, extent, odd, fluid, axes, les, recursive), write
