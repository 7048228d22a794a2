"""Relative flow, odometry and the mission in; ambient flow and the goal out."""

from typing import Any

import numpy as np

from flow_observer.method.compensation import Compensator, Odometry, Probed
from flow_observer.method.swimmer import JITTER, direction
from flow_observer.nodes.messages import forward_of, pair, sides, vector
from flow_observer.nodes.supplied import Scaled
from flow_observer.settings import CompensationSettings
from neuromast.msg import AmbientFlow
from tank_trials.graph.health import Health
from tank_trials.graph.joiner import Joiner
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import SECOND, nanoseconds, stamp_of

UNKNOWN = np.full(1, complex(np.nan, np.nan))


class CompensationNode(TrialNode[CompensationSettings]):
    required = ("diameter", "stream")
    supplied: Scaled

    def setup(self) -> None:
        self._scale = self.supplied
        self._period = nanoseconds(self._scale.period)
        self._delay = delay = self.settings.odometry_delay * self._period
        self._ambient, self._health = self.output("ambient"), Health(self)
        # Odometry is joined as of when it is due, so a replay uses no newer one than the trial had.
        joiner = Joiner([self._on_odometry, self._on_mission, self._on_probe], self.reset)
        self.listen("odometry", lambda message: joiner.add(0, stamp_of(message) + delay, message))
        self.listen("mission", lambda message: joiner.add(1, stamp_of(message), message))
        self.listen("probe", lambda message: joiner.add(2, stamp_of(message), message))

    def reset(self) -> None:
        self._odometry: Any = None
        self._mission: Any = None

    def _on_odometry(self, odometry: Any) -> None:
        self._odometry = odometry

    def _on_mission(self, mission: Any) -> None:
        if self._mission is None or mission.number != self._mission.number:
            self._compensator = Compensator(self.settings.odometry_delay)
        self._mission = mission

    def _on_probe(self, probe: Any) -> None:
        stamp, scale, mission = stamp_of(probe), self._scale, self._mission
        if mission is None:
            self._health.report(stamp, "there is no mission")
            return
        time_left = mission.time_left - (stamp - stamp_of(mission)) / SECOND
        age = np.inf if self._odometry is None else stamp - self._delay - stamp_of(self._odometry)
        fresh = age < (1 - JITTER) * self._period
        relative = np.column_stack([vector(probe.centre, scale.stream), sides(probe, scale)])
        with np.errstate(invalid="ignore"):
            observation, lateral = self._compensator.update(
                stamp / SECOND / scale.time,
                Probed(relative, np.array([probe.yaw_rate * scale.time])),
                self._as_odometry() if fresh else Odometry(UNKNOWN, UNKNOWN, UNKNOWN),
                vector(mission.target, scale.diameter),
                np.array([time_left / scale.time]),
            )
        self._ambient.publish(
            AmbientFlow(
                header=probe.header,
                mission=mission.number,
                centre=pair(observation.flow[0], scale.stream),
                left=pair(lateral[0, 0], scale.stream),
                right=pair(lateral[0, 1], scale.stream),
                goal=pair(observation.goal[0], scale.diameter),
                time_left=time_left,
                yaw_rate=probe.yaw_rate,
            )
        )
        self._health.report(stamp, "" if fresh else "odometry is missing, or slower than the probe")

    def _as_odometry(self) -> Odometry:
        pose, velocity = self._odometry.pose.pose, self._odometry.twist.twist.linear
        forward = forward_of(pose.orientation)
        return Odometry(
            vector((pose.position.x, pose.position.y), self._scale.diameter),
            direction(np.array([forward])) if forward else UNKNOWN,
            vector((velocity.x, velocity.y), self._scale.stream),
        )
