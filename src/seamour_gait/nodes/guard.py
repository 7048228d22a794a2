"""The guard of a robot that is commanded by joint angles."""

from typing import Any, Self

import numpy as np

from neuromast.msg import GuardedJoints
from seamour_gait.joints import JOINTS
from seamour_gait.settings import Joints
from tank_trials.graph.scenario import Scenario
from tank_trials.safety.guard import GuardSettings
from tank_trials.safety.guard_node import GuardNode, Sources
from tank_trials.safety.publishers import SolePublisher

_INDEX = {name: index for index, name in enumerate(JOINTS)}


class JointsAndSources(Joints, Sources):
    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        return cls(**dict(Joints.of(scenario, robot)), **dict(Sources.of(scenario, robot)))


class JointGuard(GuardNode[GuardSettings]):
    """Keeps each angle in range. Speed is the driver's to limit, since only it knows the pose.

    A command has one point. The joints that it does not name go to neutral.
    """

    command_topic = "joint_command"
    output_topic = "drive"
    relays_manual = False
    supplied: JointsAndSources

    def setup(self) -> None:
        self._limits = self.supplied.limits
        super().setup()
        if self.full_topic("cmd_vel") in self.topics and self.assignment.mode != "alone":
            helm = None if self.supplied.any_controller else self.full_topic("helm")
            self._vetted.append(SolePublisher(self, "cmd_vel", helm))

    def limited(self, command: Any) -> Any | None:
        joints = [_INDEX[name] for name in command.joint_names if name in _INDEX]
        if len(command.points) != 1:
            return None
        wanted = np.asarray(command.points[0].positions)
        if not len(set(joints)) == len(command.joint_names) == len(wanted):
            return None
        angles = np.zeros(len(JOINTS))
        angles[joints] = wanted
        if not np.isfinite(angles).all():
            return None
        output = GuardedJoints(follow=True)
        output.position[:] = np.clip(angles, self._limits.lower, self._limits.upper)
        return output

    def halt(self) -> Any:
        return GuardedJoints()
