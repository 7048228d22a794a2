"""Angles and vectors in the plane."""

import numpy as np

from neuromast_core.arrays import Floats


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
