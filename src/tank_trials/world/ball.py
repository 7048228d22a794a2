"""The simplest body that swims, for a new robot to start from."""

import numpy as np

from neuromast_core.arrays import Floats
from tank_trials.world.body import Forces, Motion, Shape
from tank_trials.world.surroundings import Surroundings

DENSITY = 998.0  # kg/m³, of fresh water at 20 °C


class Ball:
    """A neutral sphere that stays level. It is released facing along x, moving with the water.

    Its velocity through the water approaches what it is told with the time constant `lag`, in s.
    """

    def __init__(
        self, surroundings: Surroundings, release: Floats, radius: float, lag: float
    ) -> None:
        """`release` is in m, [batch, 3]."""
        self._surroundings, self._radius, self._lag = surroundings, radius, lag
        self.position: Floats = release.astype(float)
        self.time = 0.0
        self.heading: Floats = np.zeros(len(release))
        self.yaw_rate: Floats = self.heading
        self.velocity = surroundings.flow.velocity(self.position, 0.0)
        self._through: Floats = np.zeros(release.shape)
        self._swim: Floats = self._through

    def advance(self, swim: Floats, yaw_rate: Floats, step: float) -> None:
        """`step` s at `swim` [batch, 3], in m/s along its own axes, and `yaw_rate` [batch]."""
        flow, before = self._surroundings.flow, self.shape()
        turned = Motion.level(self.position, self.heading + yaw_rate * step / 2, swim, yaw_rate)
        self._swim = turned.in_tank(swim)
        gained = (self._swim - self._through) * -np.expm1(-step / self._lag)
        carried = flow.velocity(self.position + self.velocity * step / 2, self.time + step / 2)
        self.position = self.position + (carried + self._swim) * step - gained * self._lag
        contact = self._surroundings.stop(before, self.shape())
        self.position, self.time = self.position + contact.shift, self.time + step
        self.heading, self.yaw_rate = self.heading + yaw_rate * step, yaw_rate
        water = flow.velocity(self.position, self.time)
        self.velocity = contact.slowed(water + self._through + gained)
        self._through = self.velocity - water

    def link(self, name: str) -> Motion:
        return Motion.level(self.position, self.heading, self.velocity, self.yaw_rate)

    def shape(self) -> Shape:
        return Shape(self.position[:, None], np.array([self._radius]))

    def forces(self) -> Forces:
        """Its drag at its centre, and its thrust at its stern."""
        mass = 1.5 * DENSITY * 4 / 3 * np.pi * self._radius**3  # with a sphere's added mass
        stern = self.position - self.link("").in_tank(np.array([self._radius, 0, 0]))
        forces = np.stack([self._through, -self._swim], axis=1) * mass / self._lag
        return Forces(np.stack([self.position, stern], axis=1), forces)
