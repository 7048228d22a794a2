"""Names and units for a figure, from the names of metrics and the descriptions of settings."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from tank_trials.analysis.members import ABSENT
from tank_trials.analysis.pooling import Group
from tank_trials.graph.scenario import Scenario
from tank_trials.runs import Run

SUFFIXES = {"m_s": "m/s", "rad_s": "rad/s", "deg_s": "°/s", "per_hour": "per hour", "deg": "°"}
SUFFIXES |= {"m": "m", "s": "s", "pa": "Pa", "hz": "Hz", "rad": "rad", "j": "J", "w": "W"}
WORDS = {"mae": "mean absolute error in", "rms": "RMS", "coverage90": "coverage of 90% intervals"}
# A setting's description begins with its unit, as in "m/s, the fastest ...".
UNIT = re.compile(r"(?:[mµk]?[ms]|k?Pa|Hz|rad|kg|N|V|W)(?:/[a-z]+)?[²³]?(?=[ ,.;:]|$)")


def metric_words(key: str) -> tuple[str, str]:
    """`source_error_m` is ("Source error", "m")."""
    parts, unit = [], ""
    for part in key.split("."):
        if suffix := next((s for s in SUFFIXES if part.endswith(f"_{s}")), None):
            part, unit = part.removesuffix(f"_{suffix}"), SUFFIXES[suffix]
        parts.append(" ".join(WORDS.get(word, word) for word in part.split("_")))
    return _capital(", ".join(parts)), unit


class Labels:
    def __init__(self, groups: Sequence[Group]) -> None:
        self._groups = groups
        self._keys = list(groups[0].settings)
        self._names = {key: self._short_name(key) for key in self._keys}
        self._values = {key: _shortened({g.settings[key] for g in groups}) for key in self._keys}

    def axis(self, key: str) -> str:
        unit = self._units[key]
        return _capital(self._names[key]) + f" ({unit})" * bool(unit)

    def value(self, group: Group, key: str) -> str:
        """A file by its name alone, unless another has that name too."""
        return self._values[key][group.settings[key]]

    def of(self, group: Group, keys: Sequence[str]) -> str:
        """Such as "spacing = 0.04 m, policy = gradient"."""
        given = (key for key in keys if group.settings[key] != ABSENT)
        parts = (
            f"{self._names[k]} = {self.value(group, k)} {self._units[k]}".strip() for k in given
        )
        return ", ".join(dict.fromkeys(parts)) or ("the rest" if keys else "all runs")

    def of_groups(self, keys: Sequence[str] | None = None) -> list[str]:
        """By all their settings, or by some `keys`."""
        return [self.of(group, self._keys if keys is None else keys) for group in self._groups]

    def _short_name(self, key: str) -> str:
        """Its last word, unless another key with other values ends so too."""
        last = key.rpartition(".")[2]
        namesakes = [other for other in self._keys if other.rpartition(".")[2] == last]
        clash = any(g.settings[k] != g.settings[key] for g in self._groups for k in namesakes)
        return re.sub(r"[._]", " ", key if clash else last)

    @cached_property
    def _units(self) -> dict[str, str]:
        runs = {group.members[0].settings["system"]: group.members[0].run for group in self._groups}
        scenarios = [Run(folder).scenario for folder in runs.values()]
        return {key: max(_unit(key, each) for each in scenarios) for key in self._keys}


def _unit(key: str, scenario: Scenario) -> str:
    roots: list[object] = [
        scenario,
        scenario.robots,
        {n: r.nodes for n, r in scenario.robots.items()},
    ]
    roots += [part for robot in scenario.robots.values() for part in (robot, robot.nodes)]
    *parents, last = key.split(".")
    for holder in roots:
        for word in parents:
            holder = holder.get(word) if isinstance(holder, dict) else getattr(holder, word, None)
        if isinstance(holder, BaseModel) and (field := type(holder).model_fields.get(last)):
            return match[0] if (match := UNIT.match(field.description or "")) else ""
    return ""


def _shortened(values: set[str]) -> dict[str, str]:
    short = {value: Path(value).name if value.startswith("/") else value for value in values}
    return short if len(set(short.values())) == len(values) else {value: value for value in values}


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
