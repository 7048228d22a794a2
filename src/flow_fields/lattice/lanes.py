"""A vector register as a Python number, for use while Numba compiles.

Arithmetic on `Lanes` writes LLVM instructions. So plain Python formulas become vector code without
relying on the auto-vectoriser, and a stencil's factors of 0 and ±1 cost nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils

WIDTH = 16 if binding.get_host_cpu_features().get("avx512f") else 8
"""Cells that are updated at once."""

CACHE_LINE = 16  # float32s

VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INDICES = ir.VectorType(ir.IntType(32), WIDTH)
_FUSE = ("contract",)  # allows fused multiply-adds; nothing is reordered, and NaNs are kept


class Lanes:
    """WIDTH float32 values. A constant factor is held back, to be fused into the next sum."""

    def __init__(self, builder: ir.IRBuilder, value: ir.Value, factor: float = 1) -> None:
        self._builder, self._value, self._factor = builder, value, factor

    @classmethod
    def filled(cls, builder: ir.IRBuilder, scalar: ir.Value) -> Lanes:
        first = builder.insert_element(VECTOR(None), scalar, ir.IntType(32)(0))
        return cls(builder, builder.shuffle_vector(first, first, _INDICES(None)))

    @classmethod
    def load(cls, builder: ir.IRBuilder, address: ir.Value) -> Lanes:
        return cls(builder, builder.load(builder.bitcast(address, VECTOR.as_pointer()), align=4))

    def store(self, address: ir.Value) -> None:
        pointer = self._builder.bitcast(address, VECTOR.as_pointer())
        self._builder.store(self._whole(), pointer, align=4)

    def rolled(self, shift: int) -> Lanes:
        """As numpy.roll."""
        order = _INDICES([(lane - shift) % WIDTH for lane in range(WIDTH)])
        return self._new(
            self._builder.shuffle_vector(self._value, self._value, order), self._factor
        )

    def __add__(self, other: Lanes | float) -> Lanes:
        if other == 0:
            return self
        term = other if isinstance(other, Lanes) else self._new(_constant(other))
        if term._value is self._value:
            return self._new(self._value, self._factor + term._factor)
        if abs(term._factor) == abs(self._factor):
            add = self._builder.fadd if term._factor == self._factor else self._builder.fsub
            return self._new(add(self._value, term._value, flags=_FUSE), self._factor)
        if abs(term._factor) == 1:
            return term + self
        operands = term._value, _constant(term._factor), self._whole()
        return self._new(self._call("fmuladd", *operands))

    def __mul__(self, other: Lanes | float) -> Any:
        if isinstance(other, Lanes):
            product = self._builder.fmul(self._value, other._value, flags=_FUSE)
            return self._new(product, self._factor * other._factor)
        return self._new(self._value, self._factor * other) if other else 0

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Lanes:
        return self._new(self._value, -self._factor)

    def __sub__(self, other: Lanes | float) -> Lanes:
        return self + -other

    def __rsub__(self, other: float) -> Lanes:
        return self._new(_constant(other)) - self

    def __rtruediv__(self, other: float) -> Lanes:
        return self._new(self._builder.fdiv(_constant(other / self._factor), self._value))

    def __pow__(self, exponent: float) -> Lanes:
        if exponent != 0.5 or self._factor < 0:
            raise NotImplementedError("the only power of Lanes is the square root")
        return self._new(self._call("sqrt", self._value), self._factor**0.5)

    def _new(self, value: ir.Value, factor: float = 1) -> Lanes:
        return Lanes(self._builder, value, factor)

    def _whole(self) -> ir.Value:
        return self._builder.fmul(self._value, _constant(self._factor))  # LLVM drops a factor of 1

    def _call(self, name: str, *operands: ir.Value) -> ir.Value:
        kind, name = ir.FunctionType(VECTOR, [VECTOR] * len(operands)), f"llvm.{name}.v{WIDTH}f32"
        function = cgutils.get_or_insert_function(self._builder.module, kind, name)
        return self._builder.call(function, operands)


class Shelf:
    """Room on the stack for `places` sets of like values. Their constant factors stay held back."""

    def __init__(self, builder: ir.IRBuilder, places: int) -> None:
        self._builder, self._places = builder, places
        self._columns: list[tuple[ir.Value, float]] = []

    def put(self, place: ir.Value, values: Sequence[Lanes]) -> None:
        if not self._columns:
            kind = ir.ArrayType(VECTOR, self._places)
            rooms = {id(v._value): cgutils.alloca_once(self._builder, kind) for v in values}
            self._columns = [(rooms[id(v._value)], v._factor) for v in values]
        for value, (room, _) in zip(values, self._columns, strict=True):
            self._builder.store(value._value, self._at(room, place))

    def get(self, place: ir.Value) -> list[Lanes]:
        loaded = {id(room): self._builder.load(self._at(room, place)) for room, _ in self._columns}
        return [Lanes(self._builder, loaded[id(room)], factor) for room, factor in self._columns]

    def _at(self, room: ir.Value, place: ir.Value) -> ir.Value:
        wrapped = self._builder.urem(place, place.type(self._places))
        return self._builder.gep(room, [place.type(0), wrapped])


def prefetch(builder: ir.IRBuilder, address: ir.Value) -> None:
    """Ask for a line of memory to be brought into the nearest cache."""
    flag = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
    function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
    builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), *map(flag, (0, 3, 1))])


def _constant(number: float) -> ir.Constant:
    return VECTOR([float(number)] * WIDTH)
