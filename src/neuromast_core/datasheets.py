"""The noise of the MS5803-02BA pressure sensor and the MPU-6050 IMU, at 100 samples a second."""

import math

SAMPLE_PERIOD = 0.01  # s
PRESSURE_NOISE = 2.4  # Pa RMS a sample at OSR 4096, which reads in steps of 1 Pa
GYRO_NOISE = math.radians(0.05)  # rad/s RMS
ACCELEROMETER_NOISE = 400 * 9.80665e-6 * math.sqrt(50)  # m/s² RMS: 400 µg/√Hz over 50 Hz


def averaged(noise: float, period: float) -> float:
    """What is left of a sample's noise in a mean over `period` s."""
    return noise * math.sqrt(SAMPLE_PERIOD / period)
