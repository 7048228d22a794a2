"""What a system's analysis is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from neuromast_core.arrays import Floats
from tank_trials.graph.scenario import Robot, Scenario

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Columns = Callable[[Any], Sequence[float]]
"""The numbers that an analysis needs of one message."""


@dataclass(frozen=True)
class Series:
    time: Floats
    """s, the stamps, [samples]."""
    values: Floats
    """[samples, columns]."""

    def at(self, time: Floats, longest_gap: float) -> Floats:
        """Interpolated values; NaN beyond the ends, and within gaps longer than `longest_gap`."""
        values = np.column_stack([np.interp(time, self.time, column) for column in self.values.T])
        bounded = np.concatenate([[-np.inf], self.time, [np.inf]])
        before = bounded[np.searchsorted(bounded, time, side="right") - 1]
        after = bounded[np.searchsorted(bounded, time)]
        values[after - before > longest_gap] = np.nan
        return values


@dataclass(frozen=True)
class Recording:
    """One robot's part of a run."""

    scenario: Scenario
    name: str
    series: Mapping[str, Series]
    """By relative topic; a topic with no messages is absent."""

    @property
    def robot(self) -> Robot:
        return self.scenario.robots[self.name]


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Findings:
    headline: str
    metrics: dict[str, Any] = field(default_factory=dict)
    facts: Mapping[str, str] = field(default_factory=dict)
    figures: Mapping[str, Callable[[], "Figure"]] = field(default_factory=dict)
    """By caption; drawn only if a page is made."""
    tables: Sequence[Table] = ()


@dataclass(frozen=True)
class Analysis:
    columns: Mapping[str, Columns]
    """By relative topic."""
    examine: Callable[[Recording], Findings]
