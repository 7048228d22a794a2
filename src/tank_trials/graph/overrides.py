"""Changes to a scenario from the command line, made before it is checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count, islice

from neuromast_core.errors import InputError, unknown
from neuromast_core.settings import Document, assign, parse_setting
from tank_trials.graph.scenario import MAX_ROBOTS, Robot, Scenario
from tank_trials.graph.system import System, find_system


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
    for every robot with that role, or `ROBOT.ROLE.PARAMETER` for one."""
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
        for key, value in map(parse_setting, self.settings):
            for path in _paths(key, systems):
                assign(document, path, value)


def _systems(document: Document) -> dict[str, System]:
    """By robot. Malformed robots are left for validation to name."""
    robots = document.get("robots")
    return {
        name: find_system(robot["system"])
        for name, robot in (robots.items() if isinstance(robots, dict) else ())
        if isinstance(robot, dict) and isinstance(robot.get("system"), str)
    }


def _paths(key: list[str], systems: dict[str, System]) -> list[list[str]]:
    head, *rest = key
    if head in Scenario.model_fields:
        return [key]
    if head in systems:
        inside = [] if not rest or rest[0] in Robot.model_fields else ["nodes"]
        return [["robots", head, *inside, *rest]]
    if head in Robot.model_fields:
        return [["robots", name, *key] for name in systems]
    roles = {name: [role.name for role in kind.roles] for name, kind in systems.items()}
    paths = [["robots", name, "nodes", *key] for name in roles if head in roles[name]]
    if not paths:
        valid = {*Scenario.model_fields, *Robot.model_fields, *systems}.union(*roles.values())
        raise unknown("key", head, valid)
    return paths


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
