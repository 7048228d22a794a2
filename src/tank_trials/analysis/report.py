"""A run's metrics.json and report.html."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from neuromast_core.errors import InputError
from neuromast_core.files import write_text
from neuromast_core.terminal import Advance, unseen
from tank_trials.analysis.findings import Findings, Recording
from tank_trials.analysis.recordings import Recordings, analysis_of, read_recordings
from tank_trials.graph.loading import read_scenario
from tank_trials.graph.overrides import Overrides
from tank_trials.graph.scenario import Scenario
from tank_trials.runs import Run

METRICS_VERSION = 1


@dataclass(frozen=True)
class Report:
    findings: dict[str, Findings]
    """By robot."""
    fleets: dict[str, Findings]
    """By system."""
    notices: list[str]
    """Faults of the recording."""
    replay: list[str]
    """How a replay's outputs compare with the recorded ones."""

    @property
    def metrics(self) -> dict[str, Any]:
        return {
            "version": METRICS_VERSION,
            "robots": {name: findings.metrics for name, findings in self.findings.items()},
            "fleets": {system: findings.metrics for system, findings in self.fleets.items()},
            "notices": self.notices,
        }

    @property
    def sections(self) -> dict[str, Findings]:
        """By title."""
        return {f"{name} fleet": findings for name, findings in self.fleets.items()} | self.findings

    @property
    def headlines(self) -> list[str]:
        results = [f"{name}: {findings.headline}" for name, findings in self.sections.items()]
        return [*self.replay, *results, *(f"Warning: {notice}" for notice in self.notices)]


def rescored(run: Run, settings: Sequence[str]) -> Scenario:
    """The run's scenario with other scoring, or with the jets where they really were."""
    if not settings:
        return run.scenario
    changed = read_scenario(run.scenario_file, Overrides(settings=settings))
    judging: Any = {"water": {"jets", "nozzle"}, "robots": {"__all__": {"scoring"}}}
    if changed.model_dump(exclude=judging) != run.scenario.model_dump(exclude=judging):
        raise InputError(
            "only scoring.*, water.jets and water.nozzle can be set here; to change a node's "
            "parameters, use `neuromast replay --set`"
        )
    return changed


def analyse(run: Run, scenario: Scenario) -> Report:
    return _report(read_recordings(run, scenario))


def write_report(
    run: Run, settings: Sequence[str] = (), advance: Advance = unseen, *, page: bool = True
) -> Report:
    """Without the `page`, whose drawing takes most of a short run's time, only metrics.json."""
    return report_on(read_recordings(run, rescored(run, settings), advance), page=page)


def report_on(recordings: Recordings, *, page: bool = True) -> Report:
    """As `write_report`, for a bag that has been read already."""
    run, report = recordings.run, _report(recordings)
    write_text(run.metrics_file, json.dumps(report.metrics, indent=2, allow_nan=False) + "\n")
    if page:
        from tank_trials.analysis.page import report_page  # no trial waits for this to begin

        write_text(run.report_file, report_page(report, recordings.scenario, run.record()))
    return report


def _report(recordings: Recordings) -> Report:
    robots = {name: recordings.tracked(name) for name in recordings.robots}
    findings = {name: _examine(recording) for name, recording in robots.items()}
    fleets = {}
    for system in dict.fromkeys(each.robot.system for each in robots.values()):
        fleet = [each for each in robots.values() if each.robot.system == system]
        examine = analysis_of(fleet[0].robot).examine_fleet
        followed = not any(each.departed for each in fleet)
        if len(fleet) > 1 and followed and examine and (together := examine(fleet)):
            fleets[system] = together
    verdict = _replay_verdict(recordings.run.record().get("replay"))
    return Report(findings, fleets, recordings.notices, verdict)


def _examine(recording: Recording) -> Findings:
    findings = analysis_of(recording.robot).examine(recording)
    metrics = findings.metrics | {"scoring": recording.robot.scoring.model_dump(mode="json")}
    if recording.track_origin:
        findings = replace(findings, facts={**findings.facts, "Position": recording.track_origin})
    if not recording.departed:
        return replace(findings, metrics=metrics)
    return replace(
        findings,
        headline="the replayed commands are not known to be those that it swam by, so these "
        "settings cannot be scored",
        metrics={"as_recorded": metrics},
        facts={"The swim as recorded": findings.headline, **findings.facts},
        success=None,
    )


def _replay_verdict(replay: dict[str, Any] | None) -> list[str]:
    if replay is None:
        return []
    if replay["identical"] is None:
        return ["The recording holds no outputs to compare with."]
    if replay["identical"]:
        return ["The outputs are identical to the recorded ones."]
    first, *later = replay["differences"]
    return [f"First difference: {first}", *(f"Then: {difference}" for difference in later)]
