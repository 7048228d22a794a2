"""Pictures of a stroke, with the robot as it makes it."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib.animation import PillowWriter
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from scipy.spatial import ConvexHull

from neuromast_core.arrays import Floats
from neuromast_core.figures import new_figure
from neuromast_core.terminal import Advance
from seamour_gait.joints import GROUPS
from seamour_gait.method.kinematics import Solid, link_poses
from seamour_gait.method.robot import Robot
from seamour_gait.method.strokes import Stroke

HULL, FLIPPER = "#8c959f", "#d55e00"
VIEWS = {"from the right": (0, 2, -1), "from above": (0, 1, 2), "from ahead": (1, 2, 0)}
"""The axes across and up the page, and the one that points at the viewer."""
FRAME_RATE, MOST_FRAMES = 20, 80

_CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) / 2
_AROUND, _ALONG = np.meshgrid(np.linspace(0, 2 * np.pi, 25), np.linspace(0, np.pi, 13))
_BALL = np.stack([np.cos(_ALONG), *np.sin(_ALONG) * [np.cos(_AROUND), np.sin(_AROUND)]], -1) / 2


def stroke_figure(stroke: Stroke, robot: Robot) -> Figure:
    """Angles and speeds, over the robot at six moments."""
    figure = new_figure(9, 7)
    rows = figure.add_gridspec(2, height_ratios=(3, 2))
    plots, drawings = figure.add_subfigure(rows[0]), figure.add_subfigure(rows[1])
    angle, speed = plots.subplots(2, sharex=True)
    time, beats = np.linspace(0, stroke.period, 601), stroke.beats()
    angles, rates = (np.degrees(each[0]) for each in beats.at(time))
    for name, knots in stroke.joints.items():
        (line,) = angle.plot(time, angles[GROUPS[name][0]], label=name)
        angle.plot(*np.transpose(knots), "o", color=line.get_color(), ms=4)
        speed.plot(time, rates[GROUPS[name][0]])
    for side in (-1, 1):
        speed.axhline(side * robot.max_speed_deg_s, color=HULL, ls="--", lw=0.8)
    angle.set(ylabel="angle (°)")
    angle.legend(frameon=False)
    speed.set(xlabel="time (s)", ylabel="speed (°/s)")

    # Evenly along the joints' travel, since a stroke may rest for most of its cycle.
    travel = np.cumsum(np.abs(rates).sum(axis=0) + 1e-9)
    moments = np.searchsorted(travel, travel[-1] * (np.arange(6) + 0.5) / 6)
    for column, moment in zip(drawings.subplots(3, 6).T, moments, strict=True):
        _draw(_views(column), link_poses(robot, np.radians(angles[:, moment])))
        column[0].set_title(f"{time[moment]:.2f} s", fontsize="medium")
    return figure


def save_animation(stroke: Stroke, robot: Robot, path: Path, advance: Advance) -> None:
    """One cycle in real time, as a GIF."""
    figure = Figure(figsize=(9, 2.4))
    panels = figure.subplots(1, len(VIEWS), gridspec_kw={"left": 0, "right": 1, "wspace": 0})
    rate = min(FRAME_RATE, int(MOST_FRAMES / stroke.period))
    times = np.linspace(0, stroke.period, round(rate * stroke.period), endpoint=False)
    views, writer = _views(panels), PillowWriter(fps=rate)
    for axes, view in zip(panels, VIEWS, strict=True):
        axes.set_title(view, fontsize="medium", y=1)
    clock = figure.text(0.01, 0.03, "")
    with writer.saving(figure, path, dpi=100):
        for time, angles in zip(times, stroke.beats().at(times)[0][0].T, strict=True):
            _draw(views, link_poses(robot, angles))
            clock.set_text(f"{time:.2f} s")
            writer.grab_frame()
            advance(time / stroke.period)


def _views(panels: Iterable[Axes]) -> list[PolyCollection]:
    """An empty drawing for each of `VIEWS`."""
    drawings = []
    for axes, (across, _, _) in zip(panels, VIEWS.values(), strict=True):
        reach = (-0.8, 0.5) if across == 0 else (-0.65, 0.65)
        axes.set(xlim=reach, ylim=(-0.46, 0.46), aspect="equal")
        axes.set_axis_off()
        drawings.append(PolyCollection([], edgecolor="white", linewidth=0.4))
        axes.add_collection(drawings[-1], autolim=False)
    return drawings


def _draw(views: list[PolyCollection], solids: list[Solid]) -> None:
    for drawing, (across, up, towards) in zip(views, VIEWS.values(), strict=True):
        nearness = [s.position[abs(towards)] * (-1 if towards < 0 else 1) for s in solids]
        far_to_near = [solids[index] for index in np.argsort(nearness, kind="stable")]
        drawing.set_verts([_outline(solid, [across, up]) for solid in far_to_near])
        drawing.set_facecolor([FLIPPER if s.shape == "box" else HULL for s in far_to_near])


def _outline(solid: Solid, axes: list[int]) -> Floats:
    unit = _CORNERS if solid.shape == "box" else _BALL.reshape(-1, 3)
    points = (solid.position + (unit * solid.size) @ solid.rotation.T)[:, axes]
    outline: Floats = points[ConvexHull(points).vertices]
    return outline
