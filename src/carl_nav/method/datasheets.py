"""The rate and noise of CARL's sensors."""

import numpy as np

from carl_nav.method.navigator import STATUS_PERIOD
from carl_nav.method.pitot import GRAVITY

SAMPLE_PERIOD = 0.01  # s
SAMPLES = round(STATUS_PERIOD / SAMPLE_PERIOD)  # in each step
PRESSURE_NOISE = 2.4  # Pa RMS a sample: MS5803-02BA at OSR 4096, which reads in steps of 1 Pa
GYRO_NOISE = np.radians(0.05)  # rad/s RMS at 100 Hz: MPU-6050
ACCELEROMETER_NOISE = 400e-6 * GRAVITY * np.sqrt(50)  # m/s² RMS: MPU-6050, 400 µg/√Hz over 50 Hz
