"""Groups of runs compared by one metric: as text, as JSON, and as files."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, pairwise
from pathlib import Path

from tank_trials.analysis.csv_rows import write_rows
from tank_trials.analysis.estimates import MOST_RUNS
from tank_trials.analysis.labels import Labels, metric_words
from tank_trials.analysis.measured import Contrast, Measured
from tank_trials.analysis.metric_figure import draw_lines, draw_rows
from tank_trials.analysis.metrics import Metric
from tank_trials.analysis.pooling import Group
from tank_trials.runs import TAG

BY_CRITERION = ("success", "successes", "encounters", "finds", "finds_per_hour")


class Comparison:
    def __init__(self, groups: Sequence[Group], metric: Metric, x: str | None = None) -> None:
        self.groups = [Measured(group, metric) for group in groups]
        self.metric, self.x = metric, x
        self._labels = Labels(groups)
        self._words, self._unit = metric_words(metric.key)
        self._percent = any(g.by_run and g.sample.kind == "successes" for g in self.groups)
        # Keys that change together are one factor, such as a tank's size and its jets' places.
        factors: dict[tuple[int, ...], list[str]] = {}
        for key in groups[0].settings:
            values = [group.settings[key] for group in groups]
            factors.setdefault(tuple(map(values.index, values)), []).append(key)
        self._factors = list(factors.values())
        self._with_x = next((keys for keys in self._factors if x in keys), [])
        self._line_keys = [key for key in groups[0].settings if key not in self._with_x]

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """Of groups that differ in one factor, and along `x` only of neighbours.

        A group that has no such partner is set against all the others.
        """
        groups = [each for each in self.groups if not each.withheld]
        pairs: list[tuple[int, ...]] = []
        for factor in self._factors:
            alike: dict[tuple[str, ...], list[int]] = {}
            for index, each in enumerate(groups):
                rest = (v for key, v in each.group.settings.items() if key not in factor)
                alike.setdefault(tuple(rest), []).append(index)
            for row in alike.values():
                pairs += pairwise(row) if self.x in factor else combinations(row, 2)
        lonely = set(range(len(groups))).difference(*pairs)
        pairs += sorted(
            {(min(a, b), max(a, b)) for a in lonely for b in range(len(groups)) if a != b}
        )
        contrasts = (Contrast(groups[a], groups[b]) for a, b in pairs)
        return [
            each for each in contrasts if self._meaning(each.first) == self._meaning(each.second)
        ]

    @property
    def notices(self) -> list[str]:
        notices = [
            f"{each.group.label}: {each.missing} of {each.group.runs} runs have no "
            f"{self.metric.name}, so the mean is of the rest"
            for each in self.groups
            if each.missing and not each.withheld and each.sample.kind == "value"
        ]
        if len({self._meaning(each) for each in self.groups}) > 1:
            notices.append("no difference is given between systems, or between criteria of success")
        named = {self._labels.axis(key) for key in self._with_x}
        if len(named) > 1:
            notices.append(f"{', '.join(self._with_x[1:])} changes together with {self.x}")
        members = [member for each in self.groups for member in each.group.members]
        lengths = {float(member.circumstances["duration"]) for member in members}
        grows = any(each.by_run and each.sample.kind == "value" for each in self.groups)
        if len(lengths) > 1 and grows and "duration" not in self.groups[0].group.settings:
            span = f"{min(lengths):g} to {max(lengths):g} s"
            notices.append(f"the runs last from {span}; `--by duration` keeps them apart")
        return notices

    @property
    def lines(self) -> list[str]:
        lines = [f"{self.metric.name}, with 95% intervals in which a run is the unit:"]
        for each, name in zip(self.groups, self._labels.of_groups(), strict=True):
            runs = f"{len(each.by_run)} run{'s' * (len(each.by_run) != 1)}"
            if each.mean is None:
                lines.append(f"  {name}: withheld, since {each.withheld}")
            else:
                lines.append(f"  {name}: {self._told(each.mean, each.interval)}, {runs}")
        lines += ["Differences:"] * bool(self.contrasts)
        return [*lines, *(f"  {self._contrast_text(each)}" for each in self.contrasts)]

    @property
    def fields(self) -> dict[str, object]:
        return {
            "metric": self.metric.name,
            "unit": self._unit,
            "x": self.x,
            "groups": [{"settings": g.group.settings} | _group_fields(g) for g in self.groups],
            "differences": [
                {"first": each.first.group.settings, "second": each.second.group.settings}
                | _contrast_fields(each)
                for each in self.contrasts
            ],
        }

    def write(self, folder: Path, figure_format: str) -> list[Path]:
        stem = re.sub(r"[^\w-]", "_", self.metric.name)
        figure = folder / f"{stem}.{figure_format}"
        unit, scale = ("%", 100) if self._percent else (self._unit, 1)
        title = f"{self._words} {unit}" if unit.startswith("per ") else f"{self._words} ({unit})"
        title = title if unit else self._words
        if self.x:
            names = self._labels.of_groups(self._line_keys)
            along = [self._labels.value(each.group, self.x) for each in self.groups]
            draw_lines(self.groups, names, along, self._labels.axis(self.x), title, scale, figure)
        else:
            draw_rows(self.groups, self._labels.of_groups(), title, scale, figure)
        tables = {
            f"{stem}.csv": [g.group.settings | _group_fields(g) for g in self.groups],
            "differences.csv": [
                {"first": c.first.group.label, "second": c.second.group.label} | _contrast_fields(c)
                for c in self.contrasts
            ],
            "runs.csv": list(self._run_rows()),
        }
        for name in filter(tables.get, tables):
            write_rows(folder / name, tables[name])
        return [figure, *(folder / name for name in tables if tables[name])]

    def _meaning(self, each: Measured) -> tuple[str, str]:
        settings = each.group.members[0].settings
        return settings["system"], settings["criterion"] * (self.metric.key in BY_CRITERION)

    def _run_rows(self) -> Iterator[dict[str, object]]:
        for each in self.groups:
            for member in sorted(each.group.members, key=lambda member: member.name):
                row: dict[str, object] = {"run": str(member.run), "robot": member.robot}
                told = member.circumstances.items()
                row |= each.group.settings | {k: v for k, v in told if k.startswith(("seed", TAG))}
                if self.metric.key == "success" and member.success:
                    row |= {"successes": member.success.hits, "episodes": member.success.trials}
                yield row | {self.metric.name: self.metric.value(member)}

    def _told(self, value: float, interval: tuple[float, float] | None, sign: str = "") -> str:
        def number(each: float) -> str:
            return f"{100 * each:{sign}.1f}" if self._percent else f"{each:{sign}.4g}"

        unit = (" points" if sign else "%") if self._percent else f" {self._unit}".rstrip()
        span = " to ".join(map(number, interval)) if interval else "one run gives no interval"
        return f"{number(value)}{unit} ({span})"

    def _contrast_text(self, contrast: Contrast) -> str:
        first, second = contrast.first.group, contrast.second.group
        changed = [key for key, value in first.settings.items() if value != second.settings[key]]
        kept = [key for key in first.settings if key not in changed]
        of = self._labels.of
        text = f"{of(second, changed)} against {of(first, changed)}"
        text += f", at {of(first, kept)}" if kept else ""
        estimate = contrast.estimate
        told = self._told(contrast.value, estimate.interval if estimate else None, "+")
        text += f": {told}"
        if not estimate:
            return text
        by = contrast.paired_by
        text += f", {len(contrast.pairs)} pairs by {by}" if by else ", unpaired"
        if (more := estimate.more_runs) is None:
            return f"{text}; too small to settle with {MOST_RUNS:,} more runs"
        return (
            f"{text}; about {more:,} more runs of each would settle it"
            if more
            else f"{text}; settled"
        )


def _group_fields(each: Measured) -> dict[str, object]:
    low, high = each.interval or (None, None)
    counts = {"runs": len(each.by_run), "missing": each.missing}
    return counts | {"mean": each.mean, "low": low, "high": high, "withheld": each.withheld}


def _contrast_fields(each: Contrast) -> dict[str, object]:
    low, high = each.estimate.interval if each.estimate else (None, None)
    return {
        "difference": each.value,
        "low": low,
        "high": high,
        "paired_by": each.paired_by,
        "pairs": len(each.pairs),
        "more_runs": each.estimate.more_runs if each.estimate else None,
    }
