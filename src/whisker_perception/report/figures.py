"""The pictures of a whisker trial, and of the study."""

from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.figures import new_figure
from whisker_perception.method.estimates import Estimate
from whisker_perception.method.layout import PAIRS
from whisker_perception.settings import UPDATE_PERIOD

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TRACE_POINTS = 6000


def source_figure(time: Floats, estimate: Estimate, truth: Floats) -> "Figure":
    figure = new_figure(9, 4.8)
    # The lines break wherever no source was reported.
    gaps = np.flatnonzero(np.diff(time) > 1.5 * UPDATE_PERIOD) + 1
    reach: Floats = NormalDist().inv_cdf(0.95) * np.sqrt(estimate.covariance.diagonal(0, 1, 2))
    time, position, reach, truth = (
        np.insert(values, gaps, np.nan, axis=0)
        for values in (time, 100 * estimate.position, 100 * reach, 100 * truth)
    )
    panels = figure.subplots(2, sharex=True)
    for axis, (axes, label) in enumerate(zip(panels, ("to the left", "upstream"), strict=True)):
        middle, half = position[:, axis], reach[:, axis]
        axes.fill_between(time, middle - half, middle + half, alpha=0.25, lw=0)
        axes.plot(time, middle, ".-", ms=3, label="estimate")
        if np.isfinite(truth).any():
            axes.plot(time, truth[:, axis], "k--", lw=1, label="truth")
        axes.set_ylabel(f"{label} (cm)")
    panels[0].legend(frameon=False, ncols=2)
    panels[1].set_xlabel("time (s)")
    return figure


def deflection_figure(time: Floats, deflection: Floats) -> "Figure":
    figure = new_figure(9, 3.2)
    axes, stride = figure.subplots(), -(-len(time) // TRACE_POINTS)
    shown = 1000 * deflection[::stride].T
    limit = np.max(np.abs(shown), initial=0.1, where=np.isfinite(shown))
    numbers = np.arange(1, len(shown) + 1)
    mesh = axes.pcolormesh(time[::stride], numbers, shown, cmap="RdBu_r", vmin=-limit, vmax=limit)
    axes.axhline(PAIRS + 0.5, color="black", lw=1)
    axes.set(xlabel="time (s)", ylabel="whisker (1–6 left, 7–12 right)", facecolor="grey")
    axes.invert_yaxis()
    figure.colorbar(mesh, label="mm downstream")
    return figure


def study_figure(tables: dict[str, Any]) -> "Figure":
    figure = new_figure(9, 5)
    grid = figure.subplots(2, len(tables), sharex="col", sharey="row")
    for column, (table, rows) in zip(grid.T, tables.items(), strict=True):
        scale = 100 if table == "samples" else PAIRS
        for axes, row in zip(column, rows.values(), strict=True):
            amount = scale * np.array(row["share"])
            axes.plot(amount, row["paper"], "ks--", ms=3, lw=1, label="published (shuffled)")
            for split, label in (("shuffled", "shuffled"), ("recording", "split by recording")):
                axes.plot(amount, np.array(row[split]["r"], float), "o-", ms=3, label=label)
        column[1].set_xlabel("samples (%)" if table == "samples" else table.replace("_", " "))
    for axes, name in zip(grid[:, 0], "xy", strict=True):
        axes.set_ylabel(f"mean R of {name}")
    handles = grid[0, 0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside upper center", ncols=3, frameon=False)
    return figure
