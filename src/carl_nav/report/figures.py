"""The pictures in a plume trial's report."""

from typing import TYPE_CHECKING

import numpy as np

from carl_nav.method.pitot import PAIRS
from carl_nav.method.scores import Scores, Traces
from neuromast_core.arrays import Flags, Floats
from neuromast_core.figures import new_figure
from tank_trials.analysis.overview import draw_paths, tank_figure
from tank_trials.analysis.proportions import Proportion
from tank_trials.graph.loading import read_scenario
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.water import Water

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FOUND, MISSED = "#d55e00", "#59636e"
TRACE_POINTS = 3000
PAPER_SUCCESS = {"random": 0.14, "gradient": 0.37}  # in the tank, figure 2E


def is_the_papers(water: Water) -> bool:
    """Whether the paper's figures of success may be drawn beside ones from this water."""
    return water.model_dump() == read_scenario("plume").water.model_dump()


def path_figure(
    scenario: Scenario,
    traces: Traces,
    scores: Scores,
    found: Flags,
    radius: float,
    sources: Floats | None,
) -> "Figure":
    from matplotlib.patches import Circle

    figure, axes = _tank(scenario, sources)
    succeeding = _within(traces.time, scores.start[found], scores.end[found])
    weight = float(np.clip(40 / max(len(found), 1), 0.3, 1.0))
    axes.plot(*traces.position.T, color=MISSED, lw=0.7 * weight, label="path")
    finds = np.where(succeeding[:, None], traces.position, np.nan)
    axes.plot(*finds.T, color=FOUND, lw=1.4 * weight, label="episodes that found a jet")
    axes.plot(*traces.position[np.isfinite(traces.position[:, 0])][0], "ko", label="release")
    for centre in scenario.water.centres.tolist():
        axes.add_patch(Circle(centre, radius, fill=False, color="black", ls="--", zorder=3))
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    return figure


def fleet_figure(scenario: Scenario, paths: dict[str, Floats], sources: Floats | None) -> "Figure":
    figure, axes = _tank(scenario, sources)
    draw_paths(axes, paths)
    figure.legend(loc="outside upper center", ncols=5, frameon=False)
    return figure


def sensor_figure(traces: Traces, scores: Scores, found: Flags) -> "Figure":
    figure = new_figure(9, 4.5)
    pressure, depth = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    origin = traces.time[0]
    for name, trace in zip(PAIRS, traces.dynamic_pressure.T, strict=True):
        pressure.plot(*_envelope(traces.time - origin, trace), lw=0.6, label=name)
    depth.plot(*_envelope(traces.time - origin, traces.depth), lw=0.8, color=MISSED)
    spans = list(zip(scores.start[found] - origin, (scores.end - scores.start)[found], strict=True))
    for axes in (pressure, depth):
        shade = axes.get_xaxis_transform()
        axes.broken_barh(spans, (0, 1), transform=shade, color=FOUND, alpha=0.12, lw=0)
        axes.margins(x=0)
    pressure.set(ylabel="ΔP (Pa)")
    depth.set(ylabel="depth (m)", xlabel="time (s)")
    depth.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    return figure


def success_figure(rates: dict[str, Proportion], paper: float | None) -> "Figure":
    figure = new_figure(9, 0.9 + 0.45 * len(rates))
    axes = figure.subplots()
    for row, rate in enumerate(rates.values()):
        axes.plot(100 * np.array(rate.interval), [row, row], color=FOUND, lw=2)
        axes.plot(100 * (rate.rate or 0), row, "o", color=FOUND, clip_on=False)
    if paper is not None:
        axes.axvline(100 * paper, color=MISSED, ls=":", label="the paper's tank")
        axes.legend(frameon=False, loc="center right")
    axes.set_yticks(range(len(rates)), list(rates))
    axes.set(xlim=(0, 100), ylim=(len(rates) - 0.5, -0.5), xlabel="success (%)")
    return figure


def _tank(scenario: Scenario, sources: Floats | None) -> "tuple[Figure, Axes]":
    figure, axes = tank_figure(scenario)
    if sources is not None and len(sources):
        (x, y), (dx, dy) = sources[:, :2].T, 2 * np.sqrt(sources[:, 2:].T)
        axes.errorbar(x, y, dy, dx, "none", color="black", zorder=4, label="sources, ± 2σ")
    return figure, axes


def _within(time: Floats, starts: Floats, ends: Floats) -> Flags:
    return np.searchsorted(starts, time, side="right") > np.searchsorted(ends, time)


def _envelope(time: Floats, trace: Floats) -> tuple[Floats, Floats]:
    """A long trace as the least and greatest of each stretch, which draws the same."""
    if len(time) <= 2 * TRACE_POINTS:
        return time, trace
    edges = np.linspace(0, len(time), TRACE_POINTS // 2, endpoint=False).astype(int)
    extremes = np.column_stack([np.fmin.reduceat(trace, edges), np.fmax.reduceat(trace, edges)])
    return np.repeat(time[edges], 2), extremes.ravel()
