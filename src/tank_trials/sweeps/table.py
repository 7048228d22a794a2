"""A sweep's table: a row for each robot of each run."""

from collections.abc import Mapping
from typing import Any

from tank_trials.analysis.differences import flattened
from tank_trials.analysis.report import stored_metrics
from tank_trials.graph.scenario import Scenario
from tank_trials.runs import TAG, Run
from tank_trials.sweeps.design import PlannedRun


def fault_of(run: Run) -> str | None:
    """Why a trial should be repeated, if it should."""
    record = run.record()
    if record["outcome"] != "completed":
        return str(record.get("failure") or f"it was {record['outcome']}")
    if not stored_metrics(run):
        return "it has no metrics"
    return "; ".join(record.get("faults", ())) or None


def rows_of(
    planned: PlannedRun, scenario: Scenario, run: Run | None, fault: str | None
) -> list[dict[str, Any]]:
    """A run that could not start has rows too, which say so."""
    metrics = stored_metrics(run) if run else {}
    rows = []
    for name, robot in scenario.robots.items():
        row = {"run": planned.name, **planned.varied, "repeat": planned.repeat}
        row |= {"seed": planned.overrides.seed, "robot": name, "system": robot.system}
        row |= {TAG + tag: value for tag, value in (run.tags if run else planned.tags).items()}
        row |= {"outcome": run.record()["outcome"] if run else "failed", "fault": fault}
        found = _under(metrics, "robots", name) | _under(metrics, "fleets", robot.system, "fleet.")
        rows.append(row | {key: value for key, value in found.items() if key not in row})
    return rows


def _under(metrics: Mapping[str, Any], kind: str, name: str, prefix: str = "") -> dict[str, Any]:
    return dict(flattened(metrics.get(kind, {}).get(name, {}), prefix))
