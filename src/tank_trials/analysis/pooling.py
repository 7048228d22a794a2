"""Runs grouped by the settings that differ between them, with like runs pooled."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from neuromast_core.errors import InputError, unknown
from neuromast_core.seeds import stream
from neuromast_core.terminal import Advance, unseen
from tank_trials.analysis.proportions import Proportion
from tank_trials.analysis.report import analyse, rescored
from tank_trials.graph.scenario import Scenario
from tank_trials.runs import Run

NEVER_POOLED = ("system", "criterion")


@dataclass(frozen=True)
class Member:
    """One robot of one run."""

    name: str
    trial: object
    """Equal for members that are the same swim: its replays, or a simulation of the same seed."""
    settings: dict[str, str]
    success: Proportion


@dataclass(frozen=True)
class Group:
    settings: dict[str, str]
    """Only those that differ between groups."""
    members: list[Member]

    @property
    def success(self) -> Proportion:
        return sum((member.success for member in self.members), Proportion(0, 0))

    @property
    def label(self) -> str:
        return ", ".join(f"{key}={value}" for key, value in self.settings.items()) or "all runs"


@dataclass(frozen=True)
class Pooled:
    groups: list[Group]
    left_out: dict[str, str]
    """Why, by run."""
    notices: list[str]


def pool(
    runs: Sequence[Run],
    scoring: Sequence[str] = (),
    ignore: Sequence[str] = (),
    advance: Advance = unseen,
) -> Pooled:
    """Each run is scored afresh from its bag, so that all meet the same `scoring`."""
    members: list[Member] = []
    left_out: dict[str, str] = {}
    notices = []
    for done, run in enumerate(dict.fromkeys(runs)):
        advance(done / len(runs))
        if reason := run.record().get("excluded"):
            left_out[str(run.folder)] = f"excluded: {reason}"
            continue
        scenario = rescored(run, scoring)
        report = analyse(run, scenario)
        notices += [f"{run.folder}: {notice}" for notice in report.notices]
        for robot, findings in report.findings.items():
            name = f"{run.folder} {robot}"
            if findings.success is None:
                left_out[name] = f"it has no successes to count: {findings.headline}"
                continue
            settings = _settings(scenario, robot) | {"criterion": findings.criterion}
            members.append(Member(name, _trial(run, robot), settings, findings.success))
    if not members:
        reasons = "; ".join(f"{name} ({why})" for name, why in left_out.items())
        raise InputError(f"nothing is left to compare: {reasons}")

    keys = _differing_keys(members, ignore)
    groups: dict[tuple[str, ...], dict[object, Member]] = {}
    for member in sorted(members, key=lambda member: -member.success.trials):
        group = groups.setdefault(tuple(member.settings.get(key, "–") for key in keys), {})
        if (kept := group.setdefault(member.trial, member)) is not member:
            left_out[member.name] = f"the same swim as {kept.name}"
    ordered = sorted(groups, key=lambda values: list(map(_natural, values)))
    return Pooled(
        [Group(dict(zip(keys, v, strict=True)), list(groups[v].values())) for v in ordered],
        left_out,
        notices,
    )


def _trial(run: Run, robot: str) -> object:
    scenario = run.scenario
    if scenario.replay:
        return run.record().get("replay", {}).get("trial", scenario.replay.bag), robot
    return scenario.seed if scenario.robots[robot].backend == "sim" else str(run.bag), robot


def _settings(scenario: Scenario, name: str) -> dict[str, str]:
    """Under the keys that `--set` takes, without what is drawn anew for every trial."""
    robot = scenario.robots[name]
    own = robot.model_dump(mode="json", exclude={"calibration", "place"})
    nodes = own.pop("nodes")
    water = scenario.water.model_dump(mode="json")
    if _jets_were_drawn(scenario):
        water["jets"] = "random"
    in_use = {role.name: nodes[role.name] for role in robot.roles}
    flat = _flattened(own | in_use | {"water": water, "robots": len(scenario.robots)})
    return {key: value for key, value in flat if key not in robot.kind.incidental}


def _jets_were_drawn(scenario: Scenario) -> bool:
    try:
        drawn = scenario.water.lay_out("random", stream(scenario.seed, "jets"))
    except InputError:
        return False
    return np.array_equal(drawn, scenario.water.centres)


def _flattened(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value if isinstance(value, str) else json.dumps(value)


def _differing_keys(members: Sequence[Member], ignore: Sequence[str]) -> list[str]:
    keys = dict.fromkeys(key for member in members for key in member.settings)
    for key in ignore:
        if key in NEVER_POOLED:
            raise InputError(f"--ignore {key}: runs of another {key} count another kind of success")
        if key not in keys:
            raise unknown("setting", key, keys)

    def differs(key: str) -> bool:
        """Within one system, since `system` says all the rest."""
        values = defaultdict(set)
        for settings in (member.settings for member in members):
            # A role that one backend lacks is told by `backend`; a replaced one by `replace`.
            if key in settings or "replace." in key:
                values["" if key == "system" else settings["system"]].add(settings.get(key))
        return any(len(each) > 1 for each in values.values())

    return [key for key in keys if key not in ignore and differs(key)]


def _natural(value: str) -> tuple[float, str]:
    try:
        return float(value), ""
    except ValueError:
        return np.inf, value
