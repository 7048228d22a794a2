"""Gives the pilot its `cmd_vel`: straight on, or through waypoints by `pose`."""

import math
from typing import Any

import numpy as np
from geometry_msgs.msg import TwistStamped

from neuromast_core.arrays import Floats
from seamour_gait.method.inertial import PASCALS_A_METRE
from seamour_gait.method.route import Route
from seamour_gait.nodes.inbox import Inbox
from seamour_gait.nodes.pilot import SENSED
from seamour_gait.settings import HelmSettings
from tank_trials.graph.health import Health
from tank_trials.graph.node import TrialNode
from tank_trials.graph.pose import POSE, heading_of
from tank_trials.graph.stamps import nanoseconds, stamp_of, stamped

PERIOD = nanoseconds(0.1)
UNSEEN = 1.0  # s without a pose, after which it stops until it has one
STOP = np.zeros(3)


class HelmNode(TrialNode[HelmSettings]):
    """Each arming begins at the first waypoint.

    An overhead camera measures no depth, so z is the first pose's, plus the change in pressure.
    """

    own_topics = SENSED

    def setup(self) -> None:
        self._commands, self._health = self.output("cmd_vel"), Health(self)
        if self.settings.waypoints:
            self._poses, self._pressures = (Inbox(self, t, UNSEEN) for t in (POSE.name, "pressure"))
        self.join({"servos/state": self._on_frame})

    def reset(self) -> None:
        self._route: Route | None = None
        self._period = -1

    def _on_frame(self, state: Any) -> None:
        now = stamp_of(state)
        if not state.armed:
            self._route = None
        if now // PERIOD == self._period:
            return
        self._period, doubt = now // PERIOD, ""
        wanted = np.array([self.settings.speed, 0, 0])
        if self.settings.waypoints:
            wanted, doubt = self._follow(now)
        command = TwistStamped()
        command.header.frame_id, twist = self.frame(), command.twist
        twist.linear.x, twist.angular.z, twist.linear.z = wanted.tolist()
        self._commands.publish(stamped(command, now))
        self._health.report(now, doubt, warning=True)

    def _follow(self, now: int) -> tuple[Floats, str]:
        pose, pressure = self._poses.latest(now), self._pressures.latest(now)
        if not (pose and pressure):
            return STOP, f"{'pressure' if pose else POSE.name} is silent or stale"
        if (heading := heading_of(pose)) is None:
            return STOP, "pose has no heading; give the robot a marker"
        place, head = pose.pose.position, pressure.fluid_pressure / PASCALS_A_METRE
        if not math.isfinite(place.x + place.y + place.z + head + heading):
            return STOP, "pose or pressure holds a value that is not finite"
        if not self._route:
            self._route = Route(np.array(self.settings.waypoints), self.settings.speed)
            self._air = place.z + head
        position = np.array([[place.x, place.y, self._air - head]])
        return self._route.command(position, np.array([heading]))[0], ""
