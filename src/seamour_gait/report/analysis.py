"""SEAMOUR's part of a run's report: the paper's tables and plots."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.parameters import settings_in
from seamour_gait.method.attitude import euler_angles
from seamour_gait.method.cycles import (
    CYCLE_HEADER,
    along_heading,
    along_path,
    course_metrics,
    cycle_metrics,
    cycle_row,
    known,
    motion_text,
    per_cycle,
)
from seamour_gait.method.pool import MEASURED
from seamour_gait.method.slew import Mode
from seamour_gait.report import figures
from seamour_gait.settings import PlayerSettings
from tank_trials.analysis.findings import TRUTH, Analysis, Findings, Recording, Series, Table
from tank_trials.graph.plan import CONTACT

FASTEST = 5.0  # m/s; beyond this, a track has lost it, or a run without contacts has redocked it
POOL_HEADER = ("pool: forward", "pool: up", "pool: nose up")
NOSE_UP = np.array([1, 1, -180 / np.pi])  # from the distance ahead, z and pitch in rad
MOST_ROWS = 200
OVERHANG = 0.1  # s by which a cycle may reach beyond the recorded path


def examine(recording: Recording) -> Findings:
    series = recording.series
    if "servos/state" not in series:
        return Findings("too little was recorded to score")
    servos, spans = series["servos/state"], _whole_cycles(series)
    stroke = settings_in(recording.robot.nodes, "player", PlayerSettings).stroke
    if "gait/request" in series or "player" in recording.robot.replace or recording.diverged:
        stroke = "as played"
    fault = bool((servos.values[:, 0] == Mode.FAULT).any())
    metrics: dict[str, Any] = {"stroke": stroke, "cycles": len(spans), "servo_fault": fault}
    headline = f"stroke {stroke}, {len(spans)} whole cycles" + fault * ", stopped by an I²C error"
    if not servos.values[:, 0].any():
        headline = "it was never armed, and nothing moved"
    caption = "The angles that the driver commanded, for up to a minute. The servos measure none."
    first = int(np.argmax(servos.values[:, 0] > 0))
    commands = servos.time[first:] - recording.origin, servos.values[first:, 1:]
    pictures: dict[str, Callable[[], Any]] = {caption: partial(figures.command_figure, *commands)}

    path = _path(recording, spans) if TRUTH in series and len(spans) else None
    if path is None:
        why = "no whole cycle was tracked" + (CONTACT.name in series) * " before it met anything"
        return Findings(headline, metrics, {"Motion": why}, pictures)
    scored = spans[spans[:, 1] <= path.time[-1] + OVERHANG]
    place, yaw = path.values[:, :2], path.values[:, 4]
    if filmed := bool(np.isnan(yaw).all()):
        yaw = _courses(path, scored)
    side = np.column_stack([along_heading(place, yaw), path.values[:, 2:4]])
    ends = _at(scored, path.time, side)
    periods = np.diff(scored)[:, 0]
    cycles = np.array([per_cycle(*each)[0] for each in zip(ends, periods, strict=True)])
    from_start = NOSE_UP * (side - [*ends[0, 0, :2], 0])
    _, up, nose_up = NOSE_UP * (ends[-1, 1] - [*ends[0, 0, :2], 0])
    moments = np.unique(path.time.clip(scored[0, 0], scored[-1, 1]))
    above, heading = _at(moments, path.time, place), np.interp(moments, path.time, yaw)
    metrics |= course_metrics(above, heading) | ({"turned_deg": None} if filmed else {})
    metrics |= {
        "up_m": known(up),
        "nose_up_deg": known(nose_up),
        "per_cycle": cycle_metrics(cycles),
    }
    motion = motion_text(metrics)
    if len(scored) < len(spans):
        ending = "its first contact" if _exact(recording) else "it reached a boundary or was lost"
        motion += f", in the first {len(scored)}, before {ending}"

    pool = MEASURED.get(stroke.lower(), ())
    moved = np.cumsum([(0, 0, 0), *pool], axis=0) * [periods[0], periods[0], 1] if pool else None
    marks = np.unique(scored) - recording.origin
    swim = partial(figures.swim_figure, path.time - recording.origin, from_start, marks, moved)
    top = partial(
        figures.top_figure, moments - recording.origin, above, None if filmed else heading, marks
    )
    pictures = {
        "The swim, with a mark at each cycle. Forward is the way that it faced at the time.": swim,
        "The swim from above, in the tank.": top,
    } | pictures
    facts = {"Motion": motion + (", by video" if recording.track_origin else ", simulated")}
    travelled = np.diff(np.interp(scored, path.time, along_path(place)))[:, 0]
    table = _table(cycles, periods, travelled / periods, pool)
    return Findings(f"{headline}: {motion}", metrics, facts, pictures, [table])


def _whole_cycles(series: Any) -> Floats:
    """The stamps at which each began and ended, [cycles, 2]."""
    if "gait/state" not in series:
        return np.empty((0, 2))
    start, (playing, period) = series["gait/state"].time, series["gait/state"].values.T
    cut = np.append(start[1:], series["servos/state"].time[-1])
    whole = (playing > 0) & (start + period <= cut + 1e-5)
    return np.column_stack([start[whole], (start + period)[whole]])


def _exact(recording: Recording) -> bool:
    """Whether its path is the world's own, which never jumps."""
    return CONTACT.name in recording.series and not recording.track_origin


