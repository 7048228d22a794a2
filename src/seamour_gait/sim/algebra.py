"""Functions that NumPy has for floats, written with arithmetic alone for vector registers."""

import math
from typing import Any

import numpy as np

from seamour_gait.method.kinematics import Numbers, cross

TERMS = 6  # of Taylor's series in the half angle: within 1e-6 up to half a turn


def sin_cos(angle: Any) -> tuple[Any, Any]:
    half = angle * 0.5
    square = half * half
    sin: Any = 0
    cos: Any = 0
    for n in reversed(range(TERMS)):
        sin = sin * square + (-1) ** n / math.factorial(2 * n + 1)
        cos = cos * square + (-1) ** n / math.factorial(2 * n)
    sin = sin * half
    return sin * cos * 2, 1 - sin * sin * 2


def rotation_of(attitude: Numbers) -> Numbers:
    """The matrix of a quaternion (x, y, z, w), whose length may have drifted from 1."""
    vector, scalar = attitude[:3], attitude[3]
    skew = np.array([cross(unit, vector) for unit in np.eye(3)])
    rotation: Numbers = np.eye(3) + (skew * scalar + skew @ skew) * (2 / (attitude @ attitude))
    return rotation


def turning_rate(attitude: Numbers, angular_velocity: Numbers) -> Numbers:
    """Of a quaternion, for an angular velocity in the body's frame."""
    vector, scalar = attitude[:3], attitude[3]
    rate = [
        *(angular_velocity * scalar + cross(vector, angular_velocity)),
        -(vector @ angular_velocity),
    ]
    return np.array([part * 0.5 for part in rate])


def solve_symmetric(matrix: Numbers, right: Numbers) -> Numbers:
    """Gaussian elimination on the upper triangle of a positive definite matrix.

    It goes from the last row up, so that the hinges, which do not touch each other, cost least.
    """
    matrix, right = matrix.astype(object), right.astype(object)
    size = len(right)
    for k in reversed(range(size)):
        reciprocal = 1 / matrix[k, k]
        factors = matrix[:k, k] * reciprocal
        matrix[:k, :k] -= np.outer(factors, matrix[:k, k])
        right[:k] -= factors * right[k]
        matrix[:k, k], right[k] = factors, right[k] * reciprocal
    for k in range(1, size):
        right[k] = right[k] - matrix[:k, k] @ right[:k]
    return right
