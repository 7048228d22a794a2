"""Means, rates and their differences, with 95% intervals in which a run is the unit.

Each estimate is a ratio R = Σy/Σn over runs: successes over episodes, finds over hours, or a
metric's values over their number. Its variance is Σe², where

    e = (y − R·n) / Σn / sqrt(1 − n/Σn)

is each run's part in its error. For equal n that is the usual s²/runs.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from neuromast_core.arrays import Floats
from tank_trials.analysis.proportions import wilson

QUANTILE = 0.975
POWER = 0.8  # the chance that the runs which are asked for do settle a difference
MOST_RUNS = 10_000  # beyond which no number is given

Kind = Literal["value", "successes", "events"]
"""What y is: any number, the successes in n tries, or the events in a time n."""


@dataclass(frozen=True)
class Sample:
    totals: Floats
    """y, [runs]."""
    weights: Floats
    """n, above zero, [runs]."""
    kind: Kind = "value"

    def __len__(self) -> int:
        return len(self.totals)

    @property
    def mean(self) -> float:
        return float(self.totals.sum() / self.weights.sum())

    @property
    def errors(self) -> Floats:
        whole = self.weights.sum()
        residuals = self.totals - self.mean * self.weights
        errors: Floats = residuals / whole / np.sqrt(1 - self.weights / whole)
        return errors

    @property
    def interval(self) -> tuple[float, float] | None:
        """Student's; for a proportion Wilson's, on as many tries as would vary as the runs do."""
        if len(self) < 2:
            return None
        mean, variance, t = self.mean, _variance(self.errors), _t(len(self) - 1)
        if self.kind == "successes":
            tries = mean * (1 - mean) / variance if variance else float(self.weights.sum())
            return wilson(mean, tries, t)
        half = t * math.sqrt(variance or self.counting_variance)
        return max(mean - half, 0.0) if self.kind == "events" else mean - half, mean + half

    @property
    def counting_variance(self) -> float:
        """For runs whose counts agree, as they often do by chance. It is then never zero."""
        total, weight = float(self.totals.sum()), float(self.weights.sum())
        if (
            self.kind == "successes"
        ):  # with one success and one failure more, after Agresti and Caffo
            return (total + 1) * (weight - total + 1) / (weight + 2) ** 3
        return (total + 1) / weight**2 if self.kind == "events" else 0.0


@dataclass(frozen=True)
class Difference:
    value: float
    error: float
    """The standard error."""
    freedom: float
    runs: int
    """Of the smaller sample."""

    @property
    def interval(self) -> tuple[float, float]:
        half = _t(self.freedom) * self.error
        return self.value - half, self.value + half

    @property
    def more_runs(self) -> int | None:
        """For each group, to tell it from zero if it is as large as it seems; 0 if they do now."""
        low, high = self.interval
        if low > 0 or high < 0:
            return 0

        def enough(runs: int) -> bool:
            freedom = self.freedom * (runs - 1) / (self.runs - 1)
            error = self.error * math.sqrt(self.runs / runs)
            return (_t(freedom) + _t(freedom, POWER)) * error < abs(self.value)

        totals = range(self.runs + 1, self.runs + MOST_RUNS + 1)
        more = 1 + bisect_left(totals, True, key=enough)
        return more if more <= MOST_RUNS else None


def difference(first: Sample, second: Sample, *, paired: bool) -> Difference:
    """Second less first, each of two runs or more: Student's if they are `paired`, or Welch's."""
    runs = min(len(first), len(second))
    if paired:
        variance, freedom = _variance(second.errors - first.errors), runs - 1.0
    else:
        parts = [(_variance(each.errors), len(each) - 1) for each in (first, second)]
        variance = sum(part for part, _ in parts)
        freedom = 1 / sum((part / variance) ** 2 / n for part, n in parts) if variance else runs - 1
    variance = variance or first.counting_variance + second.counting_variance
    return Difference(second.mean - first.mean, math.sqrt(variance), freedom, runs)


def _variance(errors: Floats) -> float:
    variance = float(errors @ errors)
    return variance if variance > 1e-28 else 0.0  # rounding alone


def _t(freedom: float, quantile: float = QUANTILE) -> float:
    return float(stdtrit(freedom, quantile))
