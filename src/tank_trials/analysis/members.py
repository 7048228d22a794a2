"""What a comparison takes from one run: each robot and fleet, with settings and findings."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from neuromast_core.errors import InputError
from neuromast_core.seeds import stream
from tank_trials.analysis.differences import as_typed, flattened
from tank_trials.analysis.findings import Recording
from tank_trials.analysis.proportions import Proportion, Rate
from tank_trials.analysis.recordings import Recordings
from tank_trials.analysis.report import Report
from tank_trials.graph.run_record import copy_of
from tank_trials.graph.scenario import Scenario
from tank_trials.runs import TAG, Run

ABSENT = "–"


@dataclass(frozen=True)
class Member:
    """One robot of one run, or one fleet."""

    run: Path
    robot: str
    swim: object
    """Equal for members that are the same swim: copies, replays, or simulations of one seed."""
    settings: dict[str, str]
    """Each file is given by the digest of its contents."""
    success: Proportion | None
    finds: Rate | None = None
    metrics: Mapping[str, Any] = field(default_factory=dict)
    """Under dotted names, with the items of a list by their numbers."""
    circumstances: Mapping[str, str] = field(default_factory=dict)
    """What sets runs apart only if asked to: tags, seed, duration and incidental settings."""
    block: tuple[str, ...] | None = None
    """Equal for runs that met the same luck. It begins with `block` or `seed`."""
    fleet: bool = False

    @property
    def name(self) -> str:
        return f"{self.run} {self.robot}"

    @property
    def size(self) -> tuple[int, float, float]:
        trials = self.success.trials if self.success else 0
        seconds = self.finds.seconds if self.finds else 0
        return trials, seconds, float(self.circumstances.get("duration", 0))


def members_of(recordings: Recordings, report: Report, paths: dict[str, str]) -> list[Member]:
    """`paths` gains the first path that was given for each digest."""
    run, scenario = recordings.run, recordings.scenario
    robots = []
    for name, findings in report.findings.items():
        recording = recordings.robots[name]
        settings = _settings(run, scenario, name, paths) | {"criterion": findings.criterion}
        settings["changes"] = "; ".join(recording.changes) or "none"
        kind = recording.robot.kind
        aside = {key: settings.pop(key) for key in kind.incidental if key in settings}
        aside |= {"seed": str(scenario.seed), "duration": f"{scenario.duration:g}"}
        aside |= {TAG + tag: value for tag, value in run.tags.items()}
        alone = sum(robot.kind is kind for robot in scenario.robots.values()) == 1
        for key, value in run.record().get("varied", {}).items():
            known = key in ("seed", "policy") or (
                alone and key.removeprefix(f"{name}.") in settings
            )
            if not known:  # whatever else a sweep varied is no accident
                settings.setdefault(key, aside.get(key, str(value)))
        robots.append(
            Member(
                run.folder,
                name,
                _swim(recording, settings),
                settings,
                findings.success,
                findings.finds,
                dict(_numbered(findings.metrics)),
                aside,
                _block(run, scenario),
            )
        )
    fleets = [
        _fleet([each for each in robots if each.settings["system"] == system], findings.metrics)
        for system, findings in report.fleets.items()
    ]
    return [*robots, *fleets]


def _fleet(robots: Sequence[Member], metrics: Mapping[str, Any]) -> Member:
    def together(each: Sequence[Mapping[str, str]]) -> dict[str, str]:
        keys = dict.fromkeys(key for settings in each for key in settings)
        values = {key: [settings.get(key, ABSENT) for settings in each] for key in keys}
        return {key: " + ".join(v) if len(set(v)) > 1 else v[0] for key, v in values.items()}

    return replace(
        robots[0],
        robot=f"{robots[0].settings['system']} fleet",
        swim=tuple(robot.swim for robot in robots),
        settings=together([robot.settings for robot in robots]),
        success=None,
        finds=None,
        metrics=dict(_numbered(metrics)),
        circumstances=together([robot.circumstances for robot in robots]),
        fleet=True,
    )


def _numbered(tree: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, dict | list | tuple):
            branches = value if isinstance(value, dict) else dict(enumerate(value))
            yield from _numbered(branches, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _block(run: Run, scenario: Scenario) -> tuple[str, ...] | None:
    tags = run.tags
    if "block" in tags:  # each sweep, and perhaps each day, counts its blocks from 1
        return "block", tags.get("sweep") or tags.get("day", ""), tags["block"]
    if all(robot.backend in ("sim", "sil") for robot in scenario.robots.values()):
        return "seed", str(scenario.seed)
    return None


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
    """Under the keys that `--set` takes.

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
        settings[key] = digest or as_typed(value)
    for file, digest in run.record().get("models", {}).items():
        if not copy_of(run.folder, file, digest).exists():  # releases may ship different ones
            settings[f"shipped.{Path(file).stem}"] = digest[:8]
    return settings


def _jets_were_drawn(scenario: Scenario) -> bool:
    try:
        drawn = scenario.water.lay_out("random", stream(scenario.seed, "jets"))
    except InputError:
        return False
    return np.array_equal(drawn, scenario.water.centres)
