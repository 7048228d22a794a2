"""The message of a true pose."""

from collections.abc import Sequence
from typing import Any

from nav_msgs.msg import Odometry

from tank_trials.graph.stamps import stamped
from tank_trials.graph.system import TANK_LINK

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
