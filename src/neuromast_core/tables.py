"""The one reader of tables, as programs export them and as people save them."""

import csv
import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from io import StringIO
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow

from neuromast_core.arrays import Flags, Floats, Ints
from neuromast_core.columns import (
    IGNORE,
    Column,
    Usage,
    UsedColumn,
    key,
    listing,
    several,
    with_choices,
)
from neuromast_core.errors import InputError, unknown
from neuromast_core.pose_files import SUFFIXES, read_poses
from neuromast_core.table_files import MAX_CELLS, read_lines, too_large
from neuromast_core.table_layout import MISSING, NUMBER, SPACES, Layout, find_layout, split
from neuromast_core.unit_names import SECONDS, is_unit, name_and_unit, units_stated

__all__ = ["FRAME_NAMES", "TIME_NAMES", "Column", "Table", "Usage", "read_table"]

MAX_COLUMNS = 2000
BLOCK_CELLS = 1_000_000  # parsed at a time, since pandas makes an object of each on the way
TIME_NAMES: tuple[str, ...] = (
    "time",
    "t",
    "timestamp",
    "header.stamp",
    "stamp",
    "seconds",
    "elapsed time",
)
TIME_NAMES += ("elapsed", "unix time", "posix time", "posixt", "epoch", "date time")
FRAME_NAMES: tuple[str, ...] = (
    "frame",
    "frames",
    "frame number",
    "frame no",
    "frame index",
    "frame idx",
    "slice",
)
FRAME_NAMES += ("coords",)  # what stands over DeepLabCut's frames
# Columns that mark rows. The first of each is the name to give with `--column`.
GOOD_MARKS = ("valid", "visible", "tracked", "found", "detected", "ok", "good", "health")
BAD_MARKS: tuple[str, ...] = (
    "mask",
    "masked",
    "invalid",
    "nan",
    "lost",
    "missing",
    "occluded",
    "outlier",
    "bad",
)
BAD_MARKS += ("exclude", "excluded", "rejected")
YES, NO = ("true", "yes", "y"), ("false", "no", "n")
MOST_CODES = 8  # different values in a column of marks; more are measurements
_UNCLEAR_MARK = re.compile("status|flag|quality|error|fault|valid|mask|lost|occlu|outlier|interpol")
_FILLER = re.compile(r"\b(?:is|angle|position|pos|location|coordinate|coord|value|measured)\b")
_GROUPED = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # 1,234 is two different numbers
_TIME_OF_DAY = r"[0-9]+:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?"


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    titles: tuple[str, ...]
    """Every line above the data, the header included."""
    columns: tuple[Column, ...]
    cells: pd.DataFrame
    """The data as text, by column index, and indexed by line number in the file."""
    skipped_lines: tuple[int, ...] = ()
    """Of summaries and footers."""
    padding: int = 0
    """Rows of nothing but NaN that followed the data."""
    first_gap: int | None = None
    """The line of the first row of empty cells among the data."""
    _used: dict[int, Column] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def lines(self) -> Ints:
        """Each row's line number in the file."""
        return self.cells.index.to_numpy()

    def choosing(self, choices: Sequence[str]) -> "Table":
        """With the columns that the user named, each as `NAME=HEADER`."""
        try:
            return replace(self, columns=with_choices(self.columns, choices))
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None

    def find(self, *names: str, prefer: Container[str] = ()) -> Column | None:
        """The column with the first of these names that the table has, unless the user chose one.

        `pitch angle` serves for `pitch`. Among namesakes, it is the one in a unit to `prefer`.
        """
        exact = [(key(column.name), column) for column in self.columns]
        wordy = [(key(_FILLER.sub("", c.name.replace("_", " "))), c) for c in self.columns]
        for keyed in ([pair for pair in exact if pair[1].chosen], exact, wordy):
            for name in names:
                found = [column for known, column in keyed if known == key(name)]
                found = [column for column in found if column.unit in prefer] or found
                if len(found) > 1:
                    raise InputError(f"{self.path} {several(found, name)}")
                if found:
                    return found[0]
        return None

    def column(self, *names: str, prefer: Container[str] = ()) -> Column:
        """As `find`, for a column that is required."""
        if found := self.find(*names, prefer=prefer):
            return found
        if present := [column.name for column in self.columns if column.name]:
            raise InputError(
                f"{self.path}: {unknown('column', names[0], present)}; "
                f"say which it is with --column '{names[0]}=HEADER'"
            )
        raise InputError(
            f"{self.path}, line {self.lines[0]}: these {len(self.columns)} values need a header "
            f"above them with as many names, separated in the same way, and '{names[0]}' among "
            f"them; or give each column's number, as in --column '{names[0]}=1'"
        )

    def text(self, column: Column) -> "pd.Series[str]":
        self._used.setdefault(column.index, column)
        return self.cells[column.index].str.strip()

    def numbers(self, column: Column, *, required: bool | Flags = False) -> Floats:
        """NaN where a value is missing, unless one is `required`, in every row or in some."""
        text = self.text(column).str.replace("−", "-")
        given = text.str.fullmatch(NUMBER)
        if not given.all():
            missing = text.str.lower().isin(MISSING)
            fix = "correct or empty it" if required is False else "correct it, or remove the row"
            self._refuse(column, ~given & ~missing, f"is not a plain number; {fix}")
            self._refuse(column, missing & required, f"is no value, and the row needs one; {fix}")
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

    def seconds(self, column: Column, usual: str = "s", *, required: bool | Flags = True) -> Floats:
        """From numbers; or from the earliest, of times such as `14:05:09.5` or ISO dates.

        A date since 1970, or a spreadsheet's since 1900, shows its unit by its size.
        """
        text = self.text(column)
        if ":" not in text.iloc[0]:
            values = self.numbers(column, required=required)
            first = values[np.isfinite(values).argmax()]
            dated = (unit for unit in ("ms", "us", "ns") if 1e9 < first * SECONDS[unit] < 4e9)
            usual = next(dated, "days" if "date" in column.name and 3e4 < first < 8e4 else usual)
            return values * self.factor(column, SECONDS, usual)
        text = text.str.replace(",", ".")
        if re.fullmatch(_TIME_OF_DAY, text.iloc[0]):
            times = pd.to_timedelta(text.where(text.str.fullmatch(_TIME_OF_DAY)), errors="coerce")
        else:
            dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
            times = dates - dates.min()
        faulty = times.isna() & required
        self._refuse(column, faulty, "is no time; write seconds, or as 2025-01-31 14:05:09.5")
        self.note(column, "s")
        return (times - times.min()).dt.total_seconds().to_numpy(copy=True)

    def counted_rows(self) -> Ints:
        """From 0, for a table with a row a frame and no clock."""
        if self.first_gap:
            raise InputError(
                f"{self.path}, line {self.first_gap}: an empty row may be a frame "
                "or a gap; fill it with NaN, or remove it"
            )
        return np.arange(len(self))

    def unit(self, column: Column, units: Container[str]) -> str:
        """The column's own; or else the one among `units` that a title or a `unit` column gives."""
        if column.unit:
            return column.unit
        stated = units_stated(self.titles)
        if (beside := self.find(f"{column.name} unit", "unit", "units")) is not None:
            written = {cell.strip().lower() for cell in self.cells[beside.index].unique()} - {""}
            if any(unit in units for unit in written):
                self._used[beside.index], stated = beside, written
        if len(found := sorted(unit for unit in stated if unit in units)) > 1:
            raise InputError(
                f"{self.path} gives both {' and '.join(found)} as units; put all of "
                f"'{column.header}' in one, and head it so, as in '{column.name} ({found[0]})'"
            )
        return "".join(found)

    def factor(self, column: Column, units: Mapping[str, float], usual: str) -> float:
        """What `units` gives for the column's unit, or for the `usual` one if none is stated."""
        if (unit := self.unit(column, units) or usual) not in units:
            raise InputError(f"{self.path}, column {column.name}: {unknown('unit', unit, units)}")
        self.note(column, unit)
        return units[unit]

    def note(self, column: Column, unit: str, name: str | None = None) -> None:
        """For `usage`: what the column was taken for, where its header does not say."""
        name = name or self._used.get(column.index, column).name
        self._used[column.index] = replace(column, name=name, unit=unit)

    def sound(self) -> Flags:
        """False for each row that a column such as `valid` or `lost` marks as bad."""
        sound = np.ones(len(self), bool)
        for name in (*GOOD_MARKS, *BAD_MARKS):
            if column := self.find(name, f"is {name}"):
                text = self.text(column).str.lower()
                number = pd.to_numeric(text.str.replace(",", "."), errors="coerce")
                if name in BAD_MARKS:
                    good = text.isin(NO + MISSING) | (number == 0)
                else:
                    good = text.isin(YES) | (number > 0) | bool((text == "").all())
                sound &= (good | text.isin(GOOD_MARKS)).to_numpy()
        return sound

    def usage(self, masked: int = 0) -> Usage:
        """Once all is read. Refuses a `--column` that had no effect, and marks that were missed."""
        unused = [column for column in self.columns if column.index not in self._used]
        for column in unused:
            if column.chosen and column.name != IGNORE:
                names = listing([used.name for used in self._used.values()])
                raise InputError(
                    f"{self.path}: --column {column.name}={column.header} names nothing that is "
                    f"read here, which is {names}; correct it or leave it out"
                )
        for column in unused:
            if not _UNCLEAR_MARK.search(column.name):
                continue
            codes = self.cells[column.index].unique()
            if 1 < len(codes) <= MOST_CODES and len(codes) < len(self):
                raise InputError(
                    f"{self.path}: the column '{column.header}' ({listing(sorted(codes))}) may "
                    f"mark bad rows; give --column 'mask={column.header}' if 0, empty or 'ok' "
                    f"means good, 'valid={column.header}' if 0 means bad, or "
                    f"'{IGNORE}={column.header}'"
                )
        used = (UsedColumn(c.name, c.header, n + 1, c.unit) for n, c in sorted(self._used.items()))
        others = dict.fromkeys(column.header for column in unused)
        rows, masked = len(self) + self.padding, masked + self.padding
        return Usage(str(self.path), (*used,), (*others,), rows, masked, self.skipped_lines)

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


