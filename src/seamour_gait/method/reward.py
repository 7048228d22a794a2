"""The paper's reward (eq. 11), with a weight on each term, and one for energy."""

import numpy as np
from pydantic import Field

from neuromast_core.arrays import Floats
from neuromast_core.parameters import Parameters


class RewardWeights(Parameters):
    distance: float = Field(1.0, ge=0, le=1000)
    """For each m forward."""
    speed: float = Field(1.0, ge=0, le=1000)
    """For the square of the mean forward velocity, with its sign."""
    drift: float = Field(1.0, ge=0, le=1000)
    """Against each m/s of mean velocity sideways, and up or down."""
    turning: float = Field(1.0, ge=0, le=1000)
    """Against the mean rate of roll, pitch and yaw, in rad/s."""
    heading: float = Field(1.0, ge=0, le=1000)
    """Against roll, pitch and yaw at the end, in rad."""
    energy: float = Field(0.0, ge=0, le=1000)
    """Against each J of the shoulder servos' work. The paper has no such term."""


class Rewarding(Parameters):
    reward: RewardWeights = RewardWeights()


def reward(
    final_pose: Floats, duration: float, energy: Floats | float, weights: RewardWeights
) -> Floats:
    """Of swims from the origin that ended at x, y, z, roll, pitch and yaw, [swims, 6]."""
    velocity = final_pose[:, :3] / duration
    turn = np.linalg.norm(final_pose[:, 3:], axis=1)
    total: Floats = (
        weights.distance * final_pose[:, 0]
        + weights.speed * np.abs(velocity[:, 0]) * velocity[:, 0]
        - weights.drift * np.abs(velocity[:, 1:]).sum(axis=1)
        - weights.turning * turn / duration
        - weights.heading * turn
        - weights.energy * energy
    )
    return total
