"""Changes to a scenario from the command line, made before it is checked."""

from collections import ChainMap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, islice

from neuromast_core.errors import InputError, unknown
from neuromast_core.settings import Document, assign, parse_setting
from tank_trials.graph.mounts import carrying
from tank_trials.graph.scenario import MAX_ROBOTS, Robot, Scenario
from tank_trials.graph.system import System

OWN_NODES = ("replace", "extra")


@dataclass(frozen=True)
class Overrides:
    """None leaves the scenario's own value. Text is read as the scenario file would read it."""

    backend: str | None = None
    policy: str | None = None
    robots: int | str | None = None
    seed: int | str | None = None
    duration: float | str | None = None
    settings: Sequence[str] = ()
    """Each `KEY=VALUE`. A key is a dotted path from the top of the file, or `ROLE.PARAMETER`
    for every robot that has it, or `ROBOT.ROLE.PARAMETER` for one."""
    replay: Mapping[str, object] | None = None

    def apply(self, document: Document) -> None:
        if self.robots is not None:
            _resize_fleet(document, self.robots)
        for key in ("seed", "duration", "replay"):
            if (value := getattr(self, key)) is not None:
                document[key] = value
        systems = _systems(document)
        if self.backend not in (None, "replay"):
            document.pop("replay", None)
        if self.replay:
            document.pop("hosts", None)  # a replay stays on this machine
        if self.backend is not None:
            for name in systems:
                assign(document, ["robots", name, "backend"], self.backend)
        self.apply_settings(document)

    def apply_settings(self, document: Document) -> None:
        systems = _systems(document)
        if self.policy is not None:
            keys = {name: kind.policy_key for name, kind in systems.items() if kind.policy_key}
            if systems and not keys:
                raise InputError("no robot of this scenario has a policy to choose")
            for name, key in keys.items():
                assign(document, ["robots", name, "nodes", *key.split(".")], self.policy)
        for words, value in map(parse_setting, self.settings):
            for path in _paths(words, _systems(document), document):
                assign(document, path, value)


def _systems(document: Document) -> dict[str, System]:
    """By robot. Malformed robots are left for validation to name."""
    robots = document.get("robots")
    return {
        name: carrying(robot["system"], *map(str, _sensors(robot)))
        for name, robot in (robots.items() if isinstance(robots, dict) else ())
        if isinstance(robot, dict) and isinstance(robot.get("system"), str)
    }


def _sensors(robot: Document) -> Collection[str]:
    return sensors if isinstance(sensors := robot.get("sensors"), dict) else ()


def _paths(key: list[str], systems: dict[str, System], document: Document) -> list[list[str]]:
    head, *rest = key
    if head in Scenario.model_fields:
        return [key]
    if head in systems:
        inside = [] if not rest or rest[0] in Robot.model_fields else ["nodes"]
        return [["robots", head, *inside, *rest]]
    # A setting of `replace` itself must not need the nodes that it is about to change.
    keys = {
        name: _keys_under(kind, {} if head in OWN_NODES else document["robots"][name])
        for name, kind in systems.items()
    }
    robots = [name for name in keys if head in keys[name]]
    if not robots:
        raise unknown("key", head, {*Scenario.model_fields, *systems}.union(*keys.values()))
    # A key that no robot has goes to all, for validation to name the nearest.
    robots = [name for name in robots if rest and rest[0] in keys[name][head]] or robots
    inside = [] if head in Robot.model_fields else ["nodes"]
    return [["robots", name, *inside, *key] for name in robots]


def _keys_under(kind: System, robot: Document) -> dict[str, Collection[str]]:
    """By each role of a robot, and each key of its own."""
    own = (robot.get(key) for key in OWN_NODES)
    models = kind.parameters(dict(ChainMap(*(each for each in own if isinstance(each, dict)))))
    return {
        **dict.fromkeys(Robot.model_fields, models),
        "sensors": _sensors(robot),
        "scoring": kind.scoring.model_fields,
        **{role: model.model_fields for role, model in models.items()},
    }


def _resize_fleet(document: Document, size: int | str) -> None:
    """Keep the first robots, or add copies of the last under the next free numbers."""
    if not str(size).isdecimal() or not 1 <= int(size) <= MAX_ROBOTS:
        raise InputError(f"robots must be a whole number from 1 to {MAX_ROBOTS}, not {size}")
    robots = document.get("robots")
    if not robots or not isinstance(robots, dict):
        return
    fleet = dict(islice(robots.items(), int(size)))
    last = list(fleet)[-1]
    names = (f"{str(last).rstrip('0123456789')}{number}" for number in count(2))
    copy = fleet[last]
    if isinstance(copy, dict) and isinstance(copy.get("calibration"), dict):
        copy = copy | {"calibration": None}
    while len(fleet) < int(size):
        fleet.setdefault(next(names), copy)
    document["robots"] = fleet
