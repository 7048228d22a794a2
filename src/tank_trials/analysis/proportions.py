"""Rates from counts, with their uncertainty."""

import math
from dataclasses import dataclass

Z95 = 1.959964


def wilson(rate: float, trials: float, z: float = Z95) -> tuple[float, float]:
    """The score interval, which holds for few trials and for rates near 0 or 1."""
    centre = (rate * trials + z**2 / 2) / (trials + z**2)
    half = z * math.sqrt(trials * rate * (1 - rate) + z**2 / 4) / (trials + z**2)
    return max(centre - half, 0.0), min(centre + half, 1.0)


@dataclass(frozen=True)
class Proportion:
    hits: int
    trials: int

    def __add__(self, other: "Proportion") -> "Proportion":
        return Proportion(self.hits + other.hits, self.trials + other.trials)

    @property
    def rate(self) -> float | None:
        return self.hits / self.trials if self.trials else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's at 95%, which takes the trials to be independent."""
        return (0.0, 1.0) if self.rate is None else wilson(self.rate, self.trials)

    def __str__(self) -> str:
        if self.rate is None:
            return "none to count"
        low, high = self.interval
        return f"{self.rate:.1%} ({self.hits:,} of {self.trials:,}; 95%: {low:.1%} to {high:.1%})"


@dataclass(frozen=True)
class Rate:
    """Events in a time."""

    count: int
    seconds: float

    def __add__(self, other: "Rate") -> "Rate":
        return Rate(self.count + other.count, self.seconds + other.seconds)

    @property
    def per_hour(self) -> float | None:
        return 3600 * self.count / self.seconds if self.seconds else None

    def __str__(self) -> str:
        if self.per_hour is None:
            return "no time to count"
        return f"{self.per_hour:.0f} ({self.count:,} in {self.seconds:,.0f} s)"
