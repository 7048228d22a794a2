"""A metric's figure for a paper: each group's mean and 95% interval, over a dot for each run."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context

from neuromast_core.figures import new_figure, save_figure
from tank_trials.analysis.measured import Measured

# Okabe and Ito's, which the colour-blind can tell apart; the markers serve for print in grey.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "os^DvP"
MOST_TICKS = 8
STYLE: Any = {
    "font.size": 9,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def draw_rows(
    groups: Sequence[Measured], names: Sequence[str], title: str, scale: float, path: Path
) -> None:
    with rc_context(STYLE):
        figure = new_figure(4.2 + 0.065 * max(map(len, names)), 0.8 + 0.35 * len(groups))
        axes = figure.subplots()
        for row, each in enumerate(groups):
            values = scale * np.array(each.values)
            axes.plot(values, np.full(len(values), row + 0.2), ".", color="grey", alpha=0.5, mew=0)
            if each.interval:
                axes.plot(scale * np.array(each.interval), [row, row], color="black")
            if each.mean is not None:
                axes.plot(scale * each.mean, row, "o", color="black", ms=5)
        axes.set_yticks(range(len(groups)), names)
        counts = axes.secondary_yaxis("right")
        counts.set_yticks(range(len(groups)), list(map(_count, groups)))
        counts.spines["right"].set_visible(False)
        counts.tick_params(length=0)
        axes.set(xlabel=title, ylim=(len(groups) - 0.4, -0.5))
        axes.grid(axis="x", alpha=0.3)
        save_figure(figure, path)


def draw_lines(
    groups: Sequence[Measured],
    names: Sequence[str],
    xs: Sequence[str],
    x_title: str,
    title: str,
    scale: float,
    path: Path,
) -> None:
    """The groups that have one name make a line."""
    places = _places(xs)
    lines = {name: [i for i, other in enumerate(names) if other == name] for name in names}
    gap = min(np.diff(sorted(places.values())), default=1)
    span = max(places.values()) - min(places.values()) or 1
    # Lines stand a little apart, so that no interval hides another.
    shifts = (np.arange(len(lines)) - (len(lines) - 1) / 2) * min(span / 60, gap / 2 / len(lines))
    with rc_context(STYLE):
        legend = (0.7 + 0.065 * max(map(len, names))) * (len(lines) > 1)
        figure = new_figure(3.6 + legend, max(2.8, 0.2 * len(lines)))
        axes = figure.subplots()
        handles = []
        for indices, shift, colour, marker in zip(
            lines.values(), shifts, cycle(COLOURS), cycle(MARKERS)
        ):
            line, along = [groups[i] for i in indices], [places[xs[i]] + shift for i in indices]
            for place, each in zip(along, line, strict=True):
                values = scale * np.array(each.values)
                axes.plot(np.full(len(values), place), values, ".", color=colour, alpha=0.3, mew=0)
                if each.interval:
                    axes.plot(
                        [place] * 2, scale * np.array(each.interval), "_-", color=colour, lw=1
                    )
                if each.withheld:
                    upright: Any = {"rotation": 90, "ha": "center", "va": "bottom", "size": 7}
                    at_foot = axes.get_xaxis_transform()
                    axes.text(place, 0.02, "withheld", color=colour, transform=at_foot, **upright)
            means = scale * np.array([each.mean for each in line], float)
            handles += axes.plot(along, means, color=colour, marker=marker, ms=5)
        if len(places) <= MOST_TICKS or not _are_numbers(list(places)):
            slant: Any = {"rotation": 30, "ha": "right"} if len("".join(places)) > 40 else {}
            axes.set_xticks(list(places.values()), list(places), **slant)
        axes.set(xlabel=x_title, ylabel=title)
        axes.margins(x=0.12)
        axes.grid(axis="y", alpha=0.3)
        if len(lines) > 1:
            figure.legend(handles, list(lines), loc="outside right upper", frameon=False)
        save_figure(figure, path)


def _count(each: Measured) -> str:
    runs = f"n = {len(each.by_run)}" + f" of {each.group.runs}" * bool(each.missing)
    return runs + ", withheld" * bool(each.withheld)


def _places(values: Sequence[str]) -> dict[str, float]:
    """Along the axis: numbers where they belong, and anything else one step apart."""
    numeric = _are_numbers(values)
    return {v: float(v) if numeric else step for step, v in enumerate(dict.fromkeys(values))}


def _are_numbers(values: Sequence[str]) -> bool:
    try:
        return bool(np.isfinite(list(map(float, values))).all())
    except ValueError:
        return False
