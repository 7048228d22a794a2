"""CARL's sensor messages, as every backend gives them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sensor_msgs.msg import Imu

from carl_nav.board.samples import HORIZONTAL_MOTORS
from carl_nav.method.datasheets import SAMPLES
from neuromast.msg import BoardStatus, PitotPressures, WallContact
from neuromast_core.arrays import Floats
from neuromast_core.datasheets import ACCELEROMETER_NOISE, GYRO_NOISE
from tank_trials.graph.stamps import stamped

BOARD_TOPICS = ("pressures", "imu", "board/status", "wall_contact")


class SensorMessages:
    """Each is made once and filled again, since building one costs as much as sending it."""

    def __init__(self, frame: str) -> None:
        self._pressures, self._imu, self._contact = PitotPressures(), Imu(), WallContact()
        for message in (self._pressures, self._imu, self._contact):
            message.header.frame_id = frame
        self._imu.orientation_covariance[0] = -1  # REP 145: it gives no orientation
        self._imu.angular_velocity_covariance[::4] = GYRO_NOISE**2
        self._imu.linear_acceleration_covariance[::4] = ACCELEROMETER_NOISE**2

    def pressures(self, stamp: int, pressures: Floats) -> Any:
        self._pressures.exposed[:], self._pressures.shielded[:] = pressures[:4], pressures[4:]
        return stamped(self._pressures, stamp)

    def imu(self, stamp: int, motion: Sequence[float]) -> Any:
        rate, force = self._imu.angular_velocity, self._imu.linear_acceleration
        rate.x, rate.y, rate.z, force.x, force.y, force.z = motion
        return stamped(self._imu, stamp)

    def contact(self, stamp: int, touching: object, bearing: float, thrusting: object) -> Any:
        self._contact.touching, self._contact.thrusting = bool(touching), bool(thrusting)
        self._contact.normal_bearing = float(bearing)
        return stamped(self._contact, stamp)


class Expander:
    """Turns the board's frames, or the samples of its log, into CARL's topics."""

    def __init__(self, frame: str) -> None:
        self._messages, self._status = SensorMessages(frame), BoardStatus()
        self._status.header.frame_id = frame
        self._step: int | None = None
        self._thrusting = False
        self._velocities: list[Floats] = []

    def expand(self, stamp: int, frame: Any) -> Iterator[tuple[str, Any]]:
        """Topics and their messages, each of which is good until the next frame."""
        yield "pressures", self._messages.pressures(stamp, frame.pressure)
        motion = frame.rate.tolist() + frame.force.tolist()
        if motion[0] == motion[0]:
            yield "imu", self._messages.imu(stamp, motion)
        self._thrusting |= any(frame.duty[:HORIZONTAL_MOTORS].tolist())
        self._velocities.append(frame.velocity)
        # By the board's count, so that a lost frame does not shift the steps.
        step, before = int(frame.sequence) // SAMPLES, self._step
        self._step = step
        if before not in (None, step):
            yield "board/status", self._status_of(stamp, frame)
            contact = frame.touching, frame.normal_bearing, self._thrusting
            yield "wall_contact", self._messages.contact(stamp, *contact)
            self._thrusting = False
            self._velocities.clear()

    def _status_of(self, stamp: int, frame: Any) -> Any:
        status = self._status
        status.state, status.faults = int(frame.state), int(frame.faults)
        status.battery = float(frame.battery)
        status.duty[:], status.velocity[:] = frame.duty, np.mean(self._velocities, axis=0)
        return stamped(status, stamp)
