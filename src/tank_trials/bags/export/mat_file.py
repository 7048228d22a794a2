"""A table as a level 5 MAT-file, with a variable a column, which MATLAB, Octave and SciPy open.

SciPy's writer needs each variable whole in memory. Here the file is laid out from the survey, and
filled in as rows come.
"""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from neuromast_core.arrays import Flags
from neuromast_core.errors import InputError
from tank_trials.bags.export.names import identifiers
from tank_trials.bags.export.table import Column, Rows, Table

HEADER = b"MATLAB 5.0 MAT-file, written by neuromast".ljust(116) + bytes(8) + b"\x00\x01IM"
MAX_VARIABLE_BYTES = (1 << 31) - 256
MATRIX, INT8, INT32, UINT32 = 14, 1, 5, 6  # element types
# Array flags and element type, by NumPy's name; from MathWorks' "MAT-File Format".
CODES = {
    "float64": (6, 9), "float32": (7, 7), "int8": (8, 1), "uint8": (9, 2), "int16": (10, 3),
    "uint16": (11, 4), "int32": (12, 5), "uint32": (13, 6), "int64": (14, 12), "uint64": (15, 13),
    "bool": (0x209, 2), "text": (4, 17),
}  # fmt: skip


@contextmanager
def mat_file(path: Path, table: Table) -> Iterator[Callable[[Rows], None]]:
    columns = table.columns
    with path.open("wb") as file:
        file.write(HEADER)
        variables = {
            heading: _Variable(file, name, columns[heading], table)
            for heading, name in zip(columns, identifiers(columns), strict=True)
        }
        file.truncate()

        def write(rows: Rows) -> None:
            for heading, variable in variables.items():
                variable.extend(*rows[heading])

        yield write


class _Variable:
    """A column of numbers, with NaN where one is missing, or a matrix of text padded by spaces."""

    def __init__(self, file: BinaryIO, name: str, column: Column, table: Table) -> None:
        self._file, self._length, self._filled = file, table.length, 0
        self._text = column.dtype == object
        gaps = column.filled < table.length
        self._dtype = np.dtype("u2" if self._text else float if gaps else column.dtype)
        self._width = max(column.width - 1, 1) if self._text else 1
        size = self._length * self._width * self._dtype.itemsize
        if size > MAX_VARIABLE_BYTES:
            raise InputError(
                f"{table.channel.topic}: {name} is over the 2 GB that a MAT variable holds; "
                "use --format parquet"
            )
        flags, element = CODES["text" if self._text else self._dtype.name]
        head = (
            _element(UINT32, struct.pack("<II", flags, 0))
            + _element(INT32, struct.pack("<ii", self._length, self._width))
            + _element(INT8, name.encode())
            + struct.pack("<II", element, size)
        )
        padded = size + -size % 8
        file.write(struct.pack("<II", MATRIX, len(head) + padded) + head)
        self._start = file.tell()
        file.seek(self._start + padded)

    def extend(self, values: NDArray[Any], there: Flags) -> None:
        if self._text:
            texts = np.where(there, values, "").astype(f"U{self._width}")
            points = texts.view(np.uint32).reshape(len(values), self._width)
            points[points == 0] = ord(" ")
            points[points > 0xFFFF] = ord("\N{REPLACEMENT CHARACTER}")  # a MAT character is 16 bits
            values = points.T
        elif not there.all():
            values = np.where(there, values, np.nan)
        for index, part in enumerate(np.atleast_2d(values)):  # MAT keeps a matrix column by column
            place = index * self._length + self._filled
            self._file.seek(self._start + place * self._dtype.itemsize)
            self._file.write(part.astype(self._dtype.newbyteorder("<")).tobytes())
        self._filled += len(there)


def _element(kind: int, content: bytes) -> bytes:
    return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)
