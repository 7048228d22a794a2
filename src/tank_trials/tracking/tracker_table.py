"""One animal's or robot's positions out of a video tracker's table."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neuromast_core.arrays import Flags, Floats
from neuromast_core.errors import InputError, unknown
from neuromast_core.tables import Column, Table, read_table
from neuromast_core.unit_names import METRES, SECONDS
from tank_trials.graph.scenario import MAX_DURATION

TIME_NAMES = ("time", "t", "timestamp", "seconds")
FRAME_NAMES = ("frame", "frames", "frame number", "frame index", "slice", "coords")
CONFIDENCE_NAMES = ("likelihood", "confidence", "score")
TRACK_NAMES = ("trajectory", "track", "track id", "particle", "id")


@dataclass(frozen=True)
class Sightings:
    path: Path
    time: Floats
    """s on the video's clock, rising."""
    points: Floats
    """[n, 2], in the table's own unit."""
    metres_per_unit: float | None
    """If the header names a length."""
    masked: int
    """Rows left out as unsure or empty."""


def read_sightings(
    path: Path, *, point: str | None, fps: float | None, least_confidence: float
) -> Sightings:
    """`point` chooses a body part of DeepLabCut's, or one of a table's numbered tracks."""
    table = read_table(path)
    rows = np.ones(len(table), bool)
    if table.find("coords") or sum(column.name == "x" for column in table.columns) > 1:
        x, y, confidence = _body_part(table, point)
    else:
        x, y = (table.column(axis, f"position {axis}", f"pos {axis}") for axis in "xy")
        confidence = table.find(*CONFIDENCE_NAMES)
        rows = _one_track(table, point)
    if x.unit != y.unit:
        raise InputError(f"{path}: x is in '{x.unit}' and y in '{y.unit}'; give both one unit")

    time, points = _times(table, fps), np.column_stack([table.numbers(x), table.numbers(y)])
    sure = rows & np.isfinite(points).all(axis=1)
    if confidence:
        sure &= table.numbers(confidence) >= least_confidence
    if sure.sum() < 2:
        raise InputError(f"{path} has no track: under two of its rows hold a sure position")
    order = np.flatnonzero(sure)[np.argsort(time[sure], kind="stable")]
    if len(repeats := np.flatnonzero(np.diff(time[order]) == 0)):
        first, second = table.lines[order[repeats[0] : repeats[0] + 2]]
        raise InputError(f"{path}, lines {first} and {second}: two positions at one time; keep one")
    if (span := np.ptp(time[order])) > MAX_DURATION:
        raise InputError(
            f"{path} spans {span:.3g} s, and no trial is over {MAX_DURATION:,.0f} s; check --fps, "
            "or head the times with their unit, as in 'time (ms)'"
        )
    masked = int(rows.sum() - sure.sum())
    return Sightings(path, time[order], points[order], METRES.get(x.unit), masked)


def _times(table: Table, fps: float | None) -> Floats:
    time, frame = table.find(*TIME_NAMES), table.find(*FRAME_NAMES)
    if frame and fps:
        return table.numbers(frame, required=True) / fps
    if frame and not time:
        raise InputError(f"{table.path} counts frames; give the video's rate with --fps")
    time = table.column(*TIME_NAMES)
    if fps:
        raise InputError(f"{table.path} has times and no frame column; leave out --fps")
    return table.numbers(time, required=True) * table.factor(time, SECONDS, "s")


def _body_part(table: Table, point: str | None) -> tuple[Column, Column, Column | None]:
    """Its headings are the scorer, the individual if there are several, the part and the axis."""
    parts: dict[str, dict[str, Column]] = {}
    for column in table.columns:
        if column.name in ("x", "y", "likelihood"):
            part = parts.setdefault("/".join(column.headings[1:-1]), {})
            if part.setdefault(column.name, column) is not column:
                raise InputError(f"{table.path} has two columns named '{column.name}'; keep one")
    columns = parts[_chosen(table, point, list(parts))] if parts else {}
    if not {"x", "y"} <= columns.keys():
        raise InputError(f"{table.path}: the point lacks an x or a y column")
    return columns["x"], columns["y"], columns.get("likelihood")


def _one_track(table: Table, point: str | None) -> Flags:
    column = table.find(*TRACK_NAMES)
    if column is None and point is not None:
        raise InputError(f"{table.path} holds one track; leave out --point")
    tracks = table.text(column) if column else None
    # An `id` that never repeats numbers the rows.
    if tracks is None or (point is None and tracks.is_unique):
        return np.ones(len(table), bool)
    return (tracks == _chosen(table, point, tracks.unique().tolist())).to_numpy()


def _chosen(table: Table, point: str | None, names: list[str]) -> str:
    if point is None and len(names) > 1:
        listed = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
        raise InputError(f"{table.path} follows {len(names)} points; choose by --point: {listed}")
    for name in sorted(names, key=lambda name: name != point):
        if point is None or name.lower() == point.lower():
            return name
    raise InputError(f"{table.path}: {unknown('point', point, names)}")
