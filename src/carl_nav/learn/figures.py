"""The pictures of `plume explain` and `plume study`. Panels keep the paper's letters."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from carl_nav.learn.explanation import GRADIENT_EDGES, Explanation
from carl_nav.learn.scoring import Metrics
from carl_nav.method.pitot import PAIRS
from carl_nav.method.policies import ACTIONS
from carl_nav.report.figures import FOUND, MISSED, PAPER_SUCCESS, is_the_papers
from neuromast_core.arrays import Floats
from neuromast_core.figures import new_figure, save_figure
from tank_trials.graph.water import Water

PAPER: dict[str, Any] = {
    "success": PAPER_SUCCESS | {"ddqn": 0.34},  # the network's is from the paper's simulation
    "gradient_by_spacing": {"0.4": 0.17, "1.2": PAPER_SUCCESS["gradient"]},
    "centre_speed_m_s": 0.58,
    "noise_exceeds_flow_beyond_d": 2.5,
}
"""The values that its text states. None is read off a plot."""
COLOURS = {"random": MISSED, "gradient": FOUND, "ddqn": "#0072b2", "distilled": "#009e73"}
PAPER_MARK: dict[str, Any] = {"marker": "D", "ls": "", "mfc": "white", "color": "k", "zorder": 4}


def save(figure: Figure, path: Path) -> None:
    figure.supxlabel("simulated", x=0.995, ha="right", color=MISSED, size="small")
    save_figure(figure, path)


def explanation_figure(explanation: Explanation) -> Figure:
    figure = new_figure(10, 3.8)
    actions, importance = figure.subplots(1, 2, width_ratios=(2, 1))
    _draw_actions(actions, explanation.numbers)
    _draw_importance(importance, [explanation.numbers])
    return figure


def learning_figure(
    water: Water, study: dict[str, Any], example: Floats, rule_threshold: float
) -> Figure:
    """`example` is a path of the first network, [steps, 2] in m."""
    figure = new_figure(10, 6.8)
    panels = figure.subplot_mosaic("BC\nDE", width_ratios=(3, 2))
    networks = study["networks"]
    _draw_actions(panels["B"], networks[0])
    _draw_rule(panels["B"], rule_threshold, "gradient", ":")
    _draw_importance(panels["C"], networks)
    _draw_example(panels["D"], water, example)

    rates = {
        "random": [study["policies"]["random"]["success"]],
        "ddqn": [network["ddqn"]["success"] for network in networks],
        "distilled": [network["rule"]["success"] for network in networks],
        "gradient": [study["policies"]["gradient"]["success"]],
    }
    _draw_bars(panels["E"], {name: 100 * np.array(row, float) for name, row in rates.items()})
    if is_the_papers(water):
        percents = [100 * rate for rate in PAPER["success"].values()]
        panels["E"].plot(list(PAPER["success"]), percents, label="paper", **PAPER_MARK)
        panels["E"].legend(loc="upper left")
    panels["E"].set(ylabel="success (%)")
    seed, seeds = f"seed {networks[0]['seed']}", f"mean ± SD of {len(networks)} seeds"
    titles = (f"Policy, {seed}", f"SHAP, {seeds}", f"A find, {seed}", f"Success, {seeds}")
    for letter, title in zip("BCDE", titles, strict=True):
        panels[letter].set_title(f"{letter}  {title}", loc="left", size="medium")
    return figure


def spacing_figure(water: Water, rows: Sequence[Metrics]) -> Figure:
    figure = new_figure(9, 3.6)
    detection, success = figure.subplots(1, 2, sharex=True)
    ratios = [row["spacing_d"] for row in rows]
    for policy in ("random", "gradient"):
        _draw_sweep(detection, ratios, rows, policy, "detection")
        _draw_sweep(success, ratios, rows, policy, "success")
    if is_the_papers(water):
        stated = PAPER["gradient_by_spacing"]
        percents = [100 * rate for rate in stated.values()]
        success.plot(list(map(float, stated)), percents, label="paper, gradient", **PAPER_MARK)
        random, square = 100 * PAPER["success"]["random"], PAPER_MARK | {"marker": "s"}
        success.plot(ratios[-1], random, label="paper, random", **square)
    detection.set(ylabel="episodes with an encounter (%)", ylim=(0, 104))
    success.set(ylabel="success (%)", ylim=(0, None))
    success.legend(frameon=False, ncols=2, loc="lower center", fontsize="small")
    for axes, title in ((detection, "C  Detection, by noise too"), (success, "D  Success")):
        axes.set(xlabel="sensor spacing L/D", xticks=ratios)
        axes.set_title(title, loc="left", size="medium")
    return figure


def strength_figure(rows: Sequence[Metrics]) -> Figure:
    figure = new_figure(9, 3.6)
    speeds = [row["speed_m_s"] for row in rows]
    labels = {"success": "success (%)", "finds_per_hour": "finds an hour"}
    for axes, (metric, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
        for policy in ("random", "gradient", "ddqn"):
            _draw_sweep(axes, speeds, rows, policy, metric)
        axes.axvline(PAPER["centre_speed_m_s"], color="k", ls=":", lw=1, label="paper's jet")
        axes.set(xlabel="speed at the jet's centre (m/s)", ylabel=label, ylim=(0, None))
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False
    )
    return figure


def traverse_figure(numbers: dict[str, list[float | None]]) -> Figure:
    figure = new_figure(7, 4)
    axes = figure.subplots()
    offset = np.array(numbers["offset_d"], float)
    true, spread, measured, error = (
        np.array(numbers[name], float) / PAPER["centre_speed_m_s"]
        for name in ("true_mean", "true_deviation", "measured_mean", "measured_deviation")
    )
    axes.fill_between(offset, true - spread, true + spread, color=MISSED, alpha=0.2, lw=0)
    axes.plot(offset, true, color=MISSED, label="flow ± SD")
    axes.errorbar(offset, measured, error, fmt="o", ms=4, color=FOUND, label="CARL ± SD")
    axes.plot(0, 1, label="paper: centre", **PAPER_MARK)
    reach = PAPER["noise_exceeds_flow_beyond_d"]
    axes.axvline(-reach, color="k", ls=":", lw=1, label="paper: noise = flow")
    axes.axvline(reach, color="k", ls=":", lw=1)
    axes.set(xlabel="x / D", ylabel=f"upward speed / {PAPER['centre_speed_m_s']} m/s")
    figure.legend(frameon=False, loc="outside upper center", ncols=4, fontsize="small")
    return figure


def _draw_actions(axes: Axes, network: Metrics) -> None:
    """In each bin of the gradient, a disc's area is the share of decisions for that direction."""
    actions = network["actions"]
    counts = np.array(actions["counts"])
    x, y = np.meshgrid((GRADIENT_EDGES[1:] + GRADIENT_EDGES[:-1]) / 2, actions["directions_deg"])
    areas = 90 * counts / counts.sum(axis=0).clip(min=1)
    axes.scatter(x, y, areas, color=COLOURS["ddqn"], lw=0, label="ddqn, share of decisions")
    axes.set(xlabel="ΔP left − ΔP right (Pa)", ylabel="direction, left positive (°)")
    axes.set(yticks=np.degrees(ACTIONS), xlim=GRADIENT_EDGES[[0, -1]], ylim=(-68, 84))
    _draw_rule(axes, network["rule"]["threshold_pa"], "distilled", "-")


