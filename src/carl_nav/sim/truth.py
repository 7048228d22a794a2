"""The message of a simulated robot's true pose."""

import math
from collections.abc import Sequence
from typing import Any

from nav_msgs.msg import Odometry

from tank_trials.graph.stamps import stamped


class TruthMessage:
    def __init__(self, frame: str) -> None:
        self._message = Odometry()
        self._message.header.frame_id, self._message.child_frame_id = "tank", frame

    def at(
        self,
        stamp: int,
        position: Sequence[float],
        heading: float,
        velocity: Sequence[float],
        yaw_rate: float,
    ) -> Any:
        """`position` is x, y, z in the tank's frame, and `velocity` is in the body's."""
        pose, twist = self._message.pose.pose, self._message.twist.twist
        pose.position.x, pose.position.y, pose.position.z = position
        pose.orientation.z, pose.orientation.w = math.sin(heading / 2), math.cos(heading / 2)
        twist.linear.x, twist.linear.y, twist.linear.z = velocity
        twist.angular.z = float(yaw_rate)
        return stamped(self._message, stamp)
