"""Attaching a video track to a run."""

from dataclasses import dataclass

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError, unknown
from neuromast_core.terminal import Advance, unseen
from tank_trials.analysis.findings import Series
from tank_trials.analysis.recordings import analysis_of, read_recordings
from tank_trials.analysis.report import Report, report_on
from tank_trials.analysis.tracks import Track, attach_track
from tank_trials.runs import Run
from tank_trials.tracking.camera import Lens, by_known_points, by_scale
from tank_trials.tracking.clock import find_offset
from tank_trials.tracking.tracker_table import Sightings

WALL_SLACK = 0.1  # m by which a position may lie beyond a wall
MOST_OUTSIDE = 0.05  # of the positions; more than that is a wrong calibration, not a few slips


@dataclass(frozen=True)
class View:
    """How the camera saw the tank: by a scale, by known points, or by neither for a track in m."""

    scale: float | None = None
    """m a pixel."""
    origin: Floats | None = None
    """The pixel of the tank's corner (0, 0), with a scale."""
    known: Floats | None = None
    """[n, 4]: each pixel's u and v, and its x and y in m."""
    lens: Lens | None = None

    def in_tank(self, sightings: Sightings) -> Floats:
        if self.known is not None and (self.scale or self.origin is not None):
            raise InputError("give either --known points, or --scale and --origin")
        undistort = self.lens.undistort if self.lens else np.asarray
        points: Floats = undistort(sightings.points)
        if self.known is not None:
            return by_known_points(points, undistort(self.known[:, :2]), self.known[:, 2:])
        if self.scale and self.origin is not None:
            return by_scale(points, self.scale, undistort(self.origin[None]))
        if self.scale:
            raise InputError("with --scale, give the pixel of the tank's corner (0, 0) by --origin")
        if sightings.metres_per_unit is None or self.lens or self.origin is not None:
            raise InputError(
                "give --scale in metres a pixel, or four --known points; or, for positions that "
                "are already in the tank's frame, head the columns 'x (m)' and 'y (m)'"
            )
        return points * sightings.metres_per_unit


@dataclass(frozen=True)
class ImportedTrack:
    robot: str
    points: int
    masked: int
    offset: float
    report: Report


def import_track(
    run: Run,
    robot: str | None,
    sightings: Sightings,
    view: View,
    offset: float | None,
    advance: Advance = unseen,
) -> ImportedTrack:
    """`offset` is the time in the report, in s, at which the video's clock reads zero."""
    scenario = run.scenario
    if robot is None and len(scenario.robots) > 1:
        raise InputError(f"say whose track it is with --robot: {', '.join(scenario.robots)}")
    robot = robot or next(iter(scenario.robots))
    if robot not in scenario.robots:
        raise unknown("robot", robot, scenario.robots)

    tank = scenario.water.tank
    positions = view.in_tank(sightings)
    inside = ((positions > -WALL_SLACK) & (positions < np.add(tank, WALL_SLACK))).all(axis=1)
    if inside.mean() < 1 - MOST_OUTSIDE:
        raise InputError(
            f"{1 - inside.mean():.0%} of the track lies outside the {tank[0]} × {tank[1]} m tank; "
            "check the scale, the origin or the known points"
        )
    track = Series(sightings.time[inside], positions[inside])

    recordings = read_recordings(run, scenario, advance)
    recording = recordings.robots[robot]
    how = "given" if offset is not None else "found from wall contacts"
    if offset is None:
        contacts = recording.series.get(analysis_of(recording.robot).contact_topic or "")
        if contacts is None:
            raise InputError("the run has no wall contacts to synchronise by; give --offset")
        offset = find_offset(track, contacts, tank) - recording.origin
    stamps = track.time + offset + recording.origin
    end = max((series.time[-1] for series in recording.series.values()), default=-np.inf)
    if stamps[0] > end or stamps[-1] < recording.origin:
        raise InputError(f"at an offset of {offset:g} s the track does not overlap the run")

    origin = f"the video track {sightings.path.name}, at an offset of {offset:.2f} s ({how})"
    attach_track(run, robot, Track(Series(stamps, track.values), origin))
    masked = sightings.masked + int((~inside).sum())
    return ImportedTrack(robot, len(stamps), masked, offset, report_on(recordings))
