"""Runs grouped by the settings that differ between them, with like runs pooled."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neuromast_core.errors import InputError, unknown
from neuromast_core.seeds import stream
from neuromast_core.terminal import Advance, unseen
from tank_trials.analysis.differences import flattened
from tank_trials.analysis.findings import Recording
from tank_trials.analysis.proportions import Proportion, Rate
from tank_trials.analysis.recordings import read_recordings
from tank_trials.analysis.report import report_of, rescored
from tank_trials.graph.run_record import copy_of
from tank_trials.graph.scenario import Scenario
from tank_trials.runs import Run

NEVER_POOLED = ("system", "criterion")


@dataclass(frozen=True)
class Member:
    """One robot of one run."""

    run: Path
    robot: str
    swim: object
    """Equal for members that are the same swim: copies, replays, or simulations of one seed."""
    settings: dict[str, str]
    """Each file is given by the digest of its contents."""
    success: Proportion | None
    finds: Rate | None = None

    @property
    def name(self) -> str:
        return f"{self.run} {self.robot}"

    @property
    def size(self) -> tuple[int, float]:
        return self.success.trials if self.success else 0, self.finds.seconds if self.finds else 0


@dataclass(frozen=True)
class Group:
    settings: dict[str, str]
    """Only those that differ between groups."""
    members: list[Member]

    @property
    def runs(self) -> int:
        return len({member.run for member in self.members})

    @property
    def success(self) -> Proportion:
        return sum((m.success for m in self.members if m.success), Proportion(0, 0))

    @property
    def finds(self) -> Rate:
        return sum((m.finds for m in self.members if m.finds), Rate(0, 0))

    @property
    def label(self) -> str:
        return ", ".join(f"{key}={value}" for key, value in self.settings.items()) or "all runs"

    def __str__(self) -> str:
        figures = [f"success {self.success}"] * any(member.success for member in self.members)
        figures += [f"finds an hour {self.finds}"] * any(member.finds for member in self.members)
        runs = f"{self.runs} run{'s' * (self.runs > 1)}"
        robots = f"{len(self.members)} robots in " * (len(self.members) > self.runs)
        return f"{self.label}: {'; '.join(figures)}; from {robots}{runs}"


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
    paths: dict[str, str] = {}  # the first that was given for each digest
    for done, run in enumerate(dict.fromkeys(runs)):
        advance(done / len(runs))
        if reason := _unfit(run):
            left_out[str(run.folder)] = reason
            continue
        scenario = rescored(run, scoring)
        try:
            recordings = read_recordings(run, scenario)
            report = report_of(recordings)
        except InputError as error:
            left_out[str(run.folder)] = str(error)
            continue
        notices += [f"{run.folder}: {notice}" for notice in report.notices]
        for robot, findings in report.findings.items():
            if not (findings.success or findings.finds):
                why = f"it has no successes to count: {findings.headline}"
                left_out[f"{run.folder} {robot}"] = why
                continue
            settings = _settings(run, scenario, robot, paths) | {"criterion": findings.criterion}
            settings["changes"] = "; ".join(recordings.robots[robot].changes) or "none"
            swim = _swim(recordings.robots[robot], settings)
            members.append(
                Member(run.folder, robot, swim, settings, findings.success, findings.finds)
            )
    if not members:
        reasons = "; ".join(f"{name} ({why})" for name, why in left_out.items())
        raise InputError(f"nothing is left to compare: {reasons}")

    keys = _differing_keys(members, ignore)
    groups: dict[tuple[str, ...], dict[object, Member]] = {}
    for member in sorted(members, key=lambda member: member.size, reverse=True):
        values = (member.settings.get(key, "–") for key in keys)
        group = groups.setdefault(tuple(_shown(value, paths) for value in values), {})
        if (kept := group.setdefault(member.swim, member)) is not member:
            left_out[member.name] = f"the same swim as {kept.name}"
    ordered = sorted(groups, key=lambda values: list(map(_natural, values)))
    return Pooled(
        [Group(dict(zip(keys, v, strict=True)), list(groups[v].values())) for v in ordered],
        left_out,
        notices,
    )


def _unfit(run: Run) -> str | None:
    try:
        record, scenario = Run.open(run.folder).record(), run.scenario
    except InputError as error:
        return str(error)
    if reason := record.get("excluded"):
        return f"excluded: {reason}"
    if scenario.replay and record["outcome"] != "completed":
        return "the replay was cut short"
    return None if run.bag.exists() else "it has no bag"


def _swim(recording: Recording, settings: dict[str, str]) -> object:
    # A longer simulation begins as a shorter one does, unless someone else's node steers it.
    if recording.robot.backend == "sim" and not recording.robot.external:
        return recording.scenario.seed, recording.name, frozenset(settings.items())
    measured = hashlib.sha256()
    for topic in recording.robot.kind.topics:
        if topic.kind in ("sensor", "truth") and (series := recording.series.get(topic.name)):
            measured.update(series.time.tobytes() + series.values.tobytes())
    return measured.digest()


def _settings(run: Run, scenario: Scenario, name: str, paths: dict[str, str]) -> dict[str, str]:
    """Under the keys that `--set` takes, without what is drawn anew for every trial.

    Every role's count, since a node may read those of a role that its backend lacks.
    """
    robot = scenario.robots[name]
    own = robot.model_dump(mode="json", exclude={"calibration", "place"})
    nodes = own.pop("nodes")
    water = scenario.water.model_dump(mode="json")
    if _jets_were_drawn(scenario):
        water["jets"] = "random"
    settings = {}
    for key, value in flattened(own | nodes | {"water": water, "robots": len(scenario.robots)}):
        if digest := isinstance(value, str) and run.contents(value):
            paths.setdefault(digest, value)
        if key not in robot.kind.incidental:
            settings[key] = digest or (value if isinstance(value, str) else json.dumps(value))
    for file, digest in run.record().get("models", {}).items():
        if not copy_of(run.folder, file, digest).exists():  # releases may ship different ones
            settings[f"shipped.{Path(file).stem}"] = digest[:8]
    return settings


def _shown(value: str, paths: dict[str, str]) -> str:
    """A digest as its path, with enough of itself to tell apart the files that had that path."""
    if value not in paths:
        return value
    return paths[value] + f" #{value[:8]}" * (list(paths.values()).count(paths[value]) > 1)


def _jets_were_drawn(scenario: Scenario) -> bool:
    try:
        drawn = scenario.water.lay_out("random", stream(scenario.seed, "jets"))
    except InputError:
        return False
    return np.array_equal(drawn, scenario.water.centres)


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
            # The parameters that a replaced role lacks are told by `replace`.
            if key in settings or "replace." in key:
                values["" if key == "system" else settings["system"]].add(settings.get(key))
        return any(len(each) > 1 for each in values.values())

    return [key for key in keys if key not in ignore and differs(key)]


def _natural(value: str) -> tuple[float, str]:
    try:
        return float(value), ""
    except ValueError:
        return np.inf, value
