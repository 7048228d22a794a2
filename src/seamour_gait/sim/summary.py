"""One swim of a stroke in the model, as figures."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from seamour_gait.method.cycles import (
    EPISODE,
    along_heading,
    course_metrics,
    cycle_metrics,
    motion_text,
    per_cycle,
)
from seamour_gait.method.reward import RewardWeights, reward
from seamour_gait.method.robot import Robot
from seamour_gait.method.strokes import Stroke
from seamour_gait.sim.coefficients import coefficients
from seamour_gait.sim.swimmer import swim


@dataclass(frozen=True)
class Summary:
    track: Floats
    """t, x, y, z, roll, pitch and yaw in s, m and rad, [rows, 7]."""
    cycles: Floats
    """The whole ones, as `per_cycle` gives them."""
    metrics: dict[str, Any]

    def __str__(self) -> str:
        return motion_text(self.metrics) + (
            "; peak torque {peak_torque_n_m:.2f} N·m, {energy_j:.0f} J; reward {reward:.3f}"
        ).format(**self.metrics)


def summarise(
    robot: Robot, stroke: Stroke, weights: RewardWeights | None = None, duration: float = EPISODE
) -> Summary:
    """From rest."""
    beats = stroke.beats()
    swims = swim(coefficients(robot), beats, duration)
    if not np.isfinite(swims.row(-1)).all():
        raise InputError(
            "the model cannot follow this stroke on this robot; check the robot's file"
        )
    poses, energy = swims.pose()[0], float(swims.energy()[0])
    marks = np.column_stack([along_heading(poses[:, :2], poses[:, 5]), poses[:, [2, 4]]])
    cycles = per_cycle(marks[:: round(stroke.period / swims.step)], stroke.period)
    # The step divides the period, and so the last one may reach beyond the duration.
    track = np.column_stack([swims.time, poses])
    last = np.column_stack([track[-2:, :4], np.unwrap(track[-2:, 4:], axis=0)])
    track[-1] = [np.interp(duration, last[:, 0], column) for column in last.T]
    final = track[-1:, 1:]
    metrics = {
        "reward": float(reward(final, duration, energy, weights or RewardWeights())[0]),
        **course_metrics(track[:, 1:3], track[:, 6]),
        "up_m": float(final[0, 2]),
        "nose_up_deg": float(-np.degrees(final[0, 4])),
        "peak_torque_n_m": float(swims.peak_torque()[0]),
        "peak_speed_deg_s": float(
            np.degrees(max(c.fastest()[0][0] for c in beats.curves.values()))
        ),
        "energy_j": energy,
        "per_cycle": cycle_metrics(cycles),
    }
    return Summary(track, cycles, metrics)
