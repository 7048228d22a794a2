"""The pictures in a wake trial's report."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from flow_observer.method.swimmer import Vectors
from flow_observer.sim.water import Box
from neuromast_core.arrays import Floats
from neuromast_core.figures import new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OURS, OTHER = "#d55e00", "#59636e"
TRACE_SAMPLES = 1200


def path_figure(tracks: Sequence[tuple[Vectors, complex, bool]], region: Box) -> "Figure":
    """Each track is a path in D, its target, and whether it arrived."""
    from matplotlib.patches import Circle

    figure = new_figure(9, 4.8)
    axes = figure.subplots()
    weight = float(np.clip(20 / len(tracks), 0.3, 1.0))
    for arrived, colour, label in ((False, OTHER, "failed or cut short"), (True, OURS, "arrived")):
        axes.plot([], color=colour, label=label)
        for path, target, _ in (track for track in tracks if track[2] == arrived):
            axes.plot(path.real, path.imag, "-o", color=colour, lw=weight, ms=4, markevery=[0])
            axes.plot(target.real, target.imag, "x", color=colour)
    axes.add_patch(Circle((0, 0), 0.5, color="black"))
    axes.annotate("stream →", (0.01, 0.95), xycoords="axes fraction")
    axes.set(xlim=region[:2], ylim=region[2:], xlabel="x (D)", ylabel="y (D)", aspect="equal")
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure


def difference_figure(time: Floats, estimated: Vectors, measured: Vectors) -> "Figure":
    figure = new_figure(9, 4.5)
    rows, shown = figure.subplots(2, sharex=True), slice(TRACE_SAMPLES)
    for axes, name, part in zip(rows, ("forward", "leftward"), (np.real, np.imag), strict=True):
        axes.plot(time[shown], part(measured[shown]), color=OTHER, lw=0.5, label="lateral probes")
        axes.plot(time[shown], part(estimated[shown]), color=OURS, lw=1, label="estimate")
        axes.set_ylabel(f"{name} (m/s)")
    cut = f", the first {TRACE_SAMPLES:,} samples" if len(time) > TRACE_SAMPLES else ""
    rows[-1].set_xlabel(f"time (s){cut}")
    figure.legend(handles=rows[0].lines, loc="outside upper center", ncols=2, frameon=False)
    return figure
