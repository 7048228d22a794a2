"""A study's numbers for people: tables and a figure, each with the paper's beside ours."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from flow_observer.learn.study import EVERYWHERE, Numbers
from neuromast_core.figures import new_figure

Rows = Mapping[str, Mapping[str, Any]]

TITLES = {
    "success": "Success, %",
    "odometry": "Success with odometry that is 2% noisy and a step late, %",
    "loss": "Points lost, averaged over those eight wakes",
    "reconstruction": "Mean squared error of the mean + the difference, in 0.001 U²",
    "replacement": "Success with a component replaced by the measured one, %",
    "perturbation": "Points lost to a differential error beyond a common one",
    "contrasts": "History contrasts in points, with simultaneous intervals",
}


def tables(numbers: Numbers) -> str:
    """As Markdown."""
    losses = {"to direct": numbers["loss_to_direct"], "to odometry": numbers["loss_to_odometry"]}
    sections = ["Simulated. The paper's figures are in brackets, and intervals are of 95%."]
    for key, title in TITLES.items():
        rows = losses if key == "loss" else numbers[key]
        cell = _errors if key == "reconstruction" else _percent
        sections += [f"## {title}", _table(rows, numbers["paper_percent"].get(key, {}), cell)]
    return "\n\n".join(sections) + "\n"


def figure(numbers: Numbers) -> Figure:
    whole = new_figure(11, 10)
    panels = whole.subplot_mosaic(
        [["success"] * 2, ["replacement"] * 2, ["perturbation", "contrasts"]]
    )
    success = {c: {name: row[name] for name in EVERYWHERE} for c, row in numbers["success"].items()}
    for key, axes in panels.items():
        _bars(axes, success if key == "success" else numbers[key], numbers["paper_percent"][key])
        axes.set_title(TITLES[key], fontsize=10)
    whole.suptitle("Bars are ours, simulated; diamonds are the paper's")
    return whole


def _percent(value: float | list[float]) -> str:
    if isinstance(value, list):
        return "{:.1f}, {:.1f} to {:.1f}".format(*100 * np.array(value))
    return f"{100 * value:.1f}"


def _errors(errors: Mapping[str, float]) -> str:
    return f"{1000 * errors['mean']:.1f} + {1000 * errors['difference']:.1f}"


def _table(rows: Rows, theirs: Rows, cell: Callable[[Any], str]) -> str:
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    lines = [["", *columns], ["---"] * (len(columns) + 1)]
    for name, row in rows.items():
        papers = {column: f" ({value:.1f})" for column, value in theirs.get(name, {}).items()}
        lines.append(
            [name, *(cell(row[c]) + papers.get(c, "") if c in row else "" for c in columns)]
        )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _bars(axes: Axes, rows: Rows, theirs: Rows) -> None:
    columns = list(next(iter(rows.values())))
    width = 0.8 / len(columns)
    for index, column in enumerate(columns):
        places = np.arange(len(rows)) + (index + 0.5) * width - 0.4
        values = 100 * np.array([row[column] for row in rows.values()]).reshape(len(rows), -1)
        error = values[:, 2] - values[:, 0] if values.shape[1] > 1 else None
        axes.bar(places, values[:, 0], width, yerr=error, label=column)
        axes.plot(places, [theirs.get(name, {}).get(column, np.nan) for name in rows], "kD", ms=4)
    axes.set_xticks(range(len(rows)), [name.replace(", ", "\n") for name in rows])
    axes.margins(y=0.2)
    axes.legend(ncols=len(columns), frameon=False, loc="upper center", fontsize=8)
