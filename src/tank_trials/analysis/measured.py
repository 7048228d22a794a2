"""A metric in one group of runs, and its difference between two groups."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

from tank_trials.analysis.estimates import Difference, Sample, difference
from tank_trials.analysis.members import Member
from tank_trials.analysis.metrics import Metric
from tank_trials.analysis.pooling import Group


@dataclass(frozen=True)
class Measured:
    group: Group
    metric: Metric

    @cached_property
    def by_run(self) -> dict[Hashable, list[Member]]:
        """The members that have a value."""
        return self._gathered(lambda member: member.run)

    @cached_property
    def units(self) -> dict[Hashable, list[Member]]:
        """Runs, of which those with one seed or block count as one, if that leaves several."""
        blocks = self._gathered(lambda member: member.block or member.run)
        return blocks if len(blocks) > 1 else self.by_run

    @cached_property
    def sample(self) -> Sample:
        return self.metric.sample(list(self.units.values()))

    @property
    def missing(self) -> int:
        """Runs without a value."""
        return self.group.runs - len(self.by_run)

    @property
    def withheld(self) -> str | None:
        """Why it has no mean."""
        values = [self.metric.value(member) for member in self.group.members]
        if self.metric.needs_every_run and None in values:
            return (
                f"{values.count(None)} of {len(values)} ended first, and the mean of the rest "
                "would be too short; give them a longer duration"
            )
        return None if self.by_run else "no run has a value"

    @property
    def mean(self) -> float | None:
        return None if self.withheld else self.sample.mean

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.withheld else self.sample.interval

    @property
    def values(self) -> list[float]:
        """Of each run."""
        sample = self.metric.sample(list(self.by_run.values()))
        return list(sample.totals / sample.weights)

    def _gathered(self, key: Callable[[Member], Hashable]) -> dict[Hashable, list[Member]]:
        gathered = defaultdict(list)
        for member in sorted(self.group.members, key=lambda member: member.name):
            if self.metric.value(member) is not None:
                gathered[key(member)].append(member)
        return dict(gathered)


@dataclass(frozen=True)
class Contrast:
    first: Measured
    second: Measured

    @cached_property
    def pairs(self) -> list[Hashable]:
        """The seeds, blocks or runs that both have, if those are most of the smaller group's."""
        shared = [unit for unit in self.first.units if unit in self.second.units]
        fewest = min(len(self.first.units), len(self.second.units))
        return shared if len(shared) > max(fewest / 2, 1) else []

    @property
    def paired_by(self) -> str | None:
        if not self.pairs:
            return None
        return str(self.pairs[0][0]) if isinstance(self.pairs[0], tuple) else "run"

    @cached_property
    def estimate(self) -> Difference | None:
        """Second less first; None if either has only one run."""
        both = self.first, self.second
        if min(len(each.units) for each in both) < 2:
            return None
        first, second = (
            each.metric.sample([each.units[unit] for unit in self.pairs or each.units])
            for each in both
        )
        return difference(first, second, paired=bool(self.pairs))

    @property
    def value(self) -> float:
        if self.estimate:
            return self.estimate.value
        return self.second.sample.mean - self.first.sample.mean
