"""Where each value lies in a CDR payload, so that NumPy can read many payloads at once.

Payloads of one type share a layout when their strings and sequences have the same lengths, as
nearly all of a sensor's do.
"""

import struct
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rosbags.interfaces import Nodetype

from neuromast_core.arrays import Ints
from tank_trials.graph.stamps import SECOND

MAX_ELEMENTS = 1024  # of an array that becomes columns; an image's does not
TIMES = ("builtin_interfaces/msg/Time", "builtin_interfaces/msg/Duration")
ALIASES = {"byte": "uint8", "char": "uint8", "octet": "uint8"}
ORIGIN = 4  # values are aligned from the end of the encapsulation header
BYTE_ORDERS = {b"\0\0": ">", b"\0\1": "<"}

Types = Mapping[str, tuple[Any, Sequence[tuple[str, Any]]]]
"""rosbags' constants and fields, by type name."""


class Cell(NamedTuple):
    dtype: np.dtype[Any]
    offset: int
    rank: tuple[int, ...]
    """Sorts the cells of all layouts into the order of the type's fields."""


class PayloadShape:
    """Raises ValueError if the payload is not of the type."""

    def __init__(self, types: Types, type_name: str, payload: bytes) -> None:
        self.cells: dict[str, Cell] = {}
        self.too_long: set[str] = set()
        self.deciding = [0, 1]
        """The bytes that a payload must have in common with this one."""
        self.end = ORIGIN
        """Of the last value."""
        self._types, self._payload = types, payload
        self._padding = 3  # DDS may fill up to four bytes
        try:
            self._order = BYTE_ORDERS[payload[:2]]
            self._value((Nodetype.NAME, type_name), "", ())
        except (KeyError, TypeError, struct.error, RecursionError):
            raise ValueError(f"not a {type_name}") from None
        if len(payload) - self.end > self._padding:
            raise ValueError(f"not the length of a {type_name}")

    def _value(self, kind: Any, name: str, rank: tuple[int, ...]) -> None:
        node, detail = kind
        if node == Nodetype.NAME:
            self._message(detail, name, rank)
        elif node == Nodetype.BASE and detail[0] == "string":
            length = self._length()
            if not length:
                raise ValueError("a string without its closing zero")
            self.cells[name] = Cell(np.dtype(f"S{length}"), self._take(length, 1), rank)
        elif node == Nodetype.BASE:
            dtype = self._number(detail[0])
            self.cells[name] = Cell(dtype, self._take(dtype.itemsize, dtype.itemsize), rank)
        else:
            element, count = detail
            self._array(element, count if node == Nodetype.ARRAY else self._length(), name, rank)

    def _message(self, type_name: str, name: str, rank: tuple[int, ...]) -> None:
        fields = self._types[type_name][1]
        if not fields:
            self._take(1, 1)  # an empty message is one byte
        if type_name in TIMES and name:
            time = np.dtype([("sec", self._number("int32")), ("nanosec", self._number("uint32"))])
            self.cells[name] = Cell(time, self._take(0, 4), rank)
        for index, (field, kind) in enumerate(fields):
            self._value(kind, f"{name}.{field}" if name else field, (*rank, index))

    def _array(self, element: Any, count: int, name: str, rank: tuple[int, ...]) -> None:
        kept = self.cells
        if not count:
            self._padding += 8  # `serialize_message` allows for aligning what is not there
        if count > MAX_ELEMENTS:
            self.too_long.add(name)
            if element[0] == Nodetype.BASE and element[1][0] != "string":
                size = self._number(element[1][0]).itemsize
                self._take(count * size, size)
                return
            self.cells = {}
        for index in range(count):
            self._value(element, f"{name}.{index}", (*rank, index))
        self.cells = kept

    def _number(self, base: str) -> np.dtype[Any]:
        return np.dtype(self._order + np.dtype(ALIASES.get(base, base)).str[1:])

    def _length(self) -> int:
        offset = self._take(4, 4)
        self.deciding += range(offset, offset + 4)
        length: int = struct.unpack_from(self._order + "I", self._payload, offset)[0]
        if length > len(self._payload) - self.end:
            raise ValueError("a length beyond the payload's")
        return length

    def _take(self, size: int, alignment: int) -> int:
        offset = self.end + (ORIGIN - self.end) % alignment
        self.end = offset + size
        if self.end > len(self._payload):
            raise ValueError("a value beyond the payload's end")
        return offset


def group_by_layout(
    types: Types, type_name: str, payloads: Sequence[bytes]
) -> Iterator[tuple[PayloadShape, Ints, NDArray[np.uint8]]]:
    """Each layout, with its payloads' indices and a row of bytes each. Misfits are left out."""
    by_length = defaultdict(list)
    for index, length in enumerate(map(len, payloads)):
        by_length[length].append(index)
    for length, members in by_length.items():
        joined = b"".join([payloads[index] for index in members])
        matrix = np.frombuffer(joined, np.uint8).reshape(len(members), length)
        indices, left = np.array(members), np.arange(len(members))
        while len(left):
            try:
                layout = PayloadShape(types, type_name, payloads[indices[left[0]]])
            except ValueError:
                left = left[1:]
                continue
            deciding = matrix[left[:, None], layout.deciding]
            alike = (deciding == deciding[0]).all(axis=1)
            yield layout, indices[left[alike]], matrix[left[alike]]
            left = left[~alike]


def read_cell(cell: Cell, matrix: NDArray[np.uint8]) -> NDArray[Any]:
    """One value from each row of bytes: a number, a text, or a time in seconds."""
    values = matrix[:, cell.offset : cell.offset + cell.dtype.itemsize].view(cell.dtype)[:, 0]
    if cell.dtype.kind == "S":
        return np.array([text.decode(errors="replace") for text in values.tolist()], dtype=object)
    if cell.dtype.names:
        seconds: NDArray[Any] = (values["sec"] * np.int64(SECOND) + values["nanosec"]) / SECOND
        return seconds
    return values
