"""Rows of results as a CSV file, in which users' text stays text."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

from neuromast_core.files import written_whole
from neuromast_core.spreadsheets import as_text
from tank_trials.analysis.differences import as_typed


def write_rows(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """A column for each key of any row. None is an empty cell, and a list is JSON."""
    keys = list(dict.fromkeys(key for row in rows for key in row))
    with written_whole(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        for cells in (keys, *(map(row.get, keys) for row in rows)):
            table.writerow("" if cell is None else as_text(as_typed(cell)) for cell in cells)