def _draw_rule(axes: Axes, threshold: float, name: str, style: str) -> None:
    edge = max(GRADIENT_EDGES[-1], threshold)
    axes.plot(
        [-edge, -threshold, -threshold, threshold, threshold, edge],
        np.degrees(ACTIONS[-1]) * np.repeat([-1, 0, 1], 2),
        style,
        color=COLOURS[name],
        label=f"{name}, {threshold:.0f} Pa",
    )
    axes.legend(frameon=False, loc="upper center", ncols=3, fontsize="small")


def _draw_importance(axes: Axes, networks: Sequence[Metrics]) -> None:
    _draw_bars(axes, {pair: np.array([n["shap_deg"][pair] for n in networks]) for pair in PAIRS})
    axes.set(ylabel="mean |SHAP| of the direction (°)")


def _draw_bars(axes: Axes, samples: dict[str, np.ndarray]) -> None:
    for name, values in samples.items():
        deviation = values.std(ddof=1) if len(values) > 1 else None
        colour = COLOURS.get(name, COLOURS["ddqn"])
        axes.bar(name, values.mean(), yerr=deviation, color=colour, capsize=4)


def _draw_example(axes: Axes, water: Water, path: Floats) -> None:
    for centre in water.centres.tolist():
        axes.add_patch(Circle(centre, water.jet.half_width, color=COLOURS["ddqn"], alpha=0.2))
    axes.plot(*water.centres.T, "k+", label="jets")
    axes.plot(*path.T, ".-", color=FOUND, ms=3, lw=1, label="path")
    axes.plot(*path[:1].T, "ko", ms=5, label="start")
    axes.set(xlim=(0, water.tank[0]), ylim=(0, water.tank[1]), aspect="equal")
    axes.set(xlabel="x (m)", ylabel="y (m)")
    axes.legend(frameon=False, ncols=3, loc="upper center", fontsize="small")


def _draw_sweep(
    axes: Axes, x: Sequence[float], rows: Sequence[Metrics], policy: str, metric: str
) -> None:
    """Success is drawn with its Wilson interval."""
    scale = 1 if metric == "finds_per_hour" else 100
    y = scale * np.array([row[policy][metric] for row in rows], float)
    axes.plot(x, y, "o-", ms=4, color=COLOURS[policy], label=policy)
    if metric == "success":
        low, high = scale * np.array([row[policy]["success_interval"] for row in rows]).T
        axes.vlines(x, low, high, color=COLOURS[policy])
