"""One animal's or robot's positions out of a video tracker's table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neuromast_core.arrays import Flags, Floats, Ints
from neuromast_core.columns import IGNORE, listing
from neuromast_core.errors import InputError, unknown
from neuromast_core.points import AXES, LEAST_CONFIDENCE, Point, confident, points_in, seen
from neuromast_core.tables import FRAME_NAMES, TIME_NAMES, Table, Usage, read_table
from neuromast_core.unit_names import METRES, PIXELS, RADIANS, same_unit
from tank_trials.graph.scenario import MAX_DURATION
from tank_trials.tracking.axes import FEWEST_PIXELS, Axes, chosen_axes
from tank_trials.tracking.view import View

TRACK_NAMES = ("trajectory", "track", "track id", "particle", "individual", "identity", "id")
ANGLE_NAMES = ("θ", "theta", "angle", "tilt", "rotation")  # which may be a pitch, of either sign
STEEPEST = 1.4  # rad; SEAMOUR's steepest stroke ends at 0.9


@dataclass(frozen=True)
class Sightings:
    path: Path
    time: Floats
    """s on the video's clock, rising."""
    lines: Ints
    """Of the file."""
    points: Floats
    """[n, 2], along `axes`: in m, or without a view, as the table has them."""
    axes: Axes
    pitch: Floats | None
    """rad, nose down, of a side view that has it; NaN where it was not seen."""
    usage: Usage

    @property
    def masked(self) -> int:
        """Rows left out as unsure or empty."""
        return self.usage.masked


def read_sightings(
    path: Path,
    view: View | None = None,
    *,
    point: str | None = None,
    fps: float | None = None,
    least_confidence: float = LEAST_CONFIDENCE,
    choices: Sequence[str] = (),
    axes: str | None = None,
    side: bool = False,
) -> Sightings:
    """`point` chooses a body part, one of a table's tracks, or both, as `track/part`.

    All that the table leaves unsaid is asked for at once.
    """
    table = read_table(path, choices)
    questions: list[str] = []
    rows, part = _one_track(table, point, questions)
    followed = _one_point(table, part, questions)
    columns = {axis: followed.columns[axis] for axis in AXES if axis in followed.columns}
    places = {axis: table.numbers(column) for axis, column in columns.items()}
    places = {axis: values for axis, values in places.items() if np.isfinite(values[rows]).any()}
    sure = rows & confident(table, followed, least_confidence) & table.sound()
    sure[rows] &= len(places) > 1 and seen(np.column_stack([*places.values()])[rows])
    if sure.sum() < 2:
        ask(path, questions)
        raise InputError(
            f"{path} has no track: under two of its rows hold a position that is not marked as "
            f"lost, with a confidence of {least_confidence:g} or more"
        )

    units = {axis: table.unit(columns[axis], (*METRES, *PIXELS)) for axis in places}
    found = {axis: values[sure] for axis, values in places.items()}
    chosen = chosen_axes(path, axes, found, next(iter(units.values())), side=side)
    unit, other = (units[axis] for axis in chosen.names)
    if side and view and not view.scale and np.ptp(found[chosen.names[0]]) < FEWEST_PIXELS:
        unit, other = unit or "m", other or "m"  # SI, as `gait simulate` writes it
    if not same_unit(unit, other):
        first, second = (columns[axis].header for axis in chosen.names)
        raise InputError(f"{path}: '{first}' and '{second}' differ in unit; give both one unit")
    for axis, column in columns.items():
        table.note(column, f"{view.scale:g} m" if view and view.scale else unit, axis)
    questions += view.questions(chosen, METRES.get(unit)) if view else []
    time = _times(table, followed, fps, sure, questions)
    pitch = _pitch(table, sure, questions) if chosen.side else None
    ask(path, questions)

    order = _in_order(table, time, sure)
    points = np.column_stack([places[axis][order] for axis in chosen.names])
    points = view.in_metres(points, chosen, METRES.get(unit)) if view else points
    pitch = None if pitch is None else pitch[order]
    usage = table.usage(int(rows.sum() - sure.sum()))
    return Sightings(path, time[order], table.lines[order], points, chosen, pitch, usage)


def ask(path: Path, questions: list[str]) -> None:
    if questions:
        raise InputError(
            f"{path}:" + (" " if len(questions) == 1 else "\n- ") + "\n- ".join(questions)
        )


