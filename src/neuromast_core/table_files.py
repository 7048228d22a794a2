"""A table's lines, from a text file or a workbook."""

import csv
import re
import warnings
from array import array
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from neuromast_core.arrays import Ints
from neuromast_core.errors import InputError, unknown
from neuromast_core.table_layout import MAX_TITLE_LINES
from neuromast_core.texts import decoded

MAX_BYTES = 500_000_000
MAX_WORKBOOK_BYTES = 100_000_000  # unpacked
MAX_CELLS = 50_000_000
MAX_LINES = 5_000_000
MAX_LINE_LENGTH = 200_000
_BLANK = re.compile(r'[\s,;|"\x1a]*')
_WORKBOOK = re.compile(r"(.*\.xls[xm])(?::(.+))?", re.IGNORECASE)


def too_large(path: Path, limit: str) -> InputError:
    return InputError(f"{path} is too large for a table, with over {limit}; split it")


def read_lines(path: Path) -> tuple[Ints, list[str], Ints]:
    """Those that are not blank, after their numbers; and the numbers of rows of empty cells.

    `book.xlsx:NAME` is one sheet of a workbook.
    """
    book = _WORKBOOK.fullmatch(str(path))
    numbers, lines, empty = array("q"), [], array("q")
    for number, line in enumerate(_sheet(Path(book[1]), book[2]) if book else _text(path), 1):
        if "\0" in line:
            raise _not_text(path)
        if number > MAX_LINES or len(line) >= MAX_LINE_LENGTH:
            raise too_large(path, f"{MAX_LINES:,} lines, or {MAX_LINE_LENGTH:,} characters in one")
        if not _BLANK.fullmatch(line):
            numbers.append(number)
            lines.append(line.removesuffix("\n").removeprefix("\ufeff"))
        elif line.strip(" \n\x1a"):
            empty.append(number)
    return np.asarray(numbers), lines, np.asarray(empty)


def _not_text(path: Path) -> InputError:
    return InputError(f"{path} is not a text table; save it as CSV in UTF-8, or as .xlsx")


def _text(path: Path) -> Iterator[str]:
    if path.stat().st_size > MAX_BYTES:
        raise too_large(path, f"{MAX_BYTES:,} bytes")
    if (text := decoded(path.read_bytes())) is None:
        raise _not_text(path)
    with path.open(encoding=text.encoding, errors="replace") as file:
        del text  # it holds the whole file
        yield from iter(partial(file.readline, MAX_LINE_LENGTH), "")


def _sheet(path: Path, name: str | None) -> Iterator[str]:
    """Its rows, separated by tabs. Formulas give the values that were saved with them."""
    from openpyxl import load_workbook

    try:
        with ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise too_large(path, f"{MAX_WORKBOOK_BYTES:,} bytes unpacked")
        with (
            warnings.catch_warnings(action="ignore"),  # of styles and charts that it leaves out
            closing(load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            size = 0
            for row in _rows(_chosen_sheet(path, book.worksheets, name)):
                if (size := size + len(row)) > MAX_CELLS:
                    raise too_large(path, f"{MAX_CELLS:,} cells")
                cells = (" ".join(str("" if cell is None else cell).split()) for cell in row)
                csv.writer(line := StringIO(), "excel-tab", lineterminator="").writerow(cells)
                yield line.getvalue() or "\t"
    except (InputError, OSError):
        raise
    except Exception as error:  # zip, XML and openpyxl each have several of their own
        raise InputError(f"{path} is not a sound workbook ({error}); save it again") from None


def _rows(sheet: Any) -> Iterator[tuple[object, ...]]:
    """Each as long as the longest so far, since a file's own word on its size is often wrong."""
    sheet.reset_dimensions()
    width = 0
    for row in sheet.iter_rows(values_only=True):
        filled = max((n for n, cell in enumerate(row, 1) if cell is not None), default=0)
        width = max(width, filled)
        yield (*row[:filled], *[None] * (width - filled)) if filled else ()


def _chosen_sheet(path: Path, sheets: list[Any], name: str | None) -> Any:
    by_name = {sheet.title: sheet for sheet in sheets}
    if name is not None:
        if name not in by_name:
            raise InputError(f"{path}: {unknown('sheet', name, by_name)}")
        return by_name[name]
    with_numbers = [
        sheet.title
        for sheet in sheets
        if any(
            isinstance(cell, int | float)
            for row in islice(_rows(sheet), MAX_TITLE_LINES + 1)
            for cell in row
        )
    ]
    if len(with_numbers) > 1:
        raise InputError(
            f"{path} has numbers on the sheets {', '.join(with_numbers)}; "
            f"choose one, as in '{path}:{with_numbers[0]}'"
        )
    return by_name[with_numbers[0]] if with_numbers else sheets[0]
