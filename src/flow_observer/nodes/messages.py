"""Between messages in SI and a batch of one in D and U."""

from typing import Any

import numpy as np

from flow_observer.method.swimmer import Observation, Vectors
from flow_observer.settings import Scale
from neuromast_core.arrays import Floats


def vector(pair: Any, unit: float) -> Vectors:
    """[1], of a message's float64[2]."""
    return np.array([complex(pair[0] / unit, pair[1] / unit)])


def pair(value: complex, unit: float) -> Floats:
    return np.array([float(value.real) * unit, float(value.imag) * unit])


def forward_of(q: Any) -> complex:
    """The x axis of a quaternion's frame, as seen from above."""
    return complex(q.w**2 + q.x**2 - q.y**2 - q.z**2, 2 * (q.x * q.y + q.w * q.z))


def sides(message: Any, scale: Scale) -> Vectors:
    """[1, 2], its `left` and `right`."""
    return np.column_stack([vector(side, scale.stream) for side in (message.left, message.right)])


def observation_of(ambient: Any, scale: Scale) -> Observation:
    return Observation(
        vector(ambient.centre, scale.stream),
        vector(ambient.goal, scale.diameter),
        np.array([ambient.time_left / scale.time]),
        np.array([ambient.yaw_rate * scale.time]),
    )
