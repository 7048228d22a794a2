"""A table's columns: their names, the user's `--column` choices, and an account of their use."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from neuromast_core.errors import InputError
from neuromast_core.unit_names import name_and_unit, same_unit

IGNORE = "ignore"
MOST_LISTED = 30


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    """In lower case and without its unit; empty in a table with no header."""
    unit: str
    """In lower case; empty if the header gives none."""
    headings: tuple[str, ...]
    """Its cell in each header row, as written: DeepLabCut's end with the body part and `x`."""
    chosen: bool = False
    """Whether `--column` gave it its name."""

    @property
    def header(self) -> str:
        """What the user knows it by, and may give to `--column`."""
        return "".join(self.headings[-1:]) or str(self.index + 1)


@dataclass(frozen=True)
class UsedColumn:
    name: str
    header: str
    number: int
    """From 1."""
    unit: str

    def __str__(self) -> str:
        known = key(name_and_unit(self.header)[0]) == key(self.name)
        source = f"column {self.number}" + f", '{self.header}'" * (not self.header.isdecimal())
        return self.name + f" [{self.unit}]" * bool(self.unit) + f" from {source}" * (not known)


@dataclass(frozen=True)
class Usage:
    """What a command made of a table. It prints as a line, and `asdict` gives it for JSON."""

    file: str
    columns: tuple[UsedColumn, ...]
    unused: tuple[str, ...]
    rows: int
    masked: int
    skipped_lines: tuple[int, ...]
    """Of summaries and footers."""

    def __str__(self) -> str:
        parts = [f"used {listing(self.columns)}", f"{self.masked:,} of {self.rows:,} rows masked"]
        if self.skipped_lines:
            parts.append(f"skipped the summary or footer on line {listing(self.skipped_lines)}")
        if self.unused:
            parts.append(f"not used: {listing(self.unused)}")
        return f"{self.file}: {'; '.join(parts)}"


def listing(items: Sequence[object]) -> str:
    rest = len(items) - MOST_LISTED
    return ", ".join(map(str, items[:MOST_LISTED])) + f" and {rest:,} more" * (rest > 0)


def key(name: str) -> str:
    """The same for `Frame_ID`, `frame id` and `frameId`."""
    return re.sub(r"[\W_]", "", name.lower())


def several(columns: Sequence[Column], name: str) -> str:
    """The question to ask when more than one column could be `name`."""
    each = [f"{column.index + 1} ({' '.join(column.headings[-2:])})" for column in columns]
    return (
        f"has {len(columns)} columns named '{name}': {listing(each)}; choose one by its number, "
        f"as in --column '{name}={columns[0].index + 1}'"
    )


def with_choices(columns: Sequence[Column], choices: Sequence[str]) -> tuple[Column, ...]:
    """Renamed by each `NAME=HEADER`. A column that had one of those names loses it."""
    chosen: dict[int, Column] = {}
    for choice in choices:
        named, _, header = map(str.strip, choice.partition("="))
        if not (named and header):
            raise InputError(f"--column {choice}: write it as NAME=HEADER, as in 'x (mm)=left'")
        column, said = _headed(columns, header, named)
        name, unit = name_and_unit(named)
        if (unit := unit or said) and not same_unit(unit, column.unit or unit):
            raise InputError(f"--column {choice}: the file says that it is in {column.unit}")
        taken = name != IGNORE and any(key(name) == key(other.name) for other in chosen.values())
        if taken or column.index in chosen:
            raise InputError(f"--column {choice}: give each name and each column once")
        chosen[column.index] = replace(column, name=name, unit=unit or column.unit, chosen=True)
    names = {key(column.name) for column in chosen.values()}
    return tuple(
        chosen.get(column.index, replace(column, name="") if key(column.name) in names else column)
        for column in columns
    )


def _headed(columns: Sequence[Column], header: str, name: str) -> tuple[Column, str]:
    """By its heading, with any above it, or else by its number; and a unit that `header` adds."""
    bare, unit = name_and_unit(header)
    for found, said in (
        ([c for c in columns if c.headings[-1:] == (header,)], ""),
        ([c for c in columns if str(c.index + 1) == header], ""),
        ([c for c in columns if key(header) in _spellings(c)], ""),
        ([c for c in columns if key(bare) in (key(c.name), str(c.index + 1))], unit),
    ):
        if len(found) > 1:
            raise InputError(f"the table {several(found, name)}")
        if found:
            return found[0], said
    raise InputError(
        f"--column {name}={header}: no column is headed '{header}'; give a number from 1 to "
        f"{len(columns)}, or one of {listing([column.header for column in columns])}"
    )


def _spellings(column: Column) -> set[str]:
    return {key("".join(column.headings[start:])) for start in range(len(column.headings))} - {""}
