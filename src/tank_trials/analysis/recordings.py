"""What a run's bag holds for each robot's analysis."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from types import SimpleNamespace
from typing import Any

from neuromast_core.parameters import settings_in
from neuromast_core.terminal import Advance, unseen
from tank_trials.analysis.findings import TRUTH, Columns, Recording, Series
from tank_trials.analysis.in_water import analysis_of
from tank_trials.analysis.interruptions import changes_in, control_of, lag_faults, to_overhear
from tank_trials.analysis.series import read_series
from tank_trials.analysis.tracks import attached_track
from tank_trials.bags.reader import Bag
from tank_trials.graph.pose import LOCATOR, POSE, LocatorSettings, heading_of
from tank_trials.graph.scenario import Robot, Scenario
from tank_trials.runs import Run

BY_POSE = "its pose, as measured during the trial"


@dataclass(frozen=True)
class Recordings:
    run: Run
    scenario: Scenario
    """As it is to be judged, which may not be as it was run."""
    robots: dict[str, Recording]
    """From the bag alone."""
    notices: list[str]
    """Faults of the trial or of its recording."""

    def tracked(self, robot: str) -> Recording:
        """With its video track for ground truth, if it has one."""
        recording = self.robots[robot]
        if not (track := attached_track(self.run, robot)):
            return recording
        series = {**recording.series, TRUTH: track.positions}
        return replace(recording, series=series, track_origin=track.origin)


def read_recordings(run: Run, scenario: Scenario, advance: Advance = unseen) -> Recordings:
    columns = {name: analysis_of(robot).columns for name, robot in scenario.robots.items()}
    wanted = {f"/{name}/{t}": extract for name in columns for t, extract in columns[name].items()}
    wanted |= {
        f"/{name}/{POSE.name}": partial(_as_truth, columns[name][TRUTH])
        for name in scenario.guarded  # the truth of one that does not swim is its target's
        if TRUTH in columns[name]
    }
    overheard = to_overhear(scenario)
    series, notices = read_series(Bag(run.bag), wanted, advance, overheard, strict=False)
    record = run.record()
    replay = record.get("replay", {})
    inherited = [f"in the original, {notice}" for notice in replay.get("notices", ())]
    notices = [*inherited, *notices, *record.get("verdict", {}).get("faults", [])]
    robots = {}
    for name, topics in columns.items():
        own = {t: series[f"/{name}/{t}"] for t in topics if f"/{name}/{t}" in series}
        diverged = bool(scenario.replay) and name in replay.get("departed", [name])
        origin = None
        if TRUTH not in own and (poses := series.get(f"/{name}/{POSE.name}")):
            own[TRUTH], origin = _measured(poses, scenario.robots[name]), BY_POSE
        recording = Recording(scenario, name, own, diverged, origin)
        control, faults = control_of(recording, overheard, record)
        robots[name] = replace(recording, control=control, changes=changes_in(recording, overheard))
        notices += [f"{name} {fault}" for fault in faults]
    return Recordings(run, scenario, robots, [*notices, *lag_faults(scenario, record)])


def _as_truth(columns: Columns, pose: Any) -> Sequence[float]:
    """The analysis's columns, and then whether it has an orientation."""
    return *columns(SimpleNamespace(pose=pose)), heading_of(pose) is not None


def _measured(poses: Series, robot: Robot) -> Series:
    """One camera measures neither depth nor pitch, so of its poses only x and y are scored."""
    filmed = settings_in(robot.nodes, LOCATOR.name, LocatorSettings).frames is not None
    whole = poses.values[:, -1].all() and not filmed
    return Series(poses.time, poses.values[:, : -1 if whole else 2])
