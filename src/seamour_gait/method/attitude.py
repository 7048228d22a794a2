"""Roll, pitch and yaw as in REP 103: about x, y and z, so that positive pitch is nose down."""

import numpy as np

from neuromast_core.arrays import Floats


def euler_angles(quaternion: Floats) -> Floats:
    """rad, [..., 3], from x, y, z, w of any length."""
    x, y, z, w = np.moveaxis(quaternion / np.linalg.norm(quaternion, axis=-1, keepdims=True), -1, 0)
    roll = np.arctan2(2 * (w * x + y * z), 1 - 2 * (x**2 + y**2))
    pitch = np.arcsin(np.clip(2 * (w * y - x * z), -1, 1))
    yaw = np.arctan2(2 * (w * z + x * y), 1 - 2 * (y**2 + z**2))
    return np.stack([roll, pitch, yaw], axis=-1)
