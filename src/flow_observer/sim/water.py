"""The water of a mission, and the region in which a swimmer must stay."""

from typing import NamedTuple, Protocol

import numpy as np

from flow_observer.method.swimmer import Vectors
from neuromast_core.arrays import Flags, Floats

KEEP_OUT = 0.75  # D from the body's centre, just beyond the corners of a square


class Box(NamedTuple):
    """D from the body, with the stream along +x."""

    left: float
    right: float
    bottom: float
    top: float

    def holds(self, points: Vectors) -> Flags:
        x, y = points.real, points.imag
        return (self.left <= x) & (x <= self.right) & (self.bottom <= y) & (y <= self.top)

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.right + by, self.bottom - by, self.top + by)

    def within(self, other: "Box") -> "Box":
        left, _, bottom, _ = np.maximum(self, other).tolist()
        _, right, _, top = np.minimum(self, other).tolist()
        return Box(left, right, bottom, top)

    def __str__(self) -> str:
        return f"x {self.left:.3g} to {self.right:.3g} D, y {self.bottom:.3g} to {self.top:.3g} D"


REGION = Box(-3.8, 11.8, -3.8, 3.8)
"""The paper's. A swimmer that leaves it has failed."""
SMALLEST_REGION = Box(0.0, 10.0, -3.6, 3.6)
"""Every start and target, and the water between them and the body."""


class Water(Protocol):
    region: Box
    duration: float
    """D/U."""

    def flow(self, points: Vectors, time: Floats) -> Vectors:
        """The velocity at `points` [batch, n], each row at its own `time` [batch]."""
        ...
