"""`cmd_vel`, an IMU and a pressure sensor in; joint commands out."""

from array import array
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from neuromast_core.arrays import Floats
from seamour_gait.joints import FRAME_PERIOD, JOINTS
from seamour_gait.method.player import NEUTRAL
from seamour_gait.method.slew import Mode
from seamour_gait.method.supervisor import Supervisor
from seamour_gait.nodes.inbox import Inbox
from seamour_gait.settings import FRAME, Joints, PilotSettings
from tank_trials.graph.health import Health
from tank_trials.graph.node import TrialNode
from tank_trials.graph.plan import MANUAL
from tank_trials.graph.stamps import SECOND, set_time, stamp_of, stamped
from tank_trials.world.instruments import KINDS

SENSED = tuple(topic for kind in KINDS for topic in kind.topics)
LONGEST_FRAME = 5 * FRAME_PERIOD  # s over which one reading is trusted


class PilotNode(TrialNode[PilotSettings]):
    """Answers each of the driver's frames. Each arming begins afresh, with the check of the IMU.

    From a manual command until the next arming, it obeys those alone.
    """

    own_topics = SENSED
    supplied: Joints

    def setup(self) -> None:
        self._limits, self._health = self.supplied.limits, Health(self)
        self._mount = Rotation.from_euler("xyz", self.settings.imu_rpy).as_matrix()
        self._commands = self.output("joint_command")
        self._command = JointTrajectory(joint_names=JOINTS, points=[JointTrajectoryPoint()])
        set_time(self._command.points[0].time_from_start, FRAME)
        self._imu, self._pressure, self._automatic, self._manual = (
            Inbox(self, topic, self.settings.timeout)
            for topic in ("imu", "pressure", "cmd_vel", MANUAL.name)
        )
        self.join({"servos/state": self._on_frame})

    def reset(self) -> None:
        self._supervisor: Supervisor | None = None
        self._stamp, self._start_is_due, self._by_hand = 0, True, False

    def _on_frame(self, state: Any) -> None:
        before, now = self._stamp, stamp_of(state)
        self._stamp = now
        motions, pressures = self._imu.take(now), self._pressure.take(now)
        if not state.armed:
            self._start_is_due, self._by_hand = True, False
        elif self._start_is_due and state.mode == Mode.FOLLOWING:
            self._start_is_due = False
            self._supervisor = Supervisor(self._limits, self.settings.timeout)
            motions = pressures = []  # a trial's first ones come in a burst, and a replay's do not
        if not (state.armed and state.mode in (Mode.FOLLOWING, Mode.PARKING)):
            self._supervisor = None

        wanted, doubt = self._wanted(now)
        angles: Floats = NEUTRAL
        fault = ""
        if supervisor := self._supervisor:
            if motions:
                supervisor.take_imu((np.mean([*map(_motion, motions)], 0) @ self._mount.T).ravel())
            if pressures:
                supervisor.take_pressure(pressures[-1].fluid_pressure)
            angles = supervisor.step(wanted, min((now - before) / SECOND, LONGEST_FRAME))
            fault = supervisor.fault and f"{supervisor.fault}; then disarm and arm"
        self._command.points[0].positions = array("d", angles.tolist())
        self._commands.publish(stamped(self._command, now))
        self._health.report(now, fault or doubt * bool(supervisor), warning=not fault)

    def _wanted(self, now: int) -> tuple[Floats, str]:
        """The command in force, and what is wrong with it. With none, it rests."""
        automatic, manual = self._automatic.latest(now), self._manual.latest(now)
        self._by_hand = self._by_hand or manual is not None
        if not (command := manual if self._by_hand else automatic):
            return np.zeros(3), "" if self._by_hand else "cmd_vel is silent or stale"
        linear, angular = command.twist.linear, command.twist.angular
        if not np.isfinite(wanted := np.array([linear.x, angular.z, linear.z])).all():
            return np.zeros(3), "cmd_vel holds a value that is not finite"
        if linear.x < 0 or linear.y or angular.x or angular.y:
            return (
                wanted,
                "cmd_vel asks it to go astern or sideways, or to roll or pitch; it cannot",
            )
        return wanted, ""


def _motion(imu: Any) -> list[list[float]]:
    return [[each.x, each.y, each.z] for each in (imu.angular_velocity, imu.linear_acceleration)]
