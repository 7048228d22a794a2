"""An MPU-6050's rate gyros and accelerometers."""

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.datasheets import ACCELEROMETER_NOISE, GYRO_NOISE, averaged
from tank_trials.world.body import GRAVITY
from tank_trials.world.sensor import Ride

UPWARD = np.array([0, 0, GRAVITY])
"""m/s², the specific force at rest."""


class Imu:
    """A `Sensor`. A sample stands for the mean over `period`, so its noise falls as that grows."""

    def __init__(
        self, gyro_bias: float, batch: int, period: float, rng: np.random.Generator
    ) -> None:
        self._rng, self._bias = rng, np.zeros((batch, 6))
        self._bias[:, :3] = rng.normal(0, gyro_bias, (batch, 3))
        self.noise = np.repeat([averaged(n, period) for n in (GYRO_NOISE, ACCELEROMETER_NOISE)], 3)
        """RMS, of each column of a reading."""

    def read(self, ride: Ride) -> Floats:
        """[samples, batch, 6]: rad/s, then specific force in m/s², along the mount's axes."""
        true = ride.motion.angular_velocity, ride.acceleration + UPWARD
        return self.measured(np.concatenate([*map(ride.motion.in_frame, true)], axis=-1))

    def measured(self, true: Floats) -> Floats:
        """What it makes of the true values of a reading."""
        readings: Floats = true + self._bias + self.noise * self._rng.standard_normal(true.shape)
        return readings
