"""The part of a robot's report that is about the whiskers that it carries."""

from dataclasses import replace

from tank_trials.analysis.findings import TRUTH, Analysis, Findings, Recording
from whisker_perception.report import analysis

UNLEARNT = (
    "the whiskers' estimator learnt on a head held in a steady stream behind a cylinder, so here "
    "its wakes and sources may be of the robot's own motion"
)


def examine(recording: Recording) -> Findings:
    """The ground truth is the robot's own, and no source's."""
    series = {topic: each for topic, each in recording.series.items() if topic != TRUTH}
    findings = analysis.examine(replace(recording, series=series))
    return replace(findings, notices=[UNLEARNT] if findings.metrics.get("wake_share") else [])


ANALYSIS = Analysis({t: c for t, c in analysis.ANALYSIS.columns.items() if t != TRUTH}, examine)
