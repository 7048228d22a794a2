"""The swimmer as a body of the one water, in SI."""

import numpy as np

from flow_fields.flow import Flow
from flow_observer.method.swimmer import ARM, SPEED, STEP, TIME_LIMIT, Vectors
from flow_observer.sim.missions import Missions
from flow_observer.sim.plant import Plant
from flow_observer.sim.settings import PlantSettings
from flow_observer.sim.water import REGION, Water
from neuromast_core.arrays import Floats
from tank_trials.world.body import Forces, Motion, Shape
from tank_trials.world.surroundings import Surroundings


class TankWater:
    """A mission's `Water` from the tank's flow, added to that of its own channel if it has one."""

    def __init__(self, settings: PlantSettings, flow: Flow, own: Water | None) -> None:
        self._settings, self._flow, self._own = settings, flow, own
        self.region, self.duration = (own.region, own.duration) if own else (REGION, TIME_LIMIT)
        self.lead: Floats = np.zeros(1)
        """s by which the trial's time is ahead of each mission's."""

    def flow(self, points: Vectors, time: Floats) -> Vectors:
        settings = self._settings
        seconds = time * settings.time + self.lead
        u, v, _ = self._flow.velocity(in_tank(settings, points.T), seconds).T / settings.stream
        flow: Vectors = u + 1j * v + (self._own.flow(points, time) if self._own else 0)
        return flow


class Afloat(Plant):
    """A `Body` that is as wide as its probes, keeps its depth, and has no inertia."""

    def __init__(
        self, settings: PlantSettings, water: Water, missions: Missions, surroundings: Surroundings
    ) -> None:
        self._settings, self._surroundings = settings, surroundings
        self._blocked = np.zeros(len(missions.start), complex)
        super().__init__(water, missions)

    def begin(self, missions: Missions, time: float) -> None:
        """Start all on new missions, `time` s into the trial."""
        if isinstance(self.water, TankWater):
            self.water.lead = time - missions.time * self._settings.time
        self._blocked[:] = 0
        self.release(np.ones(len(self.position), bool), missions)

    def advance(self, yaw_rate: Floats, speed: float = SPEED, step: float = STEP) -> None:
        if self._settings.channel:
            super().advance(yaw_rate, speed, step)
            return
        before, self._blocked[:] = self.shape(), 0
        super().advance(yaw_rate, speed, step)
        contact = self._surroundings.stop(before, self.shape())
        if contact.touching.any():
            x, y, _ = contact.shift.T / self._settings.diameter
            self.position = self.position + x + 1j * y
            self.flow = self._felt(self.position, self.facing, self.time)
            free = self.link().velocity
            u, v, _ = (free - contact.slowed(free)).T / self._settings.stream
            self._blocked = (u + 1j * v) * self.facing.conj()

    @property
    def velocity(self) -> Vectors:
        velocity: Vectors = super().velocity - self._blocked
        return velocity

    def link(self, name: str = "") -> Motion:
        settings = self._settings
        level = self.velocity * self.facing * settings.stream
        velocity = np.column_stack([level.real, level.imag, np.zeros(len(level))])
        position, heading = in_tank(settings, self.position), np.angle(self.facing)
        return Motion.level(position, heading, velocity, self.yaw_rate / settings.time)

    def shape(self) -> Shape:
        centres = in_tank(self._settings, self.position[:, None])
        return Shape(centres, np.array([ARM * self._settings.diameter]))

    def forces(self) -> Forces:
        """None: its thrust and its drag are at one point."""
        centres = self.shape().centres
        return Forces(centres, np.zeros(centres.shape))


def in_tank(settings: PlantSettings, points: Vectors) -> Floats:
    """m, [..., 3], of `points` [...] in D from the body."""
    level = points * settings.diameter + complex(*settings.origin)
    return np.stack([level.real, level.imag, np.full(level.shape, 0.0 - settings.depth)], axis=-1)
