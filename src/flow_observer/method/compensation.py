"""Ambient flow from what a moving probe really reads, and odometry that is noisy and late.

A probe reads the water's velocity relative to itself, so the ambient flow is that reading plus
the probe's velocity over the ground.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from flow_observer.method.swimmer import JITTER, PROBES, STEP, Observation, Vectors, keep_rows
from neuromast_core.arrays import Flags, Floats

# The gains of an alpha–beta filter, which carries late flow forward to the present.
ALPHA, BETA = 0.7, 0.35


class Odometry(NamedTuple):
    """Each [batch]."""

    position: Vectors
    facing: Vectors
    """The heading, as a unit vector."""
    velocity: Vectors
    """Over the ground, in the body frame."""


class Probed(NamedTuple):
    relative: Vectors
    """[batch, 3], the water's velocity relative to the centre, left and right probes."""
    yaw_rate: Floats
    """[batch], over the step that has just ended."""


class Compensator:
    """Odometry is `delay` samples old. A sample that is not a step after the last starts afresh."""

    def __init__(self, delay: int) -> None:
        self._delay, self._time = delay, -np.inf
        self._probed: deque[Probed] = deque(maxlen=delay + 1)
        self._filter: tuple[Vectors, Vectors] | None = None

    def update(
        self, time: float, probed: Probed, odometry: Odometry, target: Vectors, time_left: Floats
    ) -> tuple[Observation, Vectors]:
        """The present observation, and the ambient flow [batch, 2] at the lateral probes."""
        if abs((time - self._time) / STEP - 1) > JITTER:
            self._probed.clear()
            self._filter = None
        self._time = time
        self._probed.append(probed)
        then, *since = self._probed
        flow: Vectors = (then.relative[:, 0] + odometry.velocity) * odometry.facing
        swimming = -then.relative[:, 0]
        position, facing = odometry.position, odometry.facing
        flow, trend = self._tracked(flow) if self._delay else (flow, flow)
        for sample in since:
            half_turn = np.exp(0.5j * STEP * sample.yaw_rate)
            position = position + STEP * (flow + trend / 2 + swimming * facing * half_turn)
            flow, facing = flow + trend, facing * half_turn**2

        centre = flow * facing.conj()
        # The probes share the swimmer's velocity, so only its turning comes between them.
        turning = 1j * probed.yaw_rate[:, None] * PROBES[1:]
        lateral = probed.relative[:, 1:] + turning + (centre - probed.relative[:, 0])[:, None]
        goal = (target - position) * facing.conj()
        return Observation(centre, goal, time_left, probed.yaw_rate), lateral

    def keep(self, rows: Flags) -> None:
        keep_rows(self, rows)
        if self._filter:
            self._filter = self._filter[0][rows], self._filter[1][rows]

    def _tracked(self, measured: Vectors) -> tuple[Vectors, Vectors]:
        """The flow in the odometry's frame, and its change in a step. NaN starts it afresh."""
        flow, trend = self._filter or (measured, np.zeros_like(measured))
        lost = ~np.isfinite(flow + trend)
        expected, trend = np.where(lost, measured, flow + trend), np.where(lost, 0, trend)
        surprise = measured - expected
        self._filter = expected + ALPHA * surprise, trend + BETA * surprise
        return self._filter
