"""The pictures in a gait trial's report."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.figures import new_figure
from seamour_gait.joints import GROUPS, JOINTS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_POINTS = 3000


def swim_figure(time: Floats, path: Floats, marks: Floats, pool: Floats | None) -> "Figure":
    """`path` holds forward and up in m and nose up in degrees. `pool` is that at `marks`."""
    figure = new_figure(9, 6.5)
    panels = figure.subplot_mosaic([["side", "side"], ["velocity", "pitch"]])
    velocity = np.gradient(path[:, :2], time, axis=0)
    shown = slice(None, None, len(time) // MOST_POINTS + 1)
    at_marks = [np.interp(marks, time, column) for column in path.T]
    panels["side"].plot(*path[shown, :2].T, label="this swim")
    panels["side"].plot(*at_marks[:2], "o", color="C0", ms=4)
    panels["side"].set(xlabel="forward (m)", ylabel="up (m)")
    panels["side"].set_aspect("equal", adjustable="datalim")
    panels["velocity"].plot(time[shown], velocity[shown], label=("forward", "up"))
    panels["velocity"].set(xlabel="time (s)", ylabel="velocity (m/s)")
    panels["velocity"].legend(frameon=False)
    panels["pitch"].plot(time[shown], path[shown, 2])
    panels["pitch"].set(xlabel="time (s)", ylabel="nose up (°)")
    if pool is not None:
        panels["side"].plot(
            *pool[:, :2].T, "s--", color="black", ms=4, lw=0.8, label="the paper's pool"
        )
        panels["pitch"].plot(marks[: len(pool)], pool[: len(marks), 2], "s", color="black", ms=4)
    panels["side"].legend(frameon=False)
    return figure


def top_figure(time: Floats, place: Floats, yaw: Floats | None, marks: Floats) -> "Figure":
    """`place` holds x and y in m. `yaw` is in rad, and unknown to a video."""
    figure = new_figure(9, 4)
    panels = figure.subplots(1, 1 if yaw is None else 2, squeeze=False)[0]
    shown = slice(None, None, len(time) // MOST_POINTS + 1)
    x, y = (np.interp(marks, time, column) for column in place.T)
    panels[0].plot(*place[shown].T)
    panels[0].plot(x, y, "o", color="C0", ms=4)
    panels[0].annotate("start", (x[0], y[0]), (0, 8), textcoords="offset points", ha="center")
    panels[0].set(xlabel="x (m)", ylabel="y (m)")
    panels[0].set_aspect("equal", adjustable="datalim")
    if yaw is not None:
        turned = np.degrees(yaw - yaw[0])
        panels[1].plot(time[shown], turned[shown])
        panels[1].set(xlabel="time (s)", ylabel="turned to the left (°)")
        panels[1].update_datalim([(time[0], -5), (time[0], 5)])  # or rounding looks like a turn
    return figure


def steering_figure(time: Floats, track: Floats, waypoints: Floats) -> "Figure":
    """`track` holds x, y and z in m and the heading in rad, and `waypoints` the first three."""
    figure = new_figure(9, 4.5)
    panels = figure.subplot_mosaic([["top", "z"], ["top", "turned"]])
    panels["top"].plot(*track[:, :2].T)
    panels["top"].plot(*waypoints[:, :2].T, "o", color="black", fillstyle="none")
    x, y = track[0, :2]
    panels["top"].annotate("start", (x, y), (0, 8), textcoords="offset points", ha="center")
    panels["top"].set(xlabel="x (m)", ylabel="y (m)")
    panels["top"].set_aspect("equal", adjustable="datalim")
    panels["z"].plot(time, track[:, 2])
    panels["z"].set(ylabel="z (m)")
    panels["turned"].plot(time, np.degrees(track[:, 3] - track[0, 3]))
    panels["turned"].set(xlabel="time (s)", ylabel="turned to the left (°)")
    return figure


def command_figure(time: Floats, angles: Floats) -> "Figure":
    """`angles` are in rad, [times, joints]. A pair that moves as one is drawn once."""
    figure = new_figure(9, 3)
    axes = figure.subplots()
    time, angles = time[:MOST_POINTS], np.degrees(angles[:MOST_POINTS])
    for name, joint in _moving(angles).items():
        axes.plot(time, angles[:, joint], label=name, lw=1)
    axes.set(xlabel="time (s)", ylabel="commanded (°)")
    if axes.lines:
        figure.legend(loc="outside right upper", frameon=False)
    return figure


def _moving(angles: Floats) -> Mapping[str, int]:
    names = dict(enumerate(JOINTS))
    for name, joints in GROUPS.items():
        if len(joints) == 2 and np.array_equal(*angles.T[list(joints)]):
            names[joints[0]] = name
            del names[joints[1]]
    return {name: joint for joint, name in names.items() if angles[:, joint].any()}
