"""SEAMOUR on a lab's own servo driver."""

import time
from typing import Any, Self

from sensor_msgs.msg import JointState

from neuromast_core.parameters import Parameters, settings_in
from seamour_gait.joints import FRAME_PERIOD, JOINTS
from seamour_gait.nodes.actuator import Actuator
from seamour_gait.settings import Described, ServoSettings
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.system import Topic
from tank_trials.safety.bridge import Bridge


class Driven(Described):
    servos: ServoSettings = ServoSettings()

    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        servos = settings_in(scenario.robots[robot].nodes, "servos", ServoSettings)
        return cls(robot=Described.of(scenario, robot).robot, servos=servos)


class JointBridge(Bridge[Parameters]):
    """A command without positions tells the driver to turn the servos off."""

    command = Topic("driver/joints", "sensor_msgs/msg/JointState", "bridge", 50, "command", "")
    supplied: Driven
    interlock: Actuator

    def setup(self) -> None:
        self.interlock = Actuator(self, self.robot, self.supplied.servos, self.supplied.robot)
        self._updated = time.monotonic()
        self.connect({})

    def plain(self, now: int) -> Any:
        before, self._updated = self._updated, time.monotonic()
        self.interlock.follow(now, self._updated - before)
        slew = self.interlock.slew
        return JointState(name=JOINTS, position=slew.angles.tolist() if slew.powered else [])

    def sample(self, now: int) -> None:
        self.interlock.publish(now)

    def close(self) -> None:
        super().close()
        while self.interlock.slew.powered:
            time.sleep(FRAME_PERIOD)
            self.send(now := self.now())
            self.sample(now)
