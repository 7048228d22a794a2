"""The points that a tracker's table follows, however it names their columns."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from neuromast_core.arrays import Flags, Floats
from neuromast_core.columns import IGNORE, Column, key, several
from neuromast_core.errors import InputError
from neuromast_core.tables import Table
from neuromast_core.unit_names import FRACTIONS, LONGEST_HEADING, name_and_unit

AXES = ("x", "y", "z")
CONFIDENCE = "confidence"
LEAST_CONFIDENCE = 0.6  # DeepLabCut's own cut-off
LARGEST_FRACTION = 1.5  # SLEAP's scores can be a little over 1
LOST = (0, -1, -999, -9999, 9999, -99999, 99999)  # what trackers write for x and y alike
LEAP = 5  # times a long step of the track

_FIELD = "likelihood|confidence|conf|score|probability|prob|[xyz]"
_LAST = re.compile(rf"(?P<point>.*?)[\W_]*(?P<field>{_FIELD})")
_FIRST = re.compile(rf"(?P<field>{_FIELD})(?:[\W_]+|(?=\d|pos|coord))(?P<point>.*?)\W*")
_PLACE = re.compile(r"pos(ition)?|coord(inate)?|location")
_NO_PLACE = re.compile(
    r"vel(ocity)?|acc(el(eration)?)?|speed|delta|rot(ation)?|orientation|quat(ernion)?"
    r"|angular|linear|twist|error|sd|std"
)


@dataclass(frozen=True)
class Point:
    name: str
    """Empty for plain `x` and `y`."""
    columns: dict[str, Column]
    """By axis, and perhaps `confidence`."""

    def answers_to(self, wanted: str) -> bool:
        """`cap` does for `carl:cap`, and for any column under a heading `cap`."""
        above = next(iter(self.columns.values())).headings[:-1]
        return _words(wanted) <= _words("/".join([self.name, *above]))


def points_in(table: Table) -> list[Point]:
    """From `x`, `cap.x`, `pt1_cam1_X`, `x1` and `x_{1}`, and from headings above a repeated `x`.

    If the user chose an axis with `--column`, there is only that point.
    """
    parsed = [
        (column, *meaning)
        for column in table.columns
        if column.name and (meaning := _parsed(column))
    ]
    repeats = Counter((point, field) for _, point, field in parsed)
    repeated = {point for (point, _), count in repeats.items() if count > 1}
    levels = _naming_rows([(field, c) for c, point, field in parsed if point in repeated])
    groups: dict[str, list[tuple[str, Column]]] = {}
    for column, point, field in parsed:
        parts = [column.headings[n] for n in levels if point in repeated]
        groups.setdefault("/".join(filter(None, [*parts, point])), []).append((field, column))

    chosen = [(f, c) for c in table.columns if c.chosen and (f := _chosen_field(c))]
    places = {name: own for name, own in groups.items() if any(f in AXES for f, _ in own)}
    if any(field in AXES for field, _ in chosen):
        homes = [own for own in groups.values() if any(c.chosen and f in AXES for f, c in own)]
        places = {"": next(iter(homes), groups.get("", []))}
    # One that belongs to no point, such as `detection confidence`, is everyone's.
    lone = (own[0] for own in groups.values() if len(own) == 1)
    shared = [pair for pair in lone if CONFIDENCE in pair[1].name and not pair[1].chosen]
    points = []
    for name, own in places.items():
        columns = dict(shared if len(shared) == 1 else ())
        for field in {field for field, _ in own} - dict(chosen).keys():
            found = [c for f, c in own if f == field and not c.chosen]
            if len(found) > 1:
                raise InputError(f"{table.path} {several(found, field)}")
            if found:
                columns[field] = found[0]
        points.append(Point(name, columns | dict(chosen)))
    return points


def confident(table: Table, point: Point, least: float) -> Flags:
    """By row. A confidence may be a fraction or a percentage; an empty column says nothing."""
    column = point.columns.get(CONFIDENCE)
    if column is None or np.isnan(values := table.numbers(column)).all():
        return np.ones(len(table), bool)
    usual = "%" if np.nanmax(values) > LARGEST_FRACTION else ""
    values *= table.factor(column, FRACTIONS, usual)
    if np.nanmax(values) > LARGEST_FRACTION:
        raise InputError(
            f"{table.path}: '{column.header}' is neither a fraction nor a percentage; "
            f"to do without it, give --column '{IGNORE}={column.index + 1}'"
        )
    return values >= least - 1e-9


def seen(places: Floats) -> Flags:
    """Of [rows, axes]: False where a value is missing, or all are a tracker's code for that.

    Zeros at the start are a position if the track leads on from them.
    """
    coded = np.isin(places[:, 0], LOST) & (places == places[:, :1]).all(axis=1)
    found: Flags = np.isfinite(places).all(axis=1) & ~coded
    if found.any():
        track, first = places[found], found.argmax()
        steps = np.linalg.norm(np.diff(track, axis=0), axis=1)
        if not len(steps) or np.linalg.norm(track[0]) <= LEAP * np.quantile(steps, 0.9):
            found[:first] = (places[:first] == 0).all(axis=1)
    return found


def _parsed(column: Column) -> tuple[str, str] | None:
    """The point and the field. A column that was chosen as plain `x` stays with its point."""
    own = column.chosen and _chosen_field(column)
    name = (name_and_unit(column.header)[0] if own else column.name)[:LONGEST_HEADING]
    if not (match := _FIRST.fullmatch(name) or _LAST.fullmatch(name)):
        return None
    point = "" if _PLACE.fullmatch(match["point"]) else match["point"]
    words = re.split(r"[\W_]+", " ".join([point, *column.headings[-2:-1]]).lower())
    if "/" in column.unit or any(_NO_PLACE.fullmatch(word) for word in words):
        return None
    return point, match["field"] if match["field"] in AXES else CONFIDENCE


def _naming_rows(fields: list[tuple[str, Column]]) -> list[int]:
    """The header rows that tell points apart. Unlike a title, each is alike over x and y."""
    above = zip(*(column.headings[:-1] for _, column in fields), strict=True)
    pairs = [n for n, (one, other) in enumerate(pairwise(fields)) if one[0] + other[0] == "xy"]
    return [
        level
        for level, row in enumerate(above)
        if len(set(row)) > 1 and all(row[n] == row[n + 1] for n in pairs)
    ]


def _chosen_field(column: Column) -> str | None:
    if re.fullmatch(_FIELD, column.name):
        return column.name if column.name in AXES else CONFIDENCE
    return None


def _words(name: str) -> set[str]:
    return {key(word) for word in re.split("[/:]", name)} - {""}
