"""The tank from above: its walls, its obstacles, its flow, and the robots' paths."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.figures import new_figure
from tank_trials.analysis.findings import TRUTH
from tank_trials.analysis.recordings import Recordings
from tank_trials.graph.scenario import Scenario

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SHADED_CELLS, ARROWS = 30_000, 350
SOLID, ARROW = "#59636e", "#7d8894"
PATHS = ("#d55e00", "#009e73", "#cc79a7", "#e69f00", "#1c2530", "#7a3fbf", "#8c564b", "#d62728")
FAINT = 0.005  # m/s; slower flow is not drawn


def tank_figure(scenario: Scenario, *paths: Floats) -> "tuple[Figure, Axes]":
    """The water at the start, at the jets' depth, with room for any `paths` [n, 2] outside it."""
    tank = scenario.water.geometry
    points = np.vstack([(0, 0), tank.size, *paths])
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    (left, bottom), (right, top) = low - (margin := 0.01 * max(high - low)), high + margin
    figure = new_figure(9, min(7.6 * (top - bottom) / (right - left) + 1.3, 7))
    axes = figure.subplots()
    draw_flow(axes, scenario)
    wall, *obstacles = tank.outlines()
    axes.plot(*wall.T, color=SOLID, lw=1.5)
    for outline in obstacles:
        axes.fill(*outline.T, color=SOLID)
    axes.set(xlabel="x (m)", ylabel="y (m)", xlim=(left, right), ylim=(bottom, top), aspect="equal")
    return figure, axes


def overview_of(recordings: Recordings) -> "Callable[[], Figure] | None":
    """None for a robot that is alone in a plain tank, whose own section has its path."""
    scenario, water = recordings.scenario, recordings.scenario.water
    if len(scenario.robots) == 1 and water.geometry.plain and not water.level_flows():
        return None
    series = {name: recordings.tracked(name).series for name in recordings.robots}
    paths = {name: each[TRUTH].values[:, :2] for name, each in series.items() if TRUTH in each}
    return partial(overview_figure, scenario, paths) if paths else None


def overview_figure(scenario: Scenario, paths: Mapping[str, Floats]) -> "Figure":
    figure, axes = tank_figure(scenario, *paths.values())
    draw_paths(axes, paths)
    figure.legend(loc="outside upper center", ncols=5, frameon=False)
    return figure


def draw_paths(axes: "Axes", paths: Mapping[str, Floats]) -> None:
    """Each from a dot."""
    for number, (name, path) in enumerate(paths.items()):
        colour = PATHS[number % len(PATHS)]
        axes.plot(*path.T, "-o", color=colour, lw=0.9, markevery=[0], label=name)


def draw_flow(axes: "Axes", scenario: Scenario) -> None:
    """Shading for the upward flow, and arrows for the horizontal."""
    water, tank = scenario.water, scenario.water.geometry
    try:
        flow = water.field(scenario.seed)
    except InputError:  # the recording stands without it
        axes.set_title("The flow is not drawn: its file has gone or changed.", fontsize="small")
        return
    points = tank.grid(SHADED_CELLS, water.jet.depth)
    upflow = np.where(tank.clearance(points) > 0, flow.upflow(points, 0.0), 0)
    if (fastest := np.abs(upflow).max()) > FAINT:
        sinks = upflow.min() < -0.1 * fastest
        image = axes.imshow(
            np.ma.masked_inside(upflow, -FAINT, FAINT),
            origin="lower",
            extent=(0, tank.size[0], 0, tank.size[1]),
            cmap="RdBu" if sinks else "Blues",
            vmin=-fastest * sinks,
            vmax=fastest,
        )
        axes.figure.colorbar(image, label="upward flow (m/s)", shrink=0.9, pad=0.02)

    points = tank.grid(ARROWS, water.jet.depth)
    spacing, points = tank.size[0] / points.shape[1], points[tank.clearance(points) > 0]
    level = flow.velocity(points, 0.0)[:, :2]
    speed = np.hypot(*level.T)
    if (moving := speed > FAINT).any():
        usual = float(f"{np.percentile(speed[moving], 90):.1g}")
        where, scale = (*points[moving, :2].T, *level[moving].T), 1.2 * usual / spacing
        arrows = axes.quiver(*where, color=ARROW, scale=scale, scale_units="x", width=0.002)
        axes.quiverkey(arrows, 0.98, 1.03, usual, f"horizontal flow, {usual:g} m/s", labelpos="W")
        axes.set_title(" ", fontsize="small")  # room for that key
