"""Finds a text table's separator, its header, and the rows that are data."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse, islice, takewhile

from neuromast_core.unit_names import is_unit

SPACES = " "  # any run of white space
MAX_TITLE_LINES = 200  # and as many in a footer
SAMPLE_LINES = 25  # from the end, where there are no titles

NUMBER = r"[+-]?(?:[0-9]+(?:[.,][0-9]+|\.)?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?"
MISSING = ("", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-", "inf", "-inf")
_NUMBER = re.compile(NUMBER)
_DIGIT = re.compile("[0-9]")
_SUMMARY = re.compile(
    r"""[\s,;|"']*(?:(?:grand |sub-?)?totals?|sum|mean|average|avg|median|s\.?d|sem"""
    r"""|st(?:d|andard)?\.? ?dev(?:iation)?|std)\.?(?:[\s,;|:"'(]|$)""",
    re.IGNORECASE,
)
_STATISTIC = re.compile(r"\W*(?:min|max|n|count|range|var)[a-z]*\b", re.IGNORECASE)  # or a label
_QUOTED = re.compile(r'"[^"]*"')
# Between spaces, a name ends at a space unless a unit follows, or at its unit, or at a wider gap.
_SPACED_NAMES = (r'"[^"]*"|\S+(?:\s+[\[(].*?[\])])?', r"\S.*?[\])]", r"\S+(?: \S+)*")


@dataclass(frozen=True)
class Layout:
    separator: str
    start: int
    """The index of the first line of data."""
    width: int
    headers: list[list[str]]
    """The rows just above the data that have a cell for every column, from the top."""
    skipped: list[int]
    """The indices of summary rows, and of the lines of a footer."""
    padding: list[int]
    """The indices of the rows that end the data with nothing but NaN."""


def split(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        line = line.replace("\t", " ").strip()
    return [
        cell.strip()
        for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    ]


def find_layout(lines: Sequence[str]) -> Layout | None:
    """Of lines that are not blank. None if there are no rows of numbers."""
    with_digits = filter(_DIGIT.search, reversed(lines))
    plain = (line for line in with_digits if not _SUMMARY.match(line))
    sample = list(islice(plain, SAMPLE_LINES))[::-1]
    separator = _separator(sample)
    rows = _with_numbers(sample, separator)
    if not rows:
        return None
    length = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    rows = [row for row in rows if len(row) == length]
    numeric = [i for i, cells in enumerate(zip(*rows, strict=True)) if _mostly_numbers(cells)]

    head = [split(line, separator) for line in lines[: MAX_TITLE_LINES + 1]]
    starts = (
        index
        for index, row in enumerate(head)
        if len(row) >= max(map(_filled, rows))
        and any(map(_is_number, row))
        and all(_is_value(row[i]) for i in numeric if i < len(row))
    )
    if (start := next(starts, None)) is None:
        return None
    # A first row that is faulty or empty is data, to be named or kept, and not a title.
    while start and _is_data([cell for i, cell in enumerate(head[start - 1]) if i in numeric]):
        start -= 1

    widths = range(max(map(_filled, rows)), length + 1)
    headers: list[list[str]] = []
    for line in reversed(lines[:start]):
        if not (names := _names(line, separator, widths, upper=bool(headers))):
            break
        headers.insert(0, names)
    width = max([widths[0], *map(_filled, headers[-2:])])
    headers = [[name.strip("'") for name in names[:width]] for names in headers]
    skipped = _skipped(lines, start, separator, numeric)
    backwards = filterfalse(set(skipped).__contains__, range(len(lines) - 1, start, -1))
    padding = takewhile(lambda n: all(map(_is_missing, split(lines[n], separator))), backwards)
    return Layout(separator, start, width, headers, skipped, list(padding))


def _with_numbers(lines: Sequence[str], separator: str) -> list[list[str]]:
    """The rows that have any, less those with far fewer than the rest, such as `rate,100`."""
    rows = [split(line, separator) for line in lines]
    values = [sum(map(_is_value, row)) * any(map(_is_number, row)) for row in rows]
    usual = sorted(values)[-2:][:1]
    return [row for row, count in zip(rows, values, strict=True) if 2 * count > usual[0]]


def _skipped(lines: Sequence[str], start: int, separator: str, numeric: list[int]) -> list[int]:
    end = len(lines)
    is_usual = any(map(_SUMMARY.fullmatch, split(lines[start], separator)))  # as a filter's name
    for index in reversed(range(max(start + 1, end - MAX_TITLE_LINES), end)):
        row = split(lines[index], separator)
        cells = [row[i] for i in numeric if i < len(row)]
        # A row that was cut short, or has a slip in it, is data: it must be refused, not skipped.
        labelled = numeric[:1] == [0] and not (_is_value(row[0]) or _starts_as_number(row[0]))
        prose = not any(map(_is_value, cells)) and not _starts_as_number(row[0])
        if labelled or prose or (not is_usual and any(map(_SUMMARY.fullmatch, row))):
            end = index
        elif not _STATISTIC.match(lines[index]):
            break
    summaries = [index for index in range(start, end) if _SUMMARY.match(lines[index])]
    return [*summaries, *range(end, len(lines))]


def _separator(sample: Sequence[str]) -> str:
    bare = [_QUOTED.sub("0", line).strip(" ") for line in sample]
    bare = [line for line in bare if _starts_as_number(line)][1:] or bare  # not titles or footers
    for separator in "\t;|":
        if 2 * sum(separator in line for line in bare) >= len(bare):
            return separator
    # In `1,5 2,5` the commas are decimal.
    spaced = sum(len(cells := line.split()) > 1 and all(map(_is_value, cells)) for line in bare)
    return "," if sum("," in line for line in bare) > 2 * spaced else SPACES


def _names(line: str, separator: str, widths: range, *, upper: bool) -> list[str] | None:
    """The cells of a line, if it could head columns that number one of `widths`.

    An `upper` row, above the names, may head just the first column of each group.
    """
    line = re.sub(r'^(\s*"?)[#%] *', r"\1", line)
    if separator == SPACES:
        readings = [[name.strip('"') for name in re.findall(rule, line)] for rule in _SPACED_NAMES]
    else:
        readings = [split(line, separator)]
    for names in readings:
        # The last column's heading may stand in the row above.
        length = _filled(names) + (2 < _filled(names) == widths[0] - 1 < len(names))
        fits = length in widths and 2 * sum(map(bool, names)) >= widths[0]
        groups = upper and _filled(names) <= widths[-1] and "" in names[: _filled(names)]
        if fits or groups or (len(names) >= widths[0] and all(map(is_unit, names))):
            return names + [""] * widths[-1]
    return None


def _filled(row: Sequence[str]) -> int:
    """The length of a row without its trailing empty cells."""
    return max((index + 1 for index, cell in enumerate(row) if cell), default=0)


def _mostly_numbers(cells: Sequence[str]) -> bool:
    """Of those that are not missing."""
    numbers = sum(map(_is_number, cells))
    return numbers >= max(len(cells) - sum(map(_is_value, cells)), 1)


def _is_data(cells: Sequence[str]) -> bool:
    """A row of NaN is, but a row of dashes under a header stands for its units."""
    marks = set(cells) - {"", "-"}
    return _mostly_numbers(cells) or (bool(marks) and all(map(_is_value, marks)))


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.replace("−", "-")))


def _starts_as_number(text: str) -> bool:
    return bool(_NUMBER.match(text.lstrip().replace("−", "-")))


def _is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def _is_value(cell: str) -> bool:
    return _is_number(cell) or _is_missing(cell)
