"""CARL's pressure sensors and IMU, with their errors."""

import numpy as np

from carl_nav.method.datasheets import (
    ACCELEROMETER_NOISE,
    GYRO_NOISE,
    PRESSURE_NOISE,
    SAMPLE_PERIOD,
)
from carl_nav.method.pitot import GRAVITY, SENSORS
from carl_nav.sim.settings import PlantSettings
from neuromast_core.arrays import Flags, Floats

PAPER_AVERAGING = 0.3  # s over which the paper's noise figure holds


class PressureSensors:
    """A sample stands for the mean over `period`, so its noise falls as that grows."""

    def __init__(
        self, settings: PlantSettings, batch: int, period: float, rng: np.random.Generator
    ) -> None:
        self._settings, self._rng = settings, rng
        self._offsets = rng.normal(0, settings.offset, (len(SENSORS), batch))
        self._drifts = rng.normal(0, settings.drift, (len(SENSORS), batch))
        self._resting_noise = PRESSURE_NOISE * np.sqrt(SAMPLE_PERIOD / period)
        swimming_noise = settings.noise / np.sqrt(2) * np.sqrt(PAPER_AVERAGING / period)
        self._swimming_noise = max(swimming_noise, self._resting_noise)
        self._stuck_at: dict[int, Floats] = {}

    def read(self, times: Floats, upflow: Floats, depth: Floats, thrusting: Flags) -> Floats:
        """Pa, [samples, batch, 8], from the flow at each pair [samples, 4, batch] in m/s."""
        settings = self._settings
        static = settings.surface_pressure + settings.density * GRAVITY * depth
        noise = np.where(thrusting, self._swimming_noise, self._resting_noise)
        errors = self._rng.standard_normal((len(times), *self._offsets.shape), np.float32)
        pressures: Floats = errors * noise + self._drifts * times[:, None, None]
        pressures += self._offsets + static
        gain = settings.density / (2 * settings.coefficient_squared)
        pressures[:, :4] += gain * upflow * np.abs(upflow)
        np.rint(pressures, out=pressures)

        for fault in settings.faults:
            sensor, failed = SENSORS.index(fault.sensor), times >= fault.at
            if failed.any():
                frozen = self._stuck_at.setdefault(sensor, pressures[failed, sensor][0])
                pressures[failed, sensor] = frozen if fault.kind == "stuck" else np.nan
        return pressures.swapaxes(1, 2)  # the batch stays contiguous, which NumPy is quickest on


class Imu:
    def __init__(
        self, settings: PlantSettings, batch: int, period: float, rng: np.random.Generator
    ) -> None:
        self._rng = rng
        self._rest = np.zeros((batch, 6))
        self._rest[:, :3] = rng.normal(0, settings.gyro_bias, (batch, 3))
        self._rest[:, 5] = GRAVITY
        noise = np.repeat([GYRO_NOISE, ACCELEROMETER_NOISE], 3)
        self._noise = noise * np.sqrt(SAMPLE_PERIOD / period)

    def read(self, samples: int, yaw_rate: Floats, acceleration: Floats) -> Floats:
        """[samples, batch, 6]: rad/s, then specific force in m/s², both in the body frame."""
        motion = self._rest.copy()
        motion[:, 2] += yaw_rate
        motion[:, 3:] += acceleration
        readings: Floats = motion + self._noise * self._rng.standard_normal(
            (samples, *motion.shape)
        )
        return readings
