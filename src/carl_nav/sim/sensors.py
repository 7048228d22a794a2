"""CARL's pressure sensors and IMU, with their errors."""

import numpy as np

from carl_nav.method.pitot import SENSORS
from carl_nav.sim.settings import PlantSettings
from neuromast_core.arrays import Flags, Floats
from neuromast_core.datasheets import PRESSURE_NOISE, averaged
from tank_trials.world.instruments import inertial
from tank_trials.world.instruments.pressure import Transducers, static_pressure

PAPER_AVERAGING = 0.3  # s over which the paper's noise figure holds


class PressureSensors:
    """A sample stands for the mean over `period`, so its noise falls as that grows."""

    def __init__(
        self, settings: PlantSettings, batch: int, period: float, rng: np.random.Generator
    ) -> None:
        self._settings = settings
        self._transducers = Transducers(settings.offset, settings.drift, (len(SENSORS), batch), rng)
        self._resting_noise = averaged(PRESSURE_NOISE, period)
        swimming_noise = settings.noise / np.sqrt(2) * np.sqrt(PAPER_AVERAGING / period)
        self._swimming_noise = max(swimming_noise, self._resting_noise)
        self._stuck_at: dict[int, Floats] = {}

    def read(self, times: Floats, upflow: Floats, depth: Floats, thrusting: Flags) -> Floats:
        """Pa, [samples, batch, 8], from the flow at each pair [samples, 4, batch] in m/s."""
        settings = self._settings
        noise = np.where(thrusting, self._swimming_noise, self._resting_noise)
        pressures = self._transducers.errors(times, noise)
        pressures += static_pressure(depth, settings.surface_pressure, settings.density)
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
    """On a hull that stays level."""

    def __init__(
        self, settings: PlantSettings, batch: int, period: float, rng: np.random.Generator
    ) -> None:
        self._chip = inertial.Imu(settings.gyro_bias, batch, period, rng)
        self._scale = settings.gyro_scale

    def read(self, samples: int, yaw_rate: Floats, acceleration: Floats) -> Floats:
        """[samples, batch, 6]: rad/s, then specific force in m/s², both in the body frame."""
        true = np.zeros((samples, len(yaw_rate), 6))
        true[..., 2], true[..., 3:] = self._scale * yaw_rate, acceleration + inertial.UPWARD
        return self._chip.measured(true)
