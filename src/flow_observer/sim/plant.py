"""Swimmers at a constant speed through the water, carried by it."""

from enum import IntEnum

import numpy as np

from flow_observer.method.swimmer import (
    ARRIVAL,
    MAX_YAW_RATE,
    PROBES,
    SPEED,
    STEP,
    TIME_LIMIT,
    Observation,
    Vectors,
    keep_rows,
)
from flow_observer.sim.missions import Missions
from flow_observer.sim.water import KEEP_OUT, Box, Water
from neuromast_core.arrays import Flags, Floats, Ints


class Outcome(IntEnum):
    UNDER_WAY = 0
    ARRIVED = 1
    LEFT_THE_REGION = 2
    HIT_THE_BODY = 3
    OUT_OF_TIME = 4


def judge(position: Vectors, target: Vectors, time_left: Floats, region: Box) -> Ints:
    """The `Outcome` of each mission, so far."""
    outcome = np.where(time_left < STEP / 2, Outcome.OUT_OF_TIME, Outcome.UNDER_WAY)
    outcome[np.abs(position) < KEEP_OUT] = Outcome.HIT_THE_BODY
    outcome[~region.holds(position)] = Outcome.LEFT_THE_REGION
    outcome[np.abs(position - target) <= ARRIVAL] = Outcome.ARRIVED
    return outcome


def white_noise(rng: np.random.Generator, *shape: int) -> Vectors:
    """Vectors whose components each have a variance of one."""
    return rng.standard_normal((*shape, 2)).view(complex)[..., 0]


class Plant:
    """A batch of swimmers, each on its own mission at its own time in one wake."""

    def __init__(self, water: Water, missions: Missions) -> None:
        self.water, count = water, len(missions.start)
        self.position, self.target = np.zeros((2, count), complex)
        self.facing = np.ones(count, complex)
        """The heading, as a unit vector."""
        self.time, self.time_left, self.yaw_rate, self.speed = np.zeros((4, count))
        self.flow: Vectors = np.zeros((count, len(PROBES)), complex)
        """The true flow at the probes, in the body frame."""
        self.release(np.ones(count, bool), missions)

    def release(self, rows: Flags, missions: Missions) -> None:
        """Start those swimmers on new missions."""
        self.position[rows], self.target[rows] = missions.start, missions.target
        self.facing[rows], self.time[rows] = np.exp(1j * missions.heading), missions.time
        self.time_left[rows], self.yaw_rate[rows], self.speed[rows] = TIME_LIMIT, 0, SPEED
        self.flow[rows] = self._felt(self.position[rows], self.facing[rows], self.time[rows])

    def keep(self, rows: Flags) -> None:
        keep_rows(self, rows)

    def advance(self, yaw_rate: Floats, speed: float = SPEED, step: float = STEP) -> None:
        """By the midpoint rule."""
        self.yaw_rate = yaw_rate.clip(-MAX_YAW_RATE, MAX_YAW_RATE).astype(float)
        self.speed[:] = speed
        half_turn = np.exp(0.5j * step * self.yaw_rate)
        halfway = self.position + step / 2 * self.velocity * self.facing
        carried = self.water.flow(halfway[:, None], self.time + step / 2)[:, 0]
        self.position = self.position + step * (carried + speed * self.facing * half_turn)
        self.facing = self.facing * half_turn**2
        self.time, self.time_left = self.time + step, self.time_left - step
        self.flow = self._felt(self.position, self.facing, self.time)

    @property
    def velocity(self) -> Vectors:
        """Over the ground, in the body frame."""
        velocity: Vectors = self.flow[:, 0] + self.speed
        return velocity

    @property
    def outcome(self) -> Ints:
        return judge(self.position, self.target, self.time_left, self.water.region)

    def observe(self, noise: Vectors) -> tuple[Observation, Vectors]:
        """As the paper has it: ambient flow plus `noise` [batch, 3]; and the lateral readings."""
        readings = self.flow + noise
        goal = (self.target - self.position) * self.facing.conj()
        centre = readings[:, 0].copy()  # contiguous, as the kernels are compiled for
        return Observation(centre, goal, self.time_left, self.yaw_rate), readings[:, 1:]

    def _felt(self, position: Vectors, facing: Vectors, time: Floats) -> Vectors:
        probes = position[:, None] + facing[:, None] * PROBES
        return self.water.flow(probes, time) * facing.conj()[:, None]
