"""A comparison without a metric: pooled episodes and finds, as text, a figure and its table."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from neuromast_core.figures import new_figure, save_figure
from tank_trials.analysis.csv_rows import write_rows
from tank_trials.analysis.labels import Labels
from tank_trials.analysis.pooling import Group


@dataclass(frozen=True)
class PooledEpisodes:
    groups: list[Group]
    notices = ()

    @property
    def lines(self) -> list[str]:
        advice = "These intervals take episodes as independent; --metric success takes runs."
        return [*map(str, self.groups), *[advice] * any(group.runs > 1 for group in self.groups)]

    @property
    def fields(self) -> dict[str, object]:
        return {"groups": [{"settings": each.settings} | summary(each) for each in self.groups]}

    def write(self, folder: Path, figure_format: str) -> list[Path]:
        figure, table = folder / f"success.{figure_format}", folder / "success.csv"
        write_figure(self.groups, figure)
        write_table(self.groups, table)
        return [figure, table]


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
    write_rows(path, [group.settings | summary(group) for group in groups])


def write_figure(groups: list[Group], path: Path) -> None:
    labels = Labels(groups).of_groups()
    panels = [_draw_success] + [_draw_finds] * any(group.finds.seconds for group in groups)
    figure = new_figure(1 + 4 * len(panels) + 0.08 * max(map(len, labels)), 1.2 + 0.4 * len(groups))
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for draw, axes in zip(panels, row, strict=True):
        axes.secondary_yaxis("right").set_yticks(range(len(groups)), draw(axes, groups))
        axes.set(xlim=(0, None), ylim=(len(groups) - 0.5, -0.5))
        axes.grid(axis="x", alpha=0.3)
    row[0].set_yticks(range(len(groups)), labels, parse_math=False)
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
