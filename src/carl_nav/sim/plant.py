"""CARL as the paper simulates it, a point that swims as it is told, with walls and lift added."""

from dataclasses import dataclass

import numpy as np

from carl_nav.method.angles import wrapped
from carl_nav.sim.sensors import Imu, PressureSensors
from carl_nav.sim.settings import PlantSettings
from flow_fields.field import FlowField
from neuromast_core.arrays import Flags, Floats

PAIR_DIRECTIONS = np.array([[1], [1j], [-1], [-1j]])  # front, left, back, right
LIFT_GAIN = 0.5  # m/s of rise for each m/s of flow beyond what the dive motors withstand
RISE_SPEED = 0.1  # m/s with the dive motors off
DIVE_TIME = 1.0  # s, time constant of the return to depth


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


class Plant:
    """A batch of robots that do not feel each other, each from its `release` [batch, 3].

    Vectors in the plane are complex numbers here, so that a rotation is a product.
    The jets are off until a robot first swims, as they would be for its tare.
    """

    def __init__(
        self,
        settings: PlantSettings,
        water: FlowField,
        tank: tuple[float, float],
        release: Floats,
        rng: np.random.Generator,
        *,
        step: float,
        samples: int,
    ) -> None:
        self._settings, self._water, self._step, self._samples = settings, water, step, samples
        self._limits = settings.radius, np.array(tank) - settings.radius
        self._midpoints = (np.arange(samples) + 0.5) * step / samples
        batch = len(release)
        self._rng, pressure_rng, imu_rng = rng.spawn(3)
        self._pressure_sensors = PressureSensors(settings, batch, step / samples, pressure_rng)
        self._imu = Imu(settings, batch, step / samples, imu_rng)
        self._speed_gain = 1 + settings.speed_error * self._rng.uniform(-1, 1, batch)
        self._released = np.zeros(batch, bool)
        self._steps = 0
        self.position = release[:, :2].copy()
        self.heading = release[:, 2].copy()
        self.depth = np.full(batch, settings.depth)
        self.velocity = np.zeros((batch, 3))
        """m/s over the last step, in the tank's frame."""
        self.yaw_rate = np.zeros(batch)
        self._previous_velocity = self.velocity

    def advance(self, command: Floats, surfacing: Flags | None = None) -> Sensed:
        """One step under `command` [batch, 3]: forward and leftward m/s, and yaw rate.

        A robot that is `surfacing` has its dive motors off, and floats up.
        """
        settings, step = self._settings, self._step
        thrusting = (command[:, 0] != 0) | (command[:, 1] != 0) | (command[:, 2] != 0)
        self._released |= thrusting
        swim = command[:, 0] + 1j * command[:, 1]
        swim *= settings.max_speed / np.maximum(np.abs(swim), settings.max_speed)
        self.yaw_rate = np.clip(command[:, 2], -settings.max_turn_rate, settings.max_turn_rate)
        facing = np.exp(1j * (self.heading + self.yaw_rate * step / 2))
        velocity = _as_xy(swim * facing * self._speed_gain)
        path = np.clip(self.position + velocity * self._midpoints[:, None, None], *self._limits)
        position = np.clip(self.position + velocity * step, *self._limits)

        times = self._steps * step + self._midpoints
        arms = _as_xy(facing * PAIR_DIRECTIONS * (settings.spacing / 2))
        flow = self._water.velocity(path[:, None] + arms, times[:, None, None])
        upflow = flow[..., 2] * self._released  # [samples, 4, batch]
        depth = self._lifted(upflow.mean(axis=(0, 1)))
        if surfacing is not None:
            depth = np.where(surfacing, np.maximum(self.depth - RISE_SPEED * step, 0), depth)
        pressures = self._pressure_sensors.read(times, upflow, (self.depth + depth) / 2, thrusting)

        self._previous_velocity = self.velocity
        self.velocity = np.column_stack([position - self.position, self.depth - depth]) / step
        self.position, self.depth = position, depth
        self.heading = wrapped(self.heading + self.yaw_rate * step)
        self._steps += 1
        return Sensed(pressures, *self._feel_walls(), thrusting, path)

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

    def _lifted(self, upflow: Floats) -> Floats:
        """The depth after a step: it relaxes towards where the excess flow would hold it."""
        excess = np.maximum(upflow - self._settings.holding_flow, 0)
        balance = self._settings.depth - LIFT_GAIN * DIVE_TIME * excess
        depth: Floats = balance + (self.depth - balance) * np.exp(-self._step / DIVE_TIME)
        return depth.clip(min=0)

    def _feel_walls(self) -> tuple[Flags, Floats]:
        low, high = self._limits
        normal = (self.position <= low).astype(float) - (self.position >= high)
        touching = (normal[:, 0] != 0) | (normal[:, 1] != 0)
        bearing = np.zeros(len(touching))
        if touching.any():
            x, y = normal[touching].T
            error = self._rng.normal(0, self._settings.bearing_error, len(x))
            bearing[touching] = wrapped(np.arctan2(y, x) - self.heading[touching] + error)
        return touching, bearing


def _as_xy(vectors: np.ndarray) -> Floats:
    return vectors[..., None].view(np.float64)
