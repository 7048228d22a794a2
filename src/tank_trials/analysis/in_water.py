"""What any robot's findings gain from the water: its contacts, and those of its sensors."""

from dataclasses import replace
from functools import partial
from pkgutil import resolve_name

import numpy as np

from tank_trials.analysis.findings import Analysis, Findings, Recording, Series
from tank_trials.graph.plan import CONTACT, robot_topics
from tank_trials.graph.scenario import Robot

PARTING = 0.5  # s free, after which the next touch is a new contact


def analysis_of(robot: Robot) -> Analysis:
    own: Analysis = resolve_name(robot.kind.analysis)
    sensors = {k.name: resolve_name(k.analysis) for k in robot.sensor_kinds if k.analysis}
    columns = dict(own.columns)
    for analysis in sensors.values():
        columns |= analysis.columns
    if CONTACT in robot_topics(robot.kind):
        columns[CONTACT.name] = lambda m: [any((m.vector.x, m.vector.y, m.vector.z))]
    return replace(own, columns=columns, examine=partial(_examine, own, sensors))


def count_contacts(changes: Series) -> int:
    touching, free_for = changes.values[:, 0] > 0, np.diff(changes.time, prepend=-np.inf)
    return int(touching.any()) + int((free_for[touching][1:] >= PARTING).sum())


def _examine(own: Analysis, sensors: dict[str, Analysis], recording: Recording) -> Findings:
    findings = own.examine(_only(own, recording))
    metrics, facts = dict(findings.metrics), dict(findings.facts)
    if changes := recording.series.get(CONTACT.name):
        metrics["contacts"] = count = count_contacts(changes)
        facts["Contacts"] = f"{count}, with the tank, its obstacles or other robots"
    if mounts := recording.robot.sensors:
        facts["Sensors"] = ", ".join(f"{name} on {mount.link}" for name, mount in mounts.items())
    findings = replace(findings, metrics=metrics, facts=facts)
    for name, analysis in sensors.items():
        findings = _joined(findings, name, analysis.examine(_only(analysis, recording)))
    return findings


def _only(analysis: Analysis, recording: Recording) -> Recording:
    """A video's track stays, though no topic holds it."""
    theirs = {CONTACT.name} | {t.name for k in recording.robot.sensor_kinds for t in k.topics}
    series = {t: s for t, s in recording.series.items() if t in analysis.columns or t not in theirs}
    return replace(recording, series=series)


def _joined(robot: Findings, name: str, sensor: Findings) -> Findings:
    by_sensor = robot.metrics.get("sensors", {}) | {name: sensor.metrics}
    return replace(
        robot,
        headline=f"{robot.headline}; {name}: {sensor.headline}",
        metrics=robot.metrics | {"sensors": by_sensor},
        facts={**robot.facts, **{f"{key} ({name})": fact for key, fact in sensor.facts.items()}},
        figures={**robot.figures, **sensor.figures},
        tables=[*robot.tables, *sensor.tables],
        notices=[*robot.notices, *sensor.notices],
    )
