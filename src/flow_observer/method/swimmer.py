"""The swimmer of Jin et al., and what it observes.

Lengths are in body diameters D and speeds in the stream's U. A vector in the plane is a complex
number: x + iy over the ground, and forward + i·left in the body frame.
"""

from collections import deque
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from neuromast_core.arrays import Flags, Floats

Vectors = NDArray[np.complexfloating[Any, Any]]
Batch = TypeVar("Batch", bound=NamedTuple)

STEP = 0.05  # D/U between decisions, as in the paper
JITTER = 0.1  # of a step, by which the interval between samples may be off
MAX_YAW_RATE = 4.0  # rad in D/U, as in the paper
SPEED = 0.95  # U through the water; assumed. At 0.8 it can barely gain ground in these wakes
ARM = 0.15  # D from the centre probe to each lateral one; assumed
PROBES = np.array([0, 1j * ARM, -1j * ARM])
"""Centre, left and right, in the body frame."""
PROBE_NOISE = 0.02  # U, white, on each component; assumed
TIME_LIMIT = 30.0  # D/U for a mission; assumed
ARRIVAL = 0.15  # D from the target, as in Jiao et al. 2025


class Observation(NamedTuple):
    """All that a swimmer with one probe knows at one time, each [batch]."""

    flow: Vectors
    """The water's velocity over the ground at its centre, in the body frame."""
    goal: Vectors
    """From the swimmer to its target, in the body frame."""
    time_left: Floats
    yaw_rate: Floats
    """Over the step that has just ended."""


def rows_of(batch: Batch, rows: Flags | slice) -> Batch:
    """Of a named tuple of arrays."""
    return batch._make(column[rows] for column in batch)


def keep_rows(holder: object, rows: Flags) -> None:
    """Drop the other swimmers from each of its arrays, and from each of its queues of batches."""
    for name, state in vars(holder).items():
        if isinstance(state, np.ndarray):
            setattr(holder, name, state[rows])
        elif isinstance(state, deque):
            setattr(holder, name, deque((rows_of(batch, rows) for batch in state), state.maxlen))


def components(vectors: Vectors) -> Floats:
    """[..., n] vectors as [..., 2n] numbers."""
    return np.ascontiguousarray(vectors, np.complex64).view(np.float32)


def direction(vectors: Vectors) -> Vectors:
    """Unit vectors; zero for zero."""
    unit: Vectors = vectors / (np.abs(vectors) + 1e-12)
    return unit


def mean_and_difference(lateral: Vectors) -> tuple[Vectors, Vectors]:
    """Of [..., 2] readings, left and right. The difference is left minus right."""
    return (lateral[..., 0] + lateral[..., 1]) / 2, lateral[..., 0] - lateral[..., 1]


def left_and_right(mean: Vectors, difference: Vectors) -> Vectors:
    return np.stack([mean + difference / 2, mean - difference / 2], axis=-1)