def read_table(path: Path, choices: Sequence[str] = ()) -> Table:
    """Cells stay text until their column is asked for, so an unused column may hold anything.

    `choices` are what `--column` was given.
    """
    table = _from_poses(path) if path.suffix.lower() in SUFFIXES else _from_lines(path)
    return table.choosing(choices)


def _from_poses(path: Path) -> Table:
    headings, values = read_poses(path, partial(_check_size, path))
    columns = (Column(n, *name_and_unit(own[-1]), own) for n, own in enumerate(headings))
    texts = (pyarrow.array(column).cast("string").to_pandas() for column in values)
    cells = pd.DataFrame(dict(enumerate(texts)))
    if cells.empty:
        raise InputError(f"{path} holds no frames")
    return Table(path, (), tuple(columns), cells.set_axis(cells.index + 1))


def _from_lines(path: Path) -> Table:
    numbers, lines, empty = read_lines(path)
    no_rows = InputError(f"{path} has no rows of plain numbers, so it is not a table of data")
    try:
        layout = find_layout(lines)
        if layout is None:
            raise no_rows
        is_data = np.array([not line.startswith("# ") for line in lines])
        is_data[: layout.start] = False
        skipped = tuple(int(numbers[index]) for index in layout.skipped if is_data[index])
        is_data[layout.skipped] = is_data[layout.padding] = False
        numbers, rows = numbers[is_data], list(compress(lines, is_data))
        if not rows:
            raise no_rows
        _check_size(path, len(rows), layout.width)
        _check_rows(path, numbers, rows, layout)
        step = BLOCK_CELLS // layout.width
        cells = pd.concat(_cells(rows[n : n + step], layout) for n in range(0, len(rows), step))
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(f"{path} cannot be read as a table: {error}") from None
    titles, cells = tuple(lines[: layout.start]), cells.set_axis(numbers)
    gap = next(map(int, empty[(empty > numbers[0]) & (empty < numbers[-1])]), None)
    return Table(path, titles, _columns(layout), cells, skipped, len(layout.padding), gap)


def _check_size(path: Path, rows: int, width: int) -> None:
    if width > MAX_COLUMNS or width * rows > MAX_CELLS:
        raise too_large(path, f"{MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells")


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


def _columns(layout: Layout) -> tuple[Column, ...]:
    headers, units = layout.headers, [""] * layout.width
    if len(headers) > 1 and 2 * sum(map(is_unit, headers[-1])) > layout.width:
        headers, units = headers[:-1], [cell.lower().strip("[]()-") for cell in headers[-1]]
    headers, columns = [*map(_spread, headers[:-1]), *headers[-1:]], []
    for index in range(layout.width):
        headings = tuple(row[index] for row in headers)
        name, unit = name_and_unit(headings[-1].lstrip("#") if headings else "")
        columns.append(Column(index, name, unit or units[index], headings))
    return tuple(columns)


def _spread(row: list[str]) -> list[str]:
    """A heading above the names, such as a marker's, stands over the empty cells to its right."""
    left = ""
    return [left := cell or left for cell in row]
