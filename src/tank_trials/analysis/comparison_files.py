"""A comparison as a figure for a paper, and as the table behind it."""

import csv
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from neuromast_core.figures import new_figure, save_figure
from neuromast_core.files import written_whole
from neuromast_core.spreadsheets import as_text
from tank_trials.analysis.pooling import Group


def summary(group: Group) -> dict[str, object]:
    low, high = group.success.interval
    return {
        "runs": group.runs,
        "episodes": group.success.trials,
        "successes": group.success.hits,
        "success": group.success.rate,
        "low": low,
        "high": high,
        "robots_pooled": len(group.members),
        "finds": group.finds.count if group.finds.seconds else None,
        "finds_per_hour": group.finds.per_hour,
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
    panels = [_draw_success] + [_draw_finds] * any(group.finds.seconds for group in groups)
    figure = new_figure(1 + 4 * len(panels) + 0.08 * max(map(len, labels)), 1.2 + 0.4 * len(groups))
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for draw, axes in zip(panels, row, strict=True):
        axes.secondary_yaxis("right").set_yticks(range(len(groups)), draw(axes, groups))
        axes.set(xlim=(0, None), ylim=(len(groups) - 0.5, -0.5))
        axes.grid(axis="x", alpha=0.3)
    row[0].set_yticks(range(len(groups)), labels, parse_math=False)
    title = f"By {', '.join(keys)}" if keys else ""
    row[0].set_title(title, loc="left", parse_math=False, wrap=True)
    save_figure(figure, path)


def _draw_success(axes: Axes, groups: list[Group]) -> list[str]:
    """Gives the counts to write beside each row."""
    rates = [group.success for group in groups]
    for row, success in enumerate(rates):
        if success.rate is not None:
            axes.plot(100 * np.array(success.interval), [row, row], color="black", lw=1.5)
            axes.plot(100 * success.rate, row, "o", color="black", clip_on=False)
    axes.set_xlabel("success (%), with Wilson's 95% interval")
    return [f"{each.hits:,} of {each.trials:,}" if each.trials else "–" for each in rates]


def _draw_finds(axes: Axes, groups: list[Group]) -> list[str]:
    rates = [group.finds for group in groups]
    axes.barh(range(len(rates)), [each.per_hour or 0 for each in rates], 0.4, color="grey")
    axes.set_xlabel("finds an hour")
    return [f"{each.count:,} in {each.seconds:,.0f} s" if each.seconds else "–" for each in rates]
