"""What an estimator is given, and what it gives back."""

from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np

from neuromast_core.arrays import Flags, Floats, Ints

FEWEST_SEEN = 0.5  # of the whiskers, for any estimate
REGION = -2 * np.log(1 - 0.9)  # the squared Mahalanobis distance that bounds the 90% region


class Doubt(IntEnum):
    """Why something that is felt cannot be placed."""

    NONE = 0
    UNFAMILIAR = 1
    """No position that was learned explains it."""
    OUT_OF_RANGE = 2
    """It is best explained at the very edge of those positions."""


class Estimate(NamedTuple):
    position: Floats
    """(x, y) in m, [batch, 2], supposing that there is a source. NaN if too little was seen."""
    covariance: Floats
    """m², [batch, 2, 2]."""
    wake: Flags
    """Whether there is one, and it can be placed."""
    doubt: Ints
    """A `Doubt`, [batch]."""
    strangeness: Floats
    """How badly the best position explains what is felt, [batch]. Over 1 is unfamiliar."""

    @classmethod
    def without_doubt(cls, position: Floats, covariance: Floats) -> "Estimate":
        wake = np.isfinite(position.sum(axis=1))
        return cls(position, covariance, wake, np.full(len(wake), Doubt.NONE), np.zeros(len(wake)))

    @property
    def known(self) -> Flags:
        known: Flags = np.isfinite(self.position.sum(axis=1))
        return known

    def holds(self, truth: Floats) -> Flags:
        """Whether each 90% region holds `truth` [batch, 2]."""
        error = (self.position - truth)[..., None]
        inside: Flags = (error * np.linalg.solve(self.covariance, error)).sum((1, 2)) <= REGION
        return inside


class Estimator(Protocol):
    def estimate(self, windows: Floats) -> Estimate:
        """From the last `ALONG_TIME` s of deflections, [batch, samples, whiskers].

        x comes from the last `ACROSS_TIME` s alone. Samples from before the start are NaN.
        """
