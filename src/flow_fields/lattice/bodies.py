"""Cross-sections of bluff bodies: one unit across the stream, with their centroid at the origin."""

from math import sqrt

import numpy as np

from flow_fields.lattice.boundaries import Region
from neuromast_core.arrays import Flags, Floats

REACH = 0.6  # no body extends further along an axis


def circle(points: Floats) -> Flags:
    inside: Flags = np.hypot(points[..., 0], points[..., 1]) < 0.5
    return inside


def square(points: Floats) -> Flags:
    inside: Flags = np.abs(points).max(axis=-1) < 0.5
    return inside


def triangle(points: Floats) -> Flags:
    """Equilateral, with its apex upstream."""
    x, y = points[..., 0], points[..., 1]
    return (np.abs(y) < x / sqrt(3) + 1 / 3) & (x < sqrt(3) / 6)


BODIES: dict[str, Region] = {"circle": circle, "square": square, "triangle": triangle}