def _in_order(table: Table, time: Floats, sure: Flags) -> Ints:
    path = table.path
    order = np.flatnonzero(sure)[np.argsort(time[sure], kind="stable")]
    if len(repeats := np.flatnonzero(np.diff(time[order]) == 0)):
        one, another = table.lines[order[repeats[0] : repeats[0] + 2]]
        raise InputError(
            f"{path}, lines {one} and {another}: two positions at one time; keep one, or name the "
            "column that tells tracks apart, with --column track=HEADER"
        )
    if (span := np.ptp(time[order])) > MAX_DURATION:
        raise InputError(
            f"{path} spans {span:.3g} s, and no trial is over {MAX_DURATION:,.0f} s; check --fps, "
            "or head the times with their unit, as in 'time (ms)'"
        )
    return order


def _times(
    table: Table, point: Point, fps: float | None, needed: Flags, questions: list[str]
) -> Floats:
    own = (f"{name} {point.name}" for name in ("t", "time"))  # as in `t_{1}`
    time, frame = table.find(*own, *TIME_NAMES), table.find(*FRAME_NAMES)
    if frame and fps:
        table.note(frame, "", "frame")
        return table.numbers(frame, required=needed) / fps
    if time and fps:
        questions.append("it has times and no frame column, so leave out --fps")
    if time:
        return table.seconds(time, required=needed)
    if fps:
        return table.counted_rows() / fps
    questions.append(
        "it counts frames, so give the video's rate with --fps"
        if frame
        else "give --fps if each row is a frame, or name its times by --column 'time (s)=HEADER'"
    )
    return np.empty(0)


def _pitch(table: Table, sure: Flags, questions: list[str]) -> Floats | None:
    if (column := table.find("pitch", "nose up")) is None:
        if angle := table.find(*ANGLE_NAMES):
            questions.append(
                f"say what '{angle.header}' is, as in --column 'nose up ({angle.unit or 'deg'})="
                f"{angle.header}', or --column '{IGNORE}={angle.header}'"
            )
        return None
    angles = table.numbers(column) * table.factor(column, RADIANS, "rad")
    if not (known := np.isfinite(angles) & sure).any():
        return None
    if RADIANS.get(table.unit(column, RADIANS), 1) != 1:
        angles = (angles + np.pi) % (2 * np.pi) - np.pi  # a tracker may write 359° for −1°
    elif np.quantile(np.abs(angles[known]), 0.95) > STEEPEST:
        raise InputError(
            f"{table.path}: {column.name} looks like degrees; head it '{column.name} (deg)'"
        )
    if abs(level := angles[known][0]) > STEEPEST:
        raise InputError(
            f"{table.path}: {column.name} begins at {np.degrees(level):.0f}°; measure it from "
            f"level, or do without it by --column '{IGNORE}={column.header}'"
        )
    return angles * (-1 if "nose" in column.name else 1)


def _one_track(table: Table, wanted: str | None, questions: list[str]) -> tuple[Flags, str | None]:
    """The rows of the track that is `wanted`, and what is left of that to choose a point by."""
    every = np.ones(len(table), bool)
    if (column := table.find(*TRACK_NAMES)) is None:
        return every, wanted
    tracks = table.text(column)
    names = tracks.unique().tolist()
    for name in sorted(names, key=lambda name: name != wanted) if wanted else ():
        if wanted and f"{wanted.lower()}/".startswith(f"{name.lower()}/"):
            return (tracks == name).to_numpy(), wanted[len(name) + 1 :] or None
    # An `id` that never repeats numbers the rows.
    if len(names) in (1, len(table)):
        return every, wanted
    part = ", or as TRACK/PART" * (len(points_in(table)) > 1)
    questions.append(f"it follows {len(names)} tracks; choose by --point: {listing(names)}{part}")
    return (tracks == names[0]).to_numpy(), None


def _one_point(table: Table, wanted: str | None, questions: list[str]) -> Point:
    points = [p for p in points_in(table) if len(p.columns.keys() & set(AXES)) > 1]
    if not points:
        raise InputError(
            f"{table.path} has no pair of columns that are known by their names as a position; "
            f"give --column x=HEADER --column y=HEADER, among "
            f"{listing([column.header for column in table.columns])}"
        )
    found = [point for point in points if point.name == (wanted or "")]
    found = found or [point for point in points if point.answers_to(wanted or "")]
    names = [point.name for point in found or points]
    if len(found) > 1:
        questions.append(f"it follows {len(names)} points; choose by --point: {listing(names)}")
    if not found and names == [""]:
        raise InputError(f"{table.path} has no point '{wanted}'; leave it out of --point")
    if not found:
        raise InputError(f"{table.path}: {unknown('point', wanted, names)}")
    return found[0]
