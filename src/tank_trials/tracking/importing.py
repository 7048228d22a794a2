"""Attaching a video track to a run."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from nav_msgs.msg import Odometry

from neuromast_core.errors import InputError, unknown
from neuromast_core.tables import Usage
from neuromast_core.terminal import Advance, unseen
from tank_trials.analysis.findings import TRUTH, Analysis, Series
from tank_trials.analysis.in_water import analysis_of
from tank_trials.analysis.recordings import read_recordings
from tank_trials.analysis.report import Report, report_on
from tank_trials.analysis.tracks import Track, attach_track, side_view
from tank_trials.runs import Run
from tank_trials.tracking.clock import check_contacts, find_offset
from tank_trials.tracking.tracker_table import Sightings

WALL_SLACK = 0.1  # m by which a position may lie beyond a wall
MOST_OUTSIDE = 0.05  # of the positions; more than that is a wrong calibration, not a few slips


@dataclass(frozen=True)
class ImportedTrack:
    robot: str
    points: int
    usage: Usage
    offset: float
    earlier: Path | None
    """Where the track that it replaced is kept."""
    report: Report


def import_track(
    run: Run,
    robot: str | None,
    sightings: Sightings,
    offset: float | None,
    advance: Advance = unseen,
    *,
    check_walls: bool = True,
) -> ImportedTrack:
    """`offset` is the time in the report, in s, at which the video's clock reads zero."""
    scenario = run.scenario
    if robot is None and len(scenario.robots) > 1:
        raise InputError(f"say whose track it is with --robot: {', '.join(scenario.robots)}")
    robot = robot or next(iter(scenario.robots))
    if robot not in scenario.robots:
        raise unknown("robot", robot, scenario.robots)

    tank, analysis = scenario.water.tank, analysis_of(scenario.robots[robot])
    if sightings.axes.side and not _scores_depth(analysis):
        raise InputError(
            f"{sightings.path} is read as a side view, and {robot} is scored from above; "
            f"if it is from above, give --axes {sightings.axes} and no --side"
        )
    place = _from_the_side if sightings.axes.side else _from_above
    track = place(sightings, tank)

    recordings = read_recordings(run, scenario, advance)
    recording = recordings.robots[robot]
    contacts = recording.series.get(analysis.contact_topic or "")
    how = "given" if offset is not None else "found from wall contacts"
    if offset is None:
        if contacts is None:
            raise InputError("the run has no wall contacts to synchronise by; give --offset")
        offset = find_offset(track, contacts, tank) - recording.origin
    stamps = track.time + offset + recording.origin
    end = max((series.time[-1] for series in recording.series.values()), default=-np.inf)
    if stamps[0] > end or stamps[-1] < recording.origin:
        raise InputError(f"at an offset of {offset:g} s the track does not overlap the run")

    track = Series(stamps, track.values)
    if contacts is not None and check_walls:
        check_contacts(track, contacts, tank)

    origin = f"the video track {sightings.path.name}, at an offset of {offset:.2f} s ({how})"
    earlier = attach_track(run, robot, Track(track, origin))
    usage = replace(sightings.usage, masked=sightings.masked + len(sightings.time) - len(stamps))
    return ImportedTrack(robot, len(stamps), usage, offset, earlier, report_on(recordings))


def _scores_depth(analysis: Analysis) -> bool:
    """Whether it takes more of the ground truth than x and y."""
    return TRUTH in analysis.columns and len(analysis.columns[TRUTH](Odometry())) > 2


def _from_above(sightings: Sightings, tank: tuple[float, float]) -> Series:
    positions = sightings.points
    inside = ((positions > -WALL_SLACK) & (positions < np.add(tank, WALL_SLACK))).all(axis=1)
    if inside.mean() < 1 - MOST_OUTSIDE:
        raise InputError(
            f"{1 - inside.mean():.0%} of the track lies outside the {tank[0]} × {tank[1]} m tank; "
            "check --axes, and the scale, the origin or the known points"
        )
    return Series(sightings.time[inside], positions[inside])


def _from_the_side(sightings: Sightings, tank: tuple[float, float]) -> Series:
    """Only its changes are scored, so it needs no origin."""
    forward, up = sightings.points.T
    if (length := np.subtract(*np.quantile(forward, [0.95, 0.05]))) > np.hypot(*tank):
        raise InputError(
            f"the track is {length:.3g} m long, in a {tank[0]} × {tank[1]} m tank; check its unit"
        )
    if forward[-1] < forward[0] and not sightings.axes.stated:
        raise InputError(
            f"x falls in {sightings.path}; give --side --axes=-{sightings.axes} if the robot faced "
            f"that way, or --side --axes {sightings.axes} if it really swam backwards"
        )
    pitch = np.full(len(forward), np.nan)
    if sightings.pitch is not None:  # it is often measured in fewer frames
        known = np.isfinite(sightings.pitch)
        measured = Series(sightings.time[known], sightings.pitch[known, None])
        pitch = measured.at(sightings.time)[:, 0]
    return Series(sightings.time, side_view(forward, up, pitch))
