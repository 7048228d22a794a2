"""Angles, vectors and poses in the plane."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError


def _in_radians(pose: tuple[float, float, float]) -> tuple[float, float, float]:
    if abs(pose[2]) > 6.3:
        raise InputError(f"a heading is in rad, so within ±2π; is {pose[2]:g} in degrees?")
    return pose


Pose = Annotated[tuple[float, float, float], AfterValidator(_in_radians)]
"""x and y in m, and a heading in rad."""


def wrapped(angle: Floats) -> Floats:
    """Into [−π, π)."""
    return (angle + np.pi) % (2 * np.pi) - np.pi


def length(vectors: Floats) -> Floats:
    """Over the last axis, of two."""
    lengths: Floats = np.sqrt(vectors[..., 0] ** 2 + vectors[..., 1] ** 2)
    return lengths


def unit(vectors: Floats) -> Floats:
    """Zero stays zero."""
    return vectors / np.maximum(length(vectors), 1e-9)[..., None]


def rotated(vectors: Floats, angle: Floats) -> Floats:
    """[n, 2], anticlockwise."""
    cos, sin = np.cos(angle), np.sin(angle)
    x, y = vectors.T
    return np.column_stack([cos * x - sin * y, sin * x + cos * y])
