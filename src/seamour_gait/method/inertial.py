"""Which way is up, the heading and the height, from an IMU and a pressure sensor."""

import numpy as np

from neuromast_core.arrays import Floats

GRAVITY = 9.81  # m/s²
PASCALS_A_METRE = 1000 * GRAVITY  # within 3% in fresh or salt water; only changes are used
LEVELLING = 4.0  # s in which the accelerometers correct the tilt: two beats, whose surge cancels
SMOOTHING = 0.1  # s, of the rate of climb


class Estimate:
    """A complementary filter. Heading and height are from the first reading, and heading drifts.

    A reading of the IMU is [batch, 6]: rad/s, then specific force in m/s², along the body's axes.
    """

    def __init__(self, imu: Floats, pressure: Floats) -> None:
        self.up = imu[:, 3:] / np.linalg.norm(imu[:, 3:], axis=1, keepdims=True)
        """A unit vector along the body's axes, [batch, 3]."""
        self.heading, self.turn_rate, self.height, self.climb = np.zeros((4, len(imu)))
        self.rates, self._first_pressure, self._age = imu[:, :3], pressure, 0.0

    @property
    def nose_up(self) -> Floats:
        """rad."""
        angle: Floats = np.arcsin(self.up[:, 0])
        return angle

    def update(self, imu: Floats, pressure: Floats, elapsed: float) -> None:
        self.rates, self._age = imu[:, :3], self._age + elapsed
        (p, q, r), (x, y, z) = self.rates.T, self.up.T
        self.turn_rate = (q * y + r * z) / np.maximum(y * y + z * z, 0.01)
        self.heading = self.heading + self.turn_rate * elapsed
        up = self.up + elapsed * np.column_stack([y * r - z * q, z * p - x * r, x * q - y * p])
        up += (imu[:, 3:] / GRAVITY - up) * elapsed / min(self._age + elapsed, LEVELLING)
        self.up = up / np.linalg.norm(up, axis=1, keepdims=True)
        before, self.height = self.height, (self._first_pressure - pressure) / PASCALS_A_METRE
        self.climb = (SMOOTHING * self.climb + self.height - before) / (SMOOTHING + elapsed)
