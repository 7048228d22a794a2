"""A run's metrics.json and report.html."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from neuromast_core.errors import InputError
from neuromast_core.files import write_text
from neuromast_core.terminal import Advance, unseen
from tank_trials.analysis.differences import differences
from tank_trials.analysis.findings import Findings, Recording
from tank_trials.analysis.in_water import analysis_of
from tank_trials.analysis.overview import overview_of
from tank_trials.analysis.recordings import Recordings, read_recordings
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
    faults: list[str]
    """Of the trial or of its recording."""
    replay: list[str]
    """How a replay's outputs compare with the recorded ones."""
    rescored: dict[str, dict[str, Any]]
    """The settings by which it is judged otherwise than the run was, as `was` and `now`."""

    @property
    def notices(self) -> list[str]:
        doubts = [f"{name}: {n}" for name, each in self.sections.items() for n in each.notices]
        return [*self.faults, *doubts]

    @property
    def rescoring(self) -> list[str]:
        return [
            f"Scored with {key}={json.dumps(v['now'])}; the run has {json.dumps(v['was'])}."
            for key, v in self.rescored.items()
        ]

    @property
    def metrics(self) -> dict[str, Any]:
        return {
            "version": METRICS_VERSION,
            "robots": {name: findings.metrics for name, findings in self.findings.items()},
            "fleets": {system: findings.metrics for system, findings in self.fleets.items()},
            "notices": self.notices,
        } | ({"rescored": self.rescored} if self.rescored else {})

    @property
    def sections(self) -> dict[str, Findings]:
        """By title."""
        return {f"{name} fleet": findings for name, findings in self.fleets.items()} | self.findings

    @property
    def headlines(self) -> list[str]:
        results = [f"{name}: {findings.headline}" for name, findings in self.sections.items()]
        warnings = [f"Warning: {notice}" for notice in self.notices]
        return [*self.replay, *self.rescoring, *results, *warnings]


def rescored(run: Run, settings: Sequence[str]) -> Scenario:
    """The run's scenario with other scoring, or with the jets where they really were."""
    if not settings:
        return run.scenario
    changed = read_scenario(run.scenario_file, Overrides(settings=settings), as_written=True)
    judging: Any = {"water": {"jets", "nozzle"}, "robots": {"__all__": {"scoring"}}}
    if changed.model_dump(exclude=judging) != run.scenario.model_dump(exclude=judging):
        raise InputError(
            "only scoring.*, water.jets and water.nozzle can be set here; to change a node's "
            "parameters, use `neuromast replay --set`"
        )
    return changed


def analyse(run: Run, scenario: Scenario) -> Report:
    return report_of(read_recordings(run, scenario))


def write_report(
    run: Run, settings: Sequence[str] = (), advance: Advance = unseen, *, page: bool = True
) -> Report:
    """Without the `page`, whose drawing takes most of a short run's time, only metrics.json."""
    return report_on(read_recordings(run, rescored(run, settings), advance), page=page)


def stored_metrics(run: Run) -> dict[str, Any]:
    """The figures in metrics.json; none if it is absent or damaged, as it can be made again."""
    try:
        metrics = dict(json.loads(run.metrics_file.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
    return {key: metrics.get(key) for key in ("robots", "fleets")}


def report_on(recordings: Recordings, *, page: bool = True) -> Report:
    """As `write_report`, for a bag that has been read already."""
    run, report = recordings.run, report_of(recordings)
    write_text(run.metrics_file, json.dumps(report.metrics, indent=2, allow_nan=False) + "\n")
    if page:
        from tank_trials.analysis.page import report_page  # no trial waits for this to begin

        text = report_page(report, recordings.scenario, run.record(), overview_of(recordings))
        write_text(run.report_file, text)
    return report


def report_of(recordings: Recordings) -> Report:
    robots = {name: recordings.tracked(name) for name in recordings.robots}
    findings = {name: _examine(recording) for name, recording in robots.items()}
    fleets = {}
    for system in dict.fromkeys(each.robot.system for each in robots.values()):
        fleet = [each for each in robots.values() if each.robot.system == system]
        examine = analysis_of(fleet[0].robot).examine_fleet
        followed = not any(each.diverged for each in fleet)
        if len(fleet) > 1 and followed and examine and (together := examine(fleet)):
            fleets[system] = together
    run = recordings.run
    as_run, as_judged = (s.model_dump(mode="json") for s in (run.scenario, recordings.scenario))
    verdict = _replay_verdict(run.record())
    return Report(findings, fleets, recordings.notices, verdict, differences(as_run, as_judged))


def _examine(recording: Recording) -> Findings:
    findings = analysis_of(recording.robot).examine(recording)
    metrics = findings.metrics | {"scoring": recording.robot.scoring.model_dump(mode="json")}
    if lost := recording.control.lost(*recording.span):
        metrics["not_counted_s"] = lost
        told = ", ".join(f"{seconds:.1f} s {cause}" for cause, seconds in lost.items())
        findings = replace(findings, headline=f"{findings.headline}; not counted: {told}")
    if recording.changes:
        metrics["parameter_changes"] = list(recording.changes)
        findings = replace(findings, notices=[*findings.notices, *recording.changes])
    if recording.track_origin:
        findings = replace(findings, facts={**findings.facts, "Position": recording.track_origin})
    if not recording.diverged:
        return replace(findings, metrics=metrics)
    return replace(
        findings,
        headline="the replayed commands are not known to be those that it swam by, so these "
        "settings cannot be scored",
        metrics={"as_recorded": metrics},
        facts={"The swim as recorded": findings.headline, **findings.facts},
        success=None,
        finds=None,
    )


def _replay_verdict(record: dict[str, Any]) -> list[str]:
    if (replay := record.get("replay")) is None:
        return []
    if replay["identical"] is None and record["outcome"] != "completed":
        return ["The replay was cut short. Up to there, no output differs from the recorded one."]
    if replay["identical"] is None:
        return ["The recording holds no outputs to compare with."]
    if replay["identical"]:
        return ["The outputs are identical to the recorded ones."]
    first, *later = replay["differences"]
    return [f"First difference: {first}", *(f"Then: {difference}" for difference in later)]
