"""Rates from counts, with their uncertainty."""

import math
from dataclasses import dataclass

Z95 = 1.959964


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
        """Wilson's 95% score interval, which holds for few trials and for rates near 0 or 1."""
        hits, trials, z2 = self.hits, self.trials, Z95**2
        if not trials:
            return 0.0, 1.0
        centre = (hits + z2 / 2) / (trials + z2)
        half = Z95 * math.sqrt(hits * (trials - hits) / trials + z2 / 4) / (trials + z2)
        return max(centre - half, 0.0), min(centre + half, 1.0)

    def __str__(self) -> str:
        if self.rate is None:
            return "none to count"
        low, high = self.interval
        return f"{self.rate:.1%} ({self.hits:,} of {self.trials:,}; 95%: {low:.1%} to {high:.1%})"
