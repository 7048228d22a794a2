"""Tables with a vector a row, as OpenPIV, DaVis, Insight and PIVlab export them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from flow_fields.importers.frames import Frame, on_grid, shared_unit
from flow_fields.importers.pivlab import MEASURED
from neuromast_core.arrays import Flags
from neuromast_core.errors import InputError
from neuromast_core.tables import Column, Table
from neuromast_core.unit_names import name_and_unit

U, V, W = (
    (name, f"v{axis}", f"u{axis}", f"velocity {name}", f"{name} velocity", f"velocity {axis}")
    for name, axis in ("ux", "vy", "wz")
)
DAVIS_8_COLUMNS = {4: "x y u v", 5: "x y u v w", 6: "x y z u v w"}
# By the name of a column of flags: who writes it, and which of its values mark a sound vector.
FLAGS: dict[str, tuple[str, Any]] = {
    "flags": ("OpenPIV", lambda flag: flag == 0),
    "flag": ("OpenPIV", lambda flag: flag == 0),
    "mask": ("OpenPIV", lambda flag: flag == 0),
    "chc": ("Insight", lambda flag: flag > 0),
    "is valid": ("DaVis", lambda flag: flag > 0),
    "valid": ("table", lambda flag: flag > 0),
    "vector type": ("PIVlab", lambda flag: np.isin(flag, MEASURED)),
}


@dataclass(frozen=True)
class _Title:
    """What DaVis and Insight say on a line of their own, in place of a header."""

    program: str = ""
    headings: Sequence[str] = ()
    vectors: int | None = None
    pair_dt: float | None = None


def read_piv_table(table: Table, headings: Sequence[str] = ()) -> Frame:
    """`headings` name the columns, in place of whatever the file calls them."""
    title = _title(table)
    table = _named(table, headings or title.headings)
    if title.vectors not in (None, len(table)):
        raise InputError(
            f"it has {len(table)} vectors where its title says {title.vectors}; export it again"
        )
    places = [table.column("x"), table.column("y")]
    components = [table.column(*U), table.column(*V), *filter(None, [table.find(*W)])]
    x, y = (table.numbers(column, required=True) for column in places)
    velocity = np.array([table.numbers(column) for column in components])

    flags = {name: column for name in FLAGS if (column := table.find(name))}
    sound: Flags = np.ones(len(table), bool)
    for name, column in flags.items():
        sound &= FLAGS[name][1](table.numbers(column))
    zero = ~velocity.any(axis=0)
    if title.program == "DaVis" and not flags:  # it writes a disabled vector as zeros
        sound &= ~zero
    velocity[:, ~sound] = np.nan

    return Frame(
        title.program or next((FLAGS[name][0] for name in flags), "table"),
        *on_grid(x, y, velocity),
        length_unit=shared_unit({column.name: column.unit for column in places}),
        speed_unit=shared_unit({column.name: column.unit for column in components}),
        pair_dt=title.pair_dt,
        note="vectors that are exactly zero but not flagged were kept" if any(zero & sound) else "",
    )


def _title(table: Table) -> _Title:
    text = " ".join(table.titles).lower().replace('""', '"')
    if davis := re.search(r"#davis.*?vector\D+\d+\W+(\d+)\W+(\d+)(.*)", text):
        vectors, rest = int(davis[1]) * int(davis[2]), davis[3]
        if units := re.search(r"position\W+(\w+).*(?:velocity|displacement)\W+([\w/]+)", rest):
            names = DAVIS_8_COLUMNS.get(len(table.columns), DAVIS_8_COLUMNS[4]).split()
            headings = [f"{name} [{units[1 if name in 'xyz' else 2]}]" for name in names]
        else:
            headings = _quoted(rest)
        return _Title("DaVis", headings, vectors)
    if tecplot := re.search(r"variables\s*=(.*?)(?:datasetauxdata|zone|$)", text):
        size = re.search(r"\bi\s*=\s*(\d+)\W+j\s*=\s*(\d+)", text)
        pulse = re.search(r"microsecondsperdeltat\W+(\d+(?:\.\d+)?)", text)
        return _Title(
            headings=_quoted(tecplot[1]),
            vectors=int(size[1]) * int(size[2]) if size else None,
            pair_dt=float(pulse[1]) * 1e-6 if pulse else None,
        )
    return _Title()


def _quoted(text: str) -> list[str]:
    return [name.strip() for name in re.split(r'[",;\t|]', text) if name.strip()]


def _named(table: Table, headings: Sequence[str]) -> Table:
    count = len(table.columns)
    if not headings and any(column.name for column in table.columns):
        return table
    if not headings:
        # Programs disagree on whether 1 in a fifth column means sound or flagged.
        raise InputError(
            f"line {table.lines[0]}: no header names these {count} columns; "
            "name them, as in --columns x,y,u,v,mask"
        )
    if len(headings) != count:
        raise InputError(
            f"line {table.lines[0]} has {count} values for the {len(headings)} names "
            f"{', '.join(headings)}; name each column with --columns"
        )
    columns = (Column(i, *name_and_unit(name), (name,)) for i, name in enumerate(headings))
    return replace(table, columns=tuple(columns))