def _free_until(recording: Recording, start: float) -> float:
    """The stamp of the first contact that had not ended by `start`."""
    if not (changes := recording.series.get(CONTACT.name)):
        return np.inf
    ends = np.append(changes.time[1:], np.inf)
    return float(changes.time[(changes.values[:, 0] > 0) & (ends > start)].min(initial=np.inf))


def _path(recording: Recording, spans: Floats) -> Series | None:
    """x, y, z, pitch and yaw through the cycles, up to any contact or jump.

    A video gives x and y alone.
    """
    truth = recording.series[TRUTH]
    end = min(spans[-1, 1] + OVERHANG, _free_until(recording, spans[0, 0]))
    during = (truth.time >= spans[0, 0] - OVERHANG) & (truth.time <= end)
    time, values = truth.time[during], truth.values[during]
    jumps = np.linalg.norm(np.diff(values[:, :3], axis=0), axis=1) > FASTEST * np.diff(time)
    if jumps.any() and not _exact(recording):
        time, values = time[: jumps.argmax() + 1], values[: jumps.argmax() + 1]
    if len(time) < 2 or time[0] > spans[0, 0] + OVERHANG or time[-1] < spans[0, 1] - OVERHANG:
        return None
    if values.shape[1] == 2:
        return Series(time, np.pad(values, [(0, 0), (0, 3)], constant_values=np.nan))
    _, pitch, yaw = euler_angles(values[:, 3:]).T
    return Series(time, np.column_stack([values[:, :3], pitch, np.unwrap(yaw)]))


def _courses(path: Series, spans: Floats) -> Floats:
    """For want of a heading: at each moment, the direction in which its cycle took the robot."""
    x, y = np.diff(_at(spans, path.time, path.values[:, :2]), axis=1)[:, 0].T
    cycle = np.searchsorted(spans[1:, 0], path.time, side="right")
    courses: Floats = np.unwrap(np.arctan2(y, x))[cycle]
    return courses


def _at(moments: Floats, time: Floats, values: Floats) -> Floats:
    return np.stack([np.interp(moments, time, column) for column in values.T], axis=-1)


def _table(
    cycles: Floats, periods: Floats, speeds: Floats, pool: Sequence[Sequence[float]]
) -> Table:
    rows = []
    for index, (cycle, period) in enumerate(zip(cycles[:MOST_ROWS], periods, strict=False)):
        beside = cycle_row(0, pool[index], period)[1:4] if index < len(pool) else ("–",) * 3
        own = (*cycle_row(index + 1, cycle, period), f"{speeds[index]:.3f}")
        rows.append((*own, *(beside if pool else ())))
    title = "Cycles" + bool(pool) * ", beside the paper's Tables 3 and 4"
    return Table(title, (*CYCLE_HEADER, "speed (m/s)", *(POOL_HEADER if pool else ())), rows)


def _pose(odometry: Any) -> tuple[float, ...]:
    place, turn = odometry.pose.pose.position, odometry.pose.pose.orientation
    return place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w


ANALYSIS = Analysis(
    columns={
        "servos/state": lambda m: (m.mode, *m.commanded.tolist()),
        "gait/state": lambda m: (m.playing, m.period),
        "gait/request": lambda m: (m.play,),
        TRUTH: _pose,
        CONTACT.name: lambda m: (math.hypot(m.vector.x, m.vector.y, m.vector.z),),
    },
    examine=examine,
)
