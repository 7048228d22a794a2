"""A comparison as a figure for a paper, and as the table behind it."""

import csv
from pathlib import Path

import numpy as np

from neuromast_core.figures import new_figure, save_figure
from neuromast_core.files import written_whole
from neuromast_core.spreadsheets import as_text
from tank_trials.analysis.pooling import Group


def summary(group: Group) -> dict[str, object]:
    low, high = group.success.interval
    return {
        "runs": len(group.members),
        "episodes": group.success.trials,
        "successes": group.success.hits,
        "success": group.success.rate,
        "low": low,
        "high": high,
    }


def write_table(groups: list[Group], path: Path) -> None:
    rows = [{k: as_text(v) for k, v in g.settings.items()} | summary(g) for g in groups]
    with written_whole(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, rows[0])
        table.writeheader()
        table.writerows(rows)


def write_figure(groups: list[Group], path: Path) -> None:
    keys = list(groups[0].settings)
    labels = [", ".join(group.settings.values()) or "all runs" for group in groups]
    width = 5 + 0.08 * max(map(len, labels))
    figure = new_figure(width, 1.2 + 0.4 * len(groups))
    axes = figure.subplots()
    for row, group in enumerate(groups):
        success = group.success
        axes.plot(100 * np.array(success.interval), [row, row], color="black", lw=1.5)
        if success.rate is not None:
            axes.plot(100 * success.rate, row, "o", color="black", clip_on=False)
    axes.set_yticks(range(len(groups)), labels, parse_math=False)
    counts = [f"{group.success.hits:,} of {group.success.trials:,}" for group in groups]
    axes.secondary_yaxis("right").set_yticks(range(len(groups)), counts)
    axes.set_title(f"By {', '.join(keys)}" if keys else "", loc="left", parse_math=False, wrap=True)
    axes.set(xlim=(0, None), ylim=(len(groups) - 0.5, -0.5))
    axes.set_xlabel("success (%), with Wilson's 95% interval")
    axes.grid(axis="x", alpha=0.3)
    save_figure(figure, path)
