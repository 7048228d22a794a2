"""One topic's table. Its columns are surveyed first, since a sequence's length can change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromast_core.arrays import Flags
from neuromast_core.errors import InputError
from tank_trials.bags.channels import Channel
from tank_trials.bags.decoding import typestore
from tank_trials.bags.layout import MAX_ELEMENTS, Cell, PayloadShape, group_by_layout, read_cell
from tank_trials.graph.stamps import SECOND

MAX_COLUMNS = 16_384  # a spreadsheet's; arrays within arrays can give millions
SAMPLES = 10  # messages that choose among the definitions of a type that the bag does not define

Rows = dict[str, tuple[NDArray[Any], Flags]]
"""By column: its values, and which of them are there."""

# No field's name begins with an underscore, so these keys are free.
LOG_TIME, LOG_TIME_NS = "_log_time", "_log_time_ns"


@dataclass
class Column:
    dtype: np.dtype[Any]
    """`object` for text."""
    rank: tuple[int, ...]
    width: int = 0
    """Bytes of the widest value."""
    filled: int = 0
    """Rows that have a value."""


class Table:
    """Raises InputError if the channel's type is not known."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self._types = typestore(channel).fielddefs
        self.length = 0
        self._misfits = 0
        self._too_long: set[str] = set()
        self._columns = {
            LOG_TIME: Column(np.dtype(float), (-2,)),
            LOG_TIME_NS: Column(np.dtype(np.int64), (-1,)),
        }

    def survey(self, payloads: Sequence[bytes]) -> None:
        if not self.length:
            self._types = typestore(self.channel, payloads[:SAMPLES]).fielddefs
        fitting = 0
        for layout, indices, _ in group_by_layout(self._types, self.channel.type, payloads):
            self._widen(layout, len(indices))
            fitting += len(indices)
        self.length += fitting
        self._misfits += len(payloads) - fitting
        self._columns[LOG_TIME].filled = self._columns[LOG_TIME_NS].filled = self.length

    @property
    def columns(self) -> dict[str, Column]:
        ranked = sorted(self._columns.items(), key=lambda item: item[1].rank)
        return {self._heading(key): column for key, column in ranked}

    def rows(self, log_times: Sequence[int], payloads: Sequence[bytes]) -> Rows:
        count = len(payloads)
        values = {key: np.zeros(count, column.dtype) for key, column in self._columns.items()}
        there = {key: np.zeros(count, bool) for key in self._columns}
        fitting = there[LOG_TIME_NS] = there[LOG_TIME]
        for layout, indices, matrix in group_by_layout(self._types, self.channel.type, payloads):
            fitting[indices] = True
            for key, cell in layout.cells.items():
                values[key][indices] = read_cell(cell, matrix)
                there[key][indices] = True
        values[LOG_TIME_NS] = np.array(log_times, np.int64)
        values[LOG_TIME] = values[LOG_TIME_NS] / SECOND
        kept = slice(None) if fitting.all() else fitting
        return {self._heading(key): (values[key][kept], there[key][kept]) for key in values}

    def notices(self) -> Iterator[str]:
        topic = self.channel.topic
        if self._misfits:
            yield f"{topic}: left out {self._misfits:,} messages that are no {self.channel.type}"
        for name in sorted(self._too_long):
            yield f"{topic}: left out {name} where it has over {MAX_ELEMENTS:,} elements"

    def _widen(self, layout: PayloadShape, rows: int) -> None:
        self._too_long |= layout.too_long
        for key, cell in layout.cells.items():
            if not (column := self._columns.get(key)):
                column = self._columns[key] = Column(_column_type(cell), cell.rank)
            column.width = max(column.width, cell.dtype.itemsize)
            column.filled += rows
        if len(self._columns) > MAX_COLUMNS:
            raise InputError(
                f"{self.channel.topic} would have over {MAX_COLUMNS:,} columns; choose other "
                "topics with --topic"
            )

    def _heading(self, key: str) -> str:
        bare = key.removeprefix("_")
        return f"bag.{bare}" if bare != key and bare in self._columns else bare


def _column_type(cell: Cell) -> np.dtype[Any]:
    if cell.dtype.kind == "S":
        return np.dtype(object)
    return np.dtype(float) if cell.dtype.names else cell.dtype.newbyteorder("=")
