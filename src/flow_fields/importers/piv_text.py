"""Tables with a vector a row, as PIV programs, Tecplot and ParaView export them."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace

import numpy as np

from flow_fields.importers.frames import COMPONENTS, Frame, on_grid, shared_unit
from flow_fields.importers.piv_titles import Title, read_title
from flow_fields.importers.pivlab import MEASURED
from neuromast_core.arrays import Flags, Floats
from neuromast_core.errors import InputError
from neuromast_core.tables import Column, Table
from neuromast_core.unit_names import METRES, PIXELS, SECONDS, name_and_unit

PLACES = {axis: (axis, f"points {index}") for index, axis in enumerate("xyz")}
SPEEDS = {f"{length}/{time}" for length in METRES for time in SECONDS}
# Columns of codes, beyond those that any table may have: who writes it, and which are sound.
CODES: dict[str, tuple[str, Callable[[Floats], Flags]]] = {
    "flags": ("OpenPIV", lambda code: code == 0),
    "chc": ("Insight", lambda code: code > 0),
    "vector type": ("PIVlab", lambda code: np.isin(code, MEASURED)),
    "typevector": ("PIVlab", lambda code: np.isin(code, MEASURED)),
    "vtkvalidpointmask": ("ParaView", lambda code: code > 0),
    "status": ("DynamicStudio", lambda code: code == 0),
}
COMMON_WORDS = ("status",)  # which are known only under their own program's title


def read_piv_table(
    table: Table, headings: Sequence[str] = (), choices: Sequence[str] = (), axes: str = "xy"
) -> Frame:
    """`headings` name all the columns and `choices` some. The vectors lie over `axes`."""
    title = read_title(table.titles, len(table.columns))
    table = _named(table, headings or title.headings).choosing(choices)
    if not all(column.name or column.headings for column in table.columns):
        raise _unnamed(table, "no header names")
    lengths = METRES if any(column.unit in METRES for column in table.columns) else PIXELS
    places = _places(table, axes, lengths)
    components = [table.column(*COMPONENTS[axis], prefer=SPEEDS) for axis in axes]
    (up,) = set(PLACES) - set(axes)
    components += filter(None, [table.find(*COMPONENTS[up], prefer=SPEEDS)])
    x, y = map(table.numbers, places)
    velocity = np.array([table.numbers(column) for column in components])

    placed = np.isfinite(x) & np.isfinite(y)
    if title.vectors not in (None, len(table), placed.sum()):
        raise InputError(
            f"it has {len(table)} vectors where its title says {title.vectors}; export it again"
        )
    if (unplaced := ~placed & np.isfinite(velocity).any(axis=0)).any():
        raise InputError(f"line {table.lines[unplaced.argmax()]} has a vector without a position")
    program, sound = _sound(table, title)
    zero = ~velocity.any(axis=0)
    if program == "DaVis" and not table.find("valid", "is valid"):  # it writes those as zeros
        sound &= ~zero
    velocity[:, ~sound] = np.nan

    length_unit = _unit(table, title, places, (*METRES, *PIXELS))
    speed_unit = _unit(table, title, components, SPEEDS)
    notes = ["vectors that are exactly zero but not flagged were kept"] if any(zero & sound) else []
    return Frame(
        program or "table",
        *on_grid(x[placed], y[placed], velocity[:, placed]),
        length_unit,
        speed_unit,
        pair_dt=title.pair_dt,
        notes=notes,
        axes=axes,
        mirrored=program == "PIVlab" and not title.x_reversed,
        usage=table.usage(masked=int(np.isnan(velocity).any(axis=0).sum())),
    )


def _places(table: Table, axes: str, lengths: Container[str]) -> list[Column]:
    columns = {axis: table.find(*names, prefer=lengths) for axis, names in PLACES.items()}
    if columns["z"]:
        varying = "".join(a for a, c in columns.items() if c and table.cells[c.index].nunique() > 1)
        if len(varying) == 2 and set(varying) != set(axes):
            raise InputError(
                f"its vectors lie over {' and '.join(varying)}; say which of those are the "
                f"field's x and y, as in --axes {','.join(varying)}"
            )
    return [columns[axis] or table.column(axis) for axis in axes]


def _sound(table: Table, title: Title) -> tuple[str, Flags]:
    """The program that the title or the codes show, and which rows no column marks as bad."""
    program, sound = title.program, table.sound()
    for name, (writer, accepts) in CODES.items():
        if (name not in COMMON_WORDS or writer == title.program) and (column := table.find(name)):
            program = program or writer
            sound &= accepts(table.numbers(column))
    return program, sound


def _unit(table: Table, title: Title, columns: Sequence[Column], known: Container[str]) -> str:
    units = {c: c.unit or title.unit_of(c.name) or table.unit(c, known) for c in columns}
    for column, unit in units.items():
        table.note(column, unit)
    return shared_unit({column.name: unit for column, unit in units.items()})


def _named(table: Table, headings: Sequence[str]) -> Table:
    if not headings:
        return table
    if len(headings) != len(table.columns):
        raise _unnamed(table, f"the {len(headings)} names {', '.join(headings)} do not fit")
    columns = (Column(i, *name_and_unit(name), (name,)) for i, name in enumerate(headings))
    return replace(table, columns=tuple(columns))


def _unnamed(table: Table, fault: str) -> InputError:
    """Programs disagree on whether 1 in a fifth column means sound or flagged."""
    if (count := len(table.columns)) < 4:
        return InputError(f"it has {count} columns; export it with x, y, u and v")
    example = ["x", "y", "u", "v", "mask", *["ignore"] * count][:count]
    marks = "; a column of marks is `mask` if 0 means good, and `valid` if 0 means bad"
    return InputError(
        f"line {table.lines[0]}: {fault} these {count} columns; "
        f"name each, as in --columns {','.join(example)}{marks * (count > 4)}"
    )
