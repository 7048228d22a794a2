"""The part of a robot's report that is about the whiskers that it carries."""

from dataclasses import replace

from tank_trials.analysis.findings import TRUTH, Analysis, Findings, Recording
from tank_trials.graph.system import TANK_LINK
from whisker_perception.report import analysis

UNLEARNT = (
    "wakes and sources are withheld, since the whiskers' estimator learnt on a fixed head, and "
    "takes a robot's own surge for a wake"
)


def examine(recording: Recording) -> Findings:
    """The ground truth is the robot's own, and no source's."""
    fixed = recording.robot.sensors["whiskers"].link == TANK_LINK
    unused = {TRUTH} if fixed else {TRUTH, "source"}
    series = {topic: each for topic, each in recording.series.items() if topic not in unused}
    findings = analysis.examine(replace(recording, series=series))
    if fixed or not findings.metrics:
        return findings
    return replace(
        findings,
        headline=f"{findings.metrics['frames']} frames",
        metrics=findings.metrics | {"wake_share": None},
        notices=[UNLEARNT],
    )


ANALYSIS = Analysis({t: c for t, c in analysis.ANALYSIS.columns.items() if t != TRUTH}, examine)
