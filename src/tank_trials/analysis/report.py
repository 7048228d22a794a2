"""A run's metrics.json and report.html."""

import base64
import json
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from neuromast_core.files import write_text
from tank_trials.analysis.findings import Analysis, Findings, Recording
from tank_trials.analysis.series import read_series
from tank_trials.bags.reader import Bag
from tank_trials.graph.loading import scenario_text
from tank_trials.graph.scenario import Scenario
from tank_trials.runs import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

METRICS_VERSION = 1


@dataclass(frozen=True)
class Report:
    findings: dict[str, Findings]
    """By robot."""
    notices: list[str]
    """Faults of the recording."""

    @property
    def metrics(self) -> dict[str, Any]:
        robots = {name: findings.metrics for name, findings in self.findings.items()}
        return {"version": METRICS_VERSION, "robots": robots, "notices": self.notices}

    @property
    def headlines(self) -> list[str]:
        results = [f"{name}: {findings.headline}" for name, findings in self.findings.items()]
        return results + [f"Warning: {notice}" for notice in self.notices]


def analyse(run: Run, scenario: Scenario) -> Report:
    analyses: dict[str, Analysis] = {
        name: resolve_name(robot.kind.analysis) for name, robot in scenario.robots.items()
    }
    columns = {
        f"/{name}/{topic}": extract
        for name, analysis in analyses.items()
        for topic, extract in analysis.columns.items()
    }
    series, notices = read_series(Bag(run.bag), columns)
    findings = {}
    for name, analysis in analyses.items():
        own = {t: series[f"/{name}/{t}"] for t in analysis.columns if f"/{name}/{t}" in series}
        findings[name] = analysis.examine(Recording(scenario, name, own))
    return Report(findings, notices)


def write_report(run: Run) -> Report:
    scenario = run.scenario
    report = analyse(run, scenario)
    write_text(run.metrics_file, json.dumps(report.metrics, indent=2, allow_nan=False) + "\n")
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = pages.get_template("report.html.jinja").render(
        scenario=scenario,
        scenario_text=scenario_text(scenario),
        record=run.record(),
        report=report,
        picture=_embedded,
    )
    write_text(run.report_file, page)
    return report


def _embedded(draw: Callable[[], "Figure"]) -> str:
    picture = BytesIO()
    draw().savefig(picture, format="png", dpi=120)
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
