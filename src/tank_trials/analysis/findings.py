"""What a system's analysis is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from neuromast_core.arrays import Floats
from tank_trials.analysis.control import Control
from tank_trials.analysis.proportions import Proportion, Rate
from tank_trials.graph.pose import TRUTH as TRUTH
from tank_trials.graph.scenario import Robot, Scenario

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LONGEST_GAP = 0.5  # s across which a reading or a position is interpolated


Columns = Callable[[Any], Sequence[float]]
"""The numbers that an analysis needs of one message."""


@dataclass(frozen=True)
class Series:
    time: Floats
    """s, the stamps, [samples]."""
    values: Floats
    """[samples, columns]."""

    def at(self, time: Floats) -> Floats:
        """Interpolated values; NaN beyond the ends, and within gaps longer than `LONGEST_GAP`."""
        bounded = np.concatenate([[-np.inf], self.time, [np.inf]])
        gap = bounded[np.searchsorted(bounded, time)]
        gap -= bounded[np.searchsorted(bounded, time, side="right") - 1]
        values = np.empty((len(time), self.values.shape[1]))
        for index, column in enumerate(self.values.T):
            values[:, index] = np.interp(time, self.time, column)
        values[gap > LONGEST_GAP] = np.nan
        return values


@dataclass(frozen=True)
class Recording:
    """One robot's part of a run."""

    scenario: Scenario
    name: str
    series: Mapping[str, Series]
    """By relative topic; a topic with no messages is absent."""
    diverged: bool = False
    """In a replay: the commands differ from those that made this path, or were not recorded."""
    track_origin: str | None = None
    """Where its ground truth came from, if that is a video."""
    control: Control = field(default_factory=Control)
    """When its policy steered it. No success or rate may count any other time."""
    changes: Sequence[str] = ()
    """The parameters that were set during the trial, in words."""

    @property
    def robot(self) -> Robot:
        return self.scenario.robots[self.name]

    @property
    def origin(self) -> float:
        """s, the stamp that reports call time zero: the whole second in which recording began."""
        return float(np.floor(self.span[0]))

    @property
    def span(self) -> tuple[float, float]:
        """s, the first and last stamps of what it measured."""
        times = [series.time for topic, series in self.series.items() if topic != TRUTH]
        first, last = min((t[0] for t in times), default=0), max((t[-1] for t in times), default=0)
        return float(first), float(last)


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
    success: Proportion | None = None
    """What `neuromast compare` pools."""
    criterion: str = ""
    """How success was judged; runs that were judged differently are never pooled."""
    finds: Rate | None = None
    """Pooled too, for a robot that searches."""
    notices: Sequence[str] = ()
    """Why a figure is withheld or in doubt, though the trial itself was sound."""


@dataclass(frozen=True)
class Analysis:
    columns: Mapping[str, Columns]
    """By relative topic."""
    examine: Callable[[Recording], Findings]
    contact_topic: str | None = None
    """Whose first column is 1 while the robot is at a wall, by which a video is synchronised."""
    examine_fleet: Callable[[Sequence[Recording]], Findings | None] | None = None
    """What two or more robots of the system did together."""
