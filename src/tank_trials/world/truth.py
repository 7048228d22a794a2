"""The message of a true pose."""

import math
from collections.abc import Sequence
from typing import Any

from nav_msgs.msg import Odometry

from tank_trials.graph.stamps import stamped
from tank_trials.graph.system import TANK_LINK
from tank_trials.world.body import Motion

AT_REST = (0.0, 0.0, 0.0)


class Truth:
    """Its message is made once, since building one costs about as much as sending it."""

    def __init__(self, frame: str) -> None:
        self.message = Odometry(child_frame_id=frame)
        self.message.header.frame_id = TANK_LINK

    def at(
        self,
        stamp: int,
        position: Sequence[float],
        attitude: Sequence[float] = (0.0, 0.0, 0.0, 1.0),
        velocity: Sequence[float] = AT_REST,
        angular_velocity: Sequence[float] = AT_REST,
    ) -> Any:
        """`attitude` is a quaternion x, y, z, w, and the velocities are along the body's axes."""
        pose, twist = self.message.pose.pose, self.message.twist.twist
        place, turn = pose.position, pose.orientation
        place.x, place.y, place.z = position
        turn.x, turn.y, turn.z, turn.w = attitude
        twist.linear.x, twist.linear.y, twist.linear.z = velocity
        twist.angular.x, twist.angular.y, twist.angular.z = angular_velocity
        return stamped(self.message, stamp)

    def of(self, stamp: int, motion: Motion) -> Any:
        """Of a batch of one."""
        rotation = motion.rotation[0]
        velocities = motion.velocity[0] @ rotation, motion.angular_velocity[0] @ rotation
        position, attitude = motion.position[0].tolist(), _quaternion(rotation.tolist())
        return self.at(stamp, position, attitude, *(each.tolist() for each in velocities))


def _quaternion(rotation: list[list[float]]) -> list[float]:
    """From the largest row of 4qqᵀ, by Shepperd's method. SciPy is slow to import."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotation
    rows = (
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    )
    row = rows[max(range(4), key=lambda index: rows[index][index])]
    length = math.copysign(math.hypot(*row), row[3])
    return [part / length for part in row]
