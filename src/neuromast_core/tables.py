"""The one reader of text tables, as programs export them and as people save them."""

import csv
import re
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from io import StringIO
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from neuromast_core.arrays import Floats, Ints
from neuromast_core.errors import InputError, unknown
from neuromast_core.table_layout import MISSING, NUMBER, SPACES, Layout, find_layout, split
from neuromast_core.unit_names import is_unit, name_and_unit

MAX_BYTES = 500_000_000
MAX_LINES = 5_000_000
MAX_LINE_LENGTH = 200_000
MAX_COLUMNS = 2000
MAX_CELLS = 50_000_000
BLOCK_CELLS = 1_000_000  # parsed at a time, since pandas makes an object of each on the way
_BLANK = re.compile(r'[\s,;|"\x1a]*')
_SUMMARY = re.compile(r"\W*(grand )?(totals?|sum|mean|average)\b", re.IGNORECASE)
_GROUPED = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # 1,234 is two different numbers


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    """In lower case and without its unit; empty in a table with no header."""
    unit: str
    """In lower case; empty if the header gives none."""
    headings: tuple[str, ...]
    """Its cell in each header row, as written: DeepLabCut's end with the body part and `x`."""


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    titles: tuple[str, ...]
    """Every line above the data, the header included."""
    columns: tuple[Column, ...]
    cells: pd.DataFrame
    """The data as text, by column index, and indexed by line number in the file."""

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def lines(self) -> Ints:
        """Each row's line number in the file."""
        return self.cells.index.to_numpy()

    def find(self, *names: str) -> Column | None:
        """The column with the first of these names that the table has."""
        for name in names:
            found = [column for column in self.columns if _key(column.name) == _key(name)]
            if len(found) > 1:
                raise InputError(f"{self.path} has {len(found)} columns named '{name}'; keep one")
            if found:
                return found[0]
        return None

    def column(self, *names: str) -> Column:
        """As `find`, for a column that is required."""
        if found := self.find(*names):
            return found
        if present := [column.name for column in self.columns if column.name]:
            raise InputError(f"{self.path}: {unknown('column', names[0], present)}")
        raise InputError(
            f"{self.path}, line {self.lines[0]}: these {len(self.columns)} values need a header "
            f"above them with as many names, separated in the same way, and '{names[0]}' among them"
        )

    def text(self, column: Column) -> "pd.Series[str]":
        return self.cells[column.index].str.strip()

    def numbers(self, column: Column, *, required: bool = False) -> Floats:
        """NaN where a value is missing, unless one is `required` in every row."""
        text = self.text(column).str.replace("−", "-")
        given = text.str.fullmatch(NUMBER)
        if not given.all():
            missing = text.str.lower().isin(MISSING)
            self._refuse(column, ~given & ~missing, "is not a plain number; correct or empty it")
            self._refuse(column, missing & required, "is no value, and every row needs one")
            text = text.where(given, "nan")

        commas, points = (text.str.contains(mark, regex=False) for mark in ",.")
        if self._has_decimal_commas:
            self._refuse(column, points, "has a point among decimal commas; use one throughout")
        else:
            self._refuse(
                column,
                commas,
                "may have a decimal comma or a thousands separator; save numbers with a decimal "
                "point and no grouping",
            )
        values = text.str.replace(",", ".").astype(float)
        self._refuse(column, values.abs() == np.inf, "is too large a number")
        return values.to_numpy(copy=True)

    def factor(self, column: Column, units: Mapping[str, float], usual: str) -> float:
        """What `units` gives for the column's unit, or for the `usual` one if it states none."""
        if (unit := column.unit or usual) not in units:
            raise InputError(f"{self.path}, column {column.name}: {unknown('unit', unit, units)}")
        return units[unit]

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Whether any number has a comma that cannot be grouping thousands."""
        for column in self.columns:
            cells = self.cells[column.index]
            text = cells[cells.str.contains(",", regex=False)].str.strip()
            if len(text) and (text.str.fullmatch(NUMBER) & ~text.str.fullmatch(_GROUPED)).any():
                return True
        return False

    def _refuse(self, column: Column, faulty: "pd.Series[bool]", problem: str) -> None:
        if faulty.any():
            row = int(faulty.to_numpy().argmax())
            raise InputError(
                f"{self.path}, line {self.lines[row]}, column {column.name or column.index + 1}: "
                f"{self.text(column).iloc[row]!r:.40} {problem}"
            )


def read_table(path: Path) -> Table:
    """Cells stay text until their column is asked for, so an unused column may hold anything."""
    numbers, lines = _lines(path)
    no_rows = InputError(f"{path} has no rows of plain numbers, so it is not a table of data")
    try:
        layout = find_layout(lines)
        if layout is None:
            raise no_rows
        is_data = np.array([not line.startswith("# ") for line in lines])
        is_data[: layout.start] = False
        numbers, rows = numbers[is_data], list(compress(lines, is_data))
        if not rows:
            raise no_rows
        if layout.width > MAX_COLUMNS or layout.width * len(rows) > MAX_CELLS:
            raise _too_large(path, f"{MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells")
        _check_rows(path, numbers, rows, layout)
        step = BLOCK_CELLS // layout.width
        cells = pd.concat(_cells(rows[n : n + step], layout) for n in range(0, len(rows), step))
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(f"{path} cannot be read as a table: {error}") from None
    return Table(path, tuple(lines[: layout.start]), _columns(layout), cells.set_axis(numbers))


def _lines(path: Path) -> tuple[Ints, list[str]]:
    """Those that are not blank, with their numbers."""
    if path.stat().st_size > MAX_BYTES:
        raise _too_large(path, f"{MAX_BYTES:,} bytes")
    not_text = InputError(f"{path} is not UTF-8 text; save it as CSV in UTF-8")
    numbers, lines = array("q"), []
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_LENGTH), ""), 1):
                if "\0" in line:
                    raise not_text
                if number > MAX_LINES or len(line) == MAX_LINE_LENGTH:
                    limits = f"{MAX_LINES:,} lines, or {MAX_LINE_LENGTH:,} characters in one"
                    raise _too_large(path, limits)
                if not _BLANK.fullmatch(line):
                    numbers.append(number)
                    lines.append(line.removesuffix("\n"))
    except UnicodeDecodeError:
        raise not_text from None
    return np.asarray(numbers), lines


def _too_large(path: Path, limit: str) -> InputError:
    return InputError(f"{path} is too large for a table, with over {limit}; split it")


def _cells(rows: Sequence[str], layout: Layout) -> pd.DataFrame:
    return pd.read_csv(
        StringIO("\n".join(rows)),
        sep=r"\s+" if layout.separator == SPACES else layout.separator,
        header=None,
        usecols=range(layout.width),
        dtype=str,
        na_filter=False,
        skipinitialspace=True,
    )


def _check_rows(path: Path, numbers: Ints, rows: Sequence[str], layout: Layout) -> None:
    """pandas would pad a short row, cut a long one, and run an open quote over the next lines."""
    separator, width = layout.separator, layout.width
    for number, line in zip(numbers, rows, strict=True):
        count = len(line.split()) if separator == SPACES else line.count(separator) + 1
        if count == width and '"' not in line:
            continue
        if line.count('"') % 2:
            raise InputError(f"{path}, line {number}: a quote is not closed on this line")
        cells = split(line, separator)
        if len(cells) < width or any(cells[width:]):
            raise InputError(
                f"{path}, line {number}: {len(cells)} values where the table has {width} columns; "
                "correct or remove the line"
            )
    if _SUMMARY.match(rows[-1]):
        raise InputError(f"{path}, line {numbers[-1]} is a summary, not data; remove it")


def _columns(layout: Layout) -> tuple[Column, ...]:
    headers, units = layout.headers, [""] * layout.width
    if len(headers) > 1 and 2 * sum(map(is_unit, headers[-1])) > layout.width:
        headers, units = headers[:-1], [cell.lower().strip("[]()-") for cell in headers[-1]]
    columns = []
    for index in range(layout.width):
        headings = tuple(row[index] for row in headers)
        name, unit = name_and_unit(headings[-1].lstrip("#") if headings else "")
        columns.append(Column(index, name, unit or units[index], headings))
    return tuple(columns)


def _key(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())
