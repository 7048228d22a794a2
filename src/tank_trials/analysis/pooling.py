"""Runs grouped by the settings that differ between them, with like runs pooled."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from neuromast_core.errors import InputError, unknown
from neuromast_core.terminal import Advance, unseen
from tank_trials.analysis.members import ABSENT, Member, members_of
from tank_trials.analysis.metrics import Metric
from tank_trials.analysis.proportions import Proportion, Rate
from tank_trials.analysis.recordings import read_recordings
from tank_trials.analysis.report import report_of, rescored
from tank_trials.graph.system import find_system
from tank_trials.runs import TAG, Run

NEVER_POOLED = ("system", "criterion")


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
    by: list[str]
    """The keys that were asked for, by their full names."""


def pool(
    runs: Sequence[Run],
    scoring: Sequence[str] = (),
    ignore: Sequence[str] = (),
    advance: Advance = unseen,
    *,
    metric: Metric | None = None,
    by: Sequence[str] = (),
) -> Pooled:
    """Each run is scored afresh from its bag, so that all meet the same `scoring`.

    The members are those that have the `metric`, or else successes to count. The keys in `by` set
    groups apart even if they are only tags or circumstances.
    """
    members: list[Member] = []
    left_out: dict[str, str] = {}
    notices = []
    paths: dict[str, str] = {}
    offered: set[str] = set()
    for done, run in enumerate(dict.fromkeys(runs)):
        advance(done / len(runs))
        if reason := _unfit(run, whole=metric is not None):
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
        found = members_of(recordings, report, paths)
        offered.update(*map(Metric.names_in, found))
        chosen = metric.holders(found) if metric else [m for m in found if m.success or m.finds]
        members += chosen
        served = {member.settings["system"] for member in chosen if member.fleet}
        for each in found:
            if not (each in chosen or each.fleet or each.settings["system"] in served):
                lacking = metric.name if metric else "successes to count"
                left_out[each.name] = f"it has no {lacking}: {report.findings[each.robot].headline}"
    if not members and metric and offered:
        raise unknown("metric", metric.name, offered)
    if not members:
        reasons = "; ".join(f"{name} ({why})" for name, why in left_out.items())
        hint = "; name a --metric" if offered else ""
        raise InputError(f"nothing is left to compare: {reasons}{hint}")

    by = [_full_name(key, members) for key in by]
    if both := set(by) & set(ignore):
        raise InputError(f"{min(both)} cannot both be ignored and set groups apart")
    members = [
        replace(m, settings={k: m.circumstances.get(k, ABSENT) for k in by} | m.settings)
        if by
        else m
        for m in members
    ]
    keys = list(dict.fromkeys([*by, *_differing_keys(members, ignore)]))
    groups: dict[tuple[str, ...], dict[object, Member]] = {}
    for member in sorted(members, key=lambda member: member.size, reverse=True):
        values = (member.settings.get(key, ABSENT) for key in keys)
        group = groups.setdefault(tuple(_shown(value, paths) for value in values), {})
        if (kept := group.setdefault(member.swim, member)) is not member:
            left_out[member.name] = f"the same swim as {kept.name}"
    ordered = sorted(groups, key=lambda values: list(map(_natural, values)))
    return Pooled(
        [Group(dict(zip(keys, v, strict=True)), list(groups[v].values())) for v in ordered],
        left_out,
        notices,
        by,
    )


def _unfit(run: Run, *, whole: bool) -> str | None:
    try:
        record, scenario = Run.open(run.folder).record(), run.scenario
    except InputError as error:
        return str(error)
    if reason := record.get("excluded"):
        return f"excluded: {reason}"
    if whole and record["outcome"] in ("failed", "unfinished"):
        return f"it did not run to its end: {record.get('failure') or record['outcome']}"
    if scenario.replay and record["outcome"] != "completed":
        return "the replay was cut short"
    return None if run.bag.exists() else "it has no bag"


def _full_name(key: str, members: Sequence[Member]) -> str:
    known = {name for member in members for name in (*member.settings, *member.circumstances)}
    policies = {find_system(member.settings["system"]).policy_key for member in members}
    aliases = policies if key == "policy" and len(policies) == 1 else ()
    own = {key.removeprefix(f"{member.robot}.") for member in members}
    for name in (key, *aliases, TAG + key, *(own if len(own) == 1 else ())):
        if name in known:
            return name
    raise unknown("setting or tag", key, known)


def _shown(value: str, paths: dict[str, str]) -> str:
    """A digest as its path, with enough of itself to tell apart the files that had that path."""
    if value not in paths:
        return value
    return paths[value] + f" #{value[:8]}" * (list(paths.values()).count(paths[value]) > 1)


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
