"""A robot's `pose` from another topic: an outside tracker's, or the truth of a simulation."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import Odometry

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from tank_trials.graph.health import Health
from tank_trials.graph.node import TrialNode
from tank_trials.graph.pose import POSE, TRUTH, LocatorSettings
from tank_trials.graph.stamps import nanoseconds, stamp_of, stamped
from tank_trials.graph.system import TANK_LINK
from tank_trials.graph.wiring import ANY_PUBLISHER
from tank_trials.tracking.feed import SILENCE, check_clock

LOOK_PERIOD = 0.1  # s
KINDS = {
    "geometry_msgs/msg/PoseStamped": PoseStamped,
    "geometry_msgs/msg/PoseWithCovarianceStamped": PoseWithCovarianceStamped,
    "nav_msgs/msg/Odometry": Odometry,
}
LEVEL, NO_HEADING = np.array([0.0, 0.0, 0.0, 1.0]), np.zeros(4)


class SimulatedCamera(TrialNode[LocatorSettings]):
    def setup(self) -> None:
        self._poses = self.output(POSE.name)
        self.join({TRUTH: self._on_truth})

    def reset(self) -> None:
        self._rng, self._period = self.random(), -1

    def _on_truth(self, truth: Any) -> None:
        camera, stamp = self.settings.simulation, stamp_of(truth)
        if (period := stamp // nanoseconds(1 / camera.rate)) == self._period:
            return
        self._period = period
        position, orientation = _parts(truth.pose.pose)
        position += self._rng.normal(0, camera.noise, 3)
        if camera.heading_noise is None:
            orientation = NO_HEADING
        else:
            orientation = turned(orientation, self._rng.normal(0, camera.heading_noise))
        self._poses.publish(pose_message(stamp, position, orientation))


class PoseRelay(TrialNode[LocatorSettings]):
    """Takes whichever type and QoS its topic turns out to have."""

    def setup(self) -> None:
        self._topic = self.resolve_topic_name(self.settings.topic)
        self._poses, self._health = self.output(POSE.name), Health(self)
        if self._topic == self._poses.topic:
            raise InputError(
                f"locator.topic is the robot's own {self._topic}; rename it, or leave the role to "
                "that node with `replace: {locator: external}`"
            )
        self._subscribed = False
        self.every(LOOK_PERIOD, self._subscribe)
        self.follow_time(self._tick, LOOK_PERIOD)

    def reset(self) -> None:
        self._heard: int | None = None
        self._last = -1

    def _subscribe(self) -> None:
        if self._subscribed or not (found := self.get_publishers_info_by_topic(self._topic)):
            return
        if (kind := found[0].topic_type) not in KINDS:
            raise InputError(f"{self._topic} is {kind}; a pose needs one of {', '.join(KINDS)}")
        self.create_subscription(KINDS[kind], self._topic, self._on_pose, ANY_PUBLISHER)
        self._subscribed = True

    def _on_pose(self, message: Any) -> None:
        if self.closed or self._heard is None:
            return
        stamp = stamp_of(message) or self.now()
        if self._last < 0:
            check_clock(f"{self._topic} is stamped", stamp, self.now())
        position, orientation = _parts(getattr(message.pose, "pose", message.pose))
        if stamp <= self._last or not np.isfinite(position).all():  # as for a lost body
            return
        self._last, self._heard = stamp, self.now()
        *shift, yaw = self.settings.origin
        cos, sin = math.cos(yaw), math.sin(yaw)
        position = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) @ position + shift
        orientation = turned(orientation, yaw) if np.isfinite(orientation).all() else NO_HEADING
        self._poses.publish(pose_message(stamp, position, orientation))

    def _tick(self, now: int) -> None:
        self._heard = now if self._heard is None else self._heard
        silent = now - self._heard > SILENCE
        self._health.report(now, f"{self._topic} gives no pose" * silent, warning=self._last >= 0)


def pose_message(stamp: int, position: Iterable[float], orientation: Iterable[float]) -> Any:
    message = PoseStamped()
    message.header.frame_id = TANK_LINK
    point, turn = message.pose.position, message.pose.orientation
    point.x, point.y, point.z = map(float, position)
    turn.x, turn.y, turn.z, turn.w = map(float, orientation)
    return stamped(message, stamp)


def turned(quaternion: Floats, yaw: float) -> Floats:
    """About the tank's z."""
    x, y, z, w = quaternion
    product: Floats = math.cos(yaw / 2) * quaternion + math.sin(yaw / 2) * np.array([-y, x, w, -z])
    return product


def _parts(pose: Any) -> tuple[Floats, Floats]:
    point, turn = pose.position, pose.orientation
    return np.array([point.x, point.y, point.z]), np.array([turn.x, turn.y, turn.z, turn.w])
