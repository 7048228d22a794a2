"""The paper's CARL, which swims just as it is told, with walls, lift and drift added."""

from dataclasses import dataclass

import numpy as np

from carl_nav.method.angles import wrapped
from carl_nav.sim.hull import Hull, with_height
from carl_nav.sim.sensors import Imu, PressureSensors
from carl_nav.sim.settings import PlantSettings
from neuromast_core.arrays import Flags, Floats
from tank_trials.world.surroundings import Surroundings

LIFT_GAIN = 0.5  # m/s of rise for each m/s of flow beyond what the dive motors withstand
RISE_SPEED = 0.1  # m/s with the dive motors off
DIVE_TIME = 1.0  # s, time constant of the return to depth
GLANCING = 0.3  # the least level part of a normal that is felt as a wall, and not as a floor
PARTED = 0.15  # m of drift from a wall at which a resting robot's contact ends


@dataclass(frozen=True)
class Sensed:
    """What one step gives. Contact is as at its end."""

    pressures: Floats
    """Pa, [samples, batch, 8]."""
    touching: Flags
    normal_bearing: Floats
    thrusting: Flags
    path: Floats
    """m, [samples, batch, 2]: where each sample was truly taken."""


class Plant(Hull):
    """Vectors in the plane are complex numbers here, so that a rotation is a product.

    A robot feels no upward flow until it first swims, as it must not for its tare.
    """

    def __init__(
        self,
        settings: PlantSettings,
        surroundings: Surroundings,
        release: Floats,
        rng: np.random.Generator,
        *,
        step: float,
        samples: int,
    ) -> None:
        super().__init__(settings, surroundings, release, settings.depth)
        self._step, self._samples = step, samples
        self._midpoints = (np.arange(samples) + 0.5) * step / samples
        batch = len(release)
        self._rng, pressure_rng, imu_rng = rng.spawn(3)
        self._pressure_sensors = PressureSensors(settings, batch, step / samples, pressure_rng)
        self._imu = Imu(settings, batch, step / samples, imu_rng)
        self._speed_gain = 1 + settings.speed_error * self._rng.uniform(-1, 1, batch)
        self._released = np.zeros(batch, bool)
        self._steps = 0
        self._previous_velocity = self.velocity
        self._normal = np.zeros(batch, complex)  # of the wall that it is at
        self._parted = np.zeros(batch)  # m from that wall

    def advance(self, command: Floats, surfacing: Flags | None = None) -> Sensed:
        """One step under `command` [batch, 3]: forward and leftward m/s, and yaw rate.

        A robot that is `surfacing` has its dive motors off, and floats up.
        """
        settings, step, now = self._settings, self._step, self._steps * self._step
        thrusting = (command[:, 0] != 0) | (command[:, 1] != 0) | (command[:, 2] != 0)
        self._released |= thrusting
        swim = command[:, 0] + 1j * command[:, 1]
        swim *= settings.max_speed / np.maximum(np.abs(swim), settings.max_speed)
        self.yaw_rate = np.clip(command[:, 2], -settings.max_turn_rate, settings.max_turn_rate)
        facing = np.exp(1j * (self.heading + self.yaw_rate * step / 2))
        swim *= facing * self._speed_gain
        velocity = _as_xy(swim) + self._carry(_as_xy(swim), now, step)

        times, ahead = now + self._midpoints, self._midpoints[:, None, None]
        upflow = self._upflow(self.position + velocity * ahead, facing, times)
        upflow *= self._released
        depth = self._lifted(upflow.sum(axis=(0, 1)) / (4 * self._samples), surfacing)
        position = self.position + velocity * step
        free = self._sphere(with_height(position, -depth))
        contact = self._surroundings.stop(self.shape(), free)
        for axis in (0, 1):  # NumPy is slow over pairs
            position[:, axis] += contact.shift[:, axis]
        depth = np.maximum(depth - contact.shift[:, 2], 0)
        velocity, rise = (position - self.position) / step, (self.depth - depth) / step

        if settings.carried:
            upflow -= rise * self._released
        pressures = self._pressure_sensors.read(times, upflow, (self.depth + depth) / 2, thrusting)
        path = self.position + velocity * ahead
        self._previous_velocity, self.velocity = self.velocity, with_height(velocity, rise)
        self.position, self.depth = position, depth
        self.heading = wrapped(self.heading + self.yaw_rate * step)
        self._steps += 1
        return Sensed(pressures, *self._feel_walls(contact.normal, swim), thrusting, path)

    @property
    def failed(self) -> bool:
        fails_at = self._settings.fails_at
        return fails_at is not None and self._steps * self._step >= fails_at

    def read_imu(self) -> Floats:
        """[samples, batch, 6] over the last step, which an impact is spread across."""
        change = (self.velocity - self._previous_velocity) / self._step
        return self._imu.read(self._samples, self.yaw_rate, self.in_body_frame(change))

    def in_body_frame(self, vectors: Floats) -> Floats:
        level = (vectors[:, 0] + 1j * vectors[:, 1]) * np.exp(-1j * self.heading)
        return np.column_stack([level.real, level.imag, vectors[:, 2]])

    def _lifted(self, upflow: Floats, surfacing: Flags | None) -> Floats:
        """The depth after a step: it relaxes towards where the excess flow would hold it."""
        excess = np.maximum(upflow - self._settings.holding_flow, 0)
        balance = self._settings.depth - LIFT_GAIN * DIVE_TIME * excess
        depth: Floats = balance + (self.depth - balance) * np.exp(-self._step / DIVE_TIME)
        if surfacing is not None:
            rise = RISE_SPEED + upflow * self._settings.carried
            depth = np.where(surfacing, self.depth - rise * self._step, depth)
        return np.maximum(depth, 0)

    def _feel_walls(self, normal: Floats, swim: np.ndarray) -> tuple[Flags, Floats]:
        """As on the board, a contact lasts until the robot swims away, though eddies jostle it."""
        touching, bearing = np.zeros(len(swim), bool), np.zeros(len(swim))
        met = normal[:, 0] + 1j * normal[:, 1]
        meeting = np.abs(met) > GLANCING
        if (rows := np.flatnonzero(meeting | (self._normal != 0))).size:
            meeting, wall, velocity = meeting[rows], self._normal[rows], self.velocity[rows]
            parted = self._parted[rows]
            parted += (velocity[:, 0] * wall.real + velocity[:, 1] * wall.imag) * self._step
            staying = ((swim[rows] * wall.conj()).real <= 0) & (parted < PARTED)
            self._normal[rows] = np.where(meeting, met[rows], wall * staying)
            self._parted[rows] = parted * (staying & ~meeting)
            rows = rows[meeting | staying]
            error = self._rng.normal(0, self._settings.bearing_error, len(rows))
            bearing[rows] = wrapped(np.angle(self._normal[rows]) - self.heading[rows] + error)
            touching[rows] = True
        return touching, bearing


def _as_xy(vectors: np.ndarray) -> Floats:
    return vectors[..., None].view(np.float64)
