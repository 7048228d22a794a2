"""The wake swimmer on a lab's own drivers."""

import cmath
from collections import defaultdict, deque
from functools import partial
from typing import Any, Self

import numpy as np
from nav_msgs.msg import Odometry

from flow_observer.method.swimmer import ARRIVAL, TIME_LIMIT
from flow_observer.nodes.messages import forward_of, pair
from flow_observer.nodes.supplied import Scaled
from flow_observer.settings import BridgeSettings, CompensationSettings
from neuromast.msg import ProbeFlow, WakeMission
from neuromast_core.errors import InputError
from neuromast_core.parameters import settings_in
from tank_trials.graph.cadence import Cadence
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.stamps import SECOND, nanoseconds, stamp_of, stamped
from tank_trials.safety.bridge import TwistBridge

LIFE = nanoseconds(0.3)  # beyond a period, for which a sensor's last value is held


class Delayed(Scaled, CompensationSettings):
    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        joining = settings_in(scenario.robots[robot].nodes, "compensation", CompensationSettings)
        return cls(**dict(Scaled.of(scenario, robot)), **dict(joining))


class SwimmerBridge(TwistBridge[BridgeSettings]):
    """Interpolates each sensor at the method's own stamps. Each arming begins a mission."""

    required = ("diameter", "stream")
    supplied: Delayed

    def setup(self) -> None:
        if self.settings.target is None:
            raise InputError("the swimmer needs somewhere to go; set bridge.target=[X, Y], in m")
        super().setup()
        self._target, self._number = complex(*self.settings.target), 0
        self._period = nanoseconds(self.supplied.period)
        self._delay = self.supplied.odometry_delay * self._period
        self._outputs = {topic: self.output(topic) for topic in ("odometry", "mission", "probe")}
        centre, left, right = (
            ("geometry_msgs/msg/Vector3Stamped", partial(self._on_flow, probe))
            for probe in ("centre", "left", "right")
        )
        located = {
            "odometry": ("nav_msgs/msg/Odometry", self._on_odometry),
            "pose": ("geometry_msgs/msg/PoseStamped", lambda m: self._on_pose(m, m.pose)),
        }[source := self.settings.position_from]
        gyro = "sensor_msgs/msg/Imu", lambda imu: self._keep(imu, yaw_rate=imu.angular_velocity.z)
        self.connect(
            {f"sensors/{source}": located, "sensors/flow": centre, "sensors/imu": gyro},
            optional={"sensors/flow_left": left, "sensors/flow_right": right},
        )

    def reset(self) -> None:
        super().reset()
        self._kept: defaultdict[str, deque[tuple[int, complex]]] = defaultdict(deque)
        self._samples: Cadence | None = None
        self._armed, self._ends = False, 0

    def sample(self, now: int) -> None:
        self._samples = self._samples or Cadence(self._period, now + self._delay)
        for stamp in self._samples.due(now):
            probe = ProbeFlow(
                **{p: pair(self._at(p, stamp), 1) for p in ("centre", "left", "right")}
            )
            step = stamp - (np.arange(10) * 2 + 1) * self._period // 20
            probe.yaw_rate, probe.header.frame_id = self._at("yaw_rate", step).real, self.frame()
            self._outputs["odometry"].publish(self._odometry(stamp - self._delay))
            self._outputs["mission"].publish(self._mission(stamp))
            self._outputs["probe"].publish(stamped(probe, stamp))

    def _on_flow(self, probe: str, flow: Any) -> None:
        self._keep(flow, **{probe: complex(flow.vector.x, flow.vector.y)})

    def _on_odometry(self, odometry: Any) -> None:
        self._on_pose(odometry, odometry.pose.pose)
        linear = odometry.twist.twist.linear
        self._keep(odometry, velocity=complex(linear.x, linear.y))

    def _on_pose(self, message: Any, pose: Any) -> None:
        place = complex(pose.position.x, pose.position.y)
        self._keep(message, position=place, facing=forward_of(pose.orientation) or cmath.nan)

    def _keep(self, message: Any, **values: complex) -> None:
        stamp = stamp_of(message)
        for name, value in values.items():
            (kept := self._kept[name]).append((stamp, value))
            while len(kept) > 1 and kept[1][0] < stamp - self._delay - 2 * self._period - LIFE:
                kept.popleft()

    def _at(self, name: str, stamps: Any) -> complex:
        """The mean of its values at one stamp or several; NaN if its sensor has fallen silent."""
        kept = self._kept[name]
        if not kept or np.max(stamps) - kept[-1][0] > self._period + LIFE:
            return complex(np.nan, np.nan)
        times, values = zip(*kept, strict=True)
        return complex(np.interp(stamps - times[0], np.subtract(times, times[0]), values).mean())

    def _odometry(self, stamp: int) -> Any:
        position, heading = self._at("position", stamp), cmath.phase(self._at("facing", stamp))
        velocity = self._at("velocity", stamp)
        if self.settings.position_from == "pose" and cmath.isfinite(position):
            end = min(stamp + self._period // 2, self._kept["position"][-1][0])
            moved = self._at("position", end) - self._at("position", end - self._period)
            velocity = moved / self.supplied.period * cmath.exp(-1j * heading)
        odometry = Odometry(child_frame_id=self.frame())
        odometry.header.frame_id = "tank"
        pose, linear = odometry.pose.pose, odometry.twist.twist.linear
        pose.position.x, pose.position.y = position.real, position.imag
        pose.orientation.w, pose.orientation.z = pair(cmath.exp(0.5j * heading), 1).tolist()
        linear.x, linear.y = velocity.real, velocity.imag
        return stamped(odometry, stamp)

    def _mission(self, stamp: int) -> Any:
        scale, was_armed, self._armed = self.supplied, self._armed, self.interlock.armed
        if self._armed and not was_armed:
            self._number += 1
            self._ends = stamp + nanoseconds(self.settings.time_limit or TIME_LIMIT * scale.time)
        distance = abs(self._at("position", stamp) - self._target)
        if not self._armed or distance < ARRIVAL * scale.diameter:
            self._ends = 0
        mission = WakeMission(number=self._number, target=pair(self._target, 1))
        mission.time_left, mission.header.frame_id = max(self._ends - stamp, 0) / SECOND, "tank"
        return stamped(mission, stamp)
