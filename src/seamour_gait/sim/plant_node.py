"""The node that is the pool, and every simulated SEAMOUR in it."""

import math
from array import array
from typing import Any, Self, cast

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState

from neuromast_core.arrays import Floats
from neuromast_core.parameters import settings_in
from seamour_gait.joints import FRAME_PERIOD, JOINTS, SKELETON
from seamour_gait.method.robot import Robot
from seamour_gait.nodes.actuator import Actuator
from seamour_gait.settings import PlantSettings, ServoSettings
from seamour_gait.sim.layout import RATES
from seamour_gait.sim.plant import Plant
from tank_trials.graph.assignment import InTank
from tank_trials.graph.cadence import Cadence
from tank_trials.graph.node import TrialNode
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.stamps import nanoseconds, stamped

FRAME = nanoseconds(FRAME_PERIOD)
FRAMES_A_POSE = 2
UNPOWERED = np.full(len(JOINTS), np.nan)


class Pool(InTank):
    servos: ServoSettings = ServoSettings()

    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        servos = settings_in(scenario.robots[robot].nodes, "servos", ServoSettings)
        return cls(tank=scenario.water.tank, servos=servos)


class PlantNode(TrialNode[PlantSettings]):
    required = ("release",)
    supplied: Pool

    def setup(self) -> None:
        backends = {"sim": _Commanded, "sil": _Pulsed}
        self._robots = [
            backends[self.assignment.backends[name]](self, name) for name in self.plan.robots
        ]
        self.follow_time(self._tick, FRAME_PERIOD)

    def reset(self) -> None:
        self._frames: Cadence | None = None
        for robot in self._robots:
            robot.reset()

    def _tick(self, now: int) -> None:
        if self._frames is None:
            # Half a frame early on the wall clock, so that a timer's jitter never skips one.
            self._frames = Cadence(FRAME, now if self.assignment.simulated else now - FRAME // 2)
        for stamp in self._frames.due(now):
            for robot in self._robots:
                robot.advance(stamp)


class _Swimmer:
    def __init__(self, node: PlantNode, name: str) -> None:
        self._settings, self._tank = node.settings_of(name), node.supplied.tank
        self._servos = cast("Pool", node.assignment.supplied[name]).servos
        self._robot = Robot.load(self._settings.robot)
        self._poses = node.output("ground_truth", name)
        self._joint_states = node.output("joint_states", name)
        self._truth = Odometry(child_frame_id=node.frame(robot=name))
        self._truth.header.frame_id = "tank"
        self._joints = JointState(name=[joint.name for joint in SKELETON])

    def targets(self, stamp: int) -> Floats:
        """For the frame that ends at `stamp`."""
        raise NotImplementedError

    def reset(self) -> None:
        corners = np.array([[0, 0, -self._settings.pool_depth], [*self._tank, 0]])
        self._plant = Plant(self._robot, np.array(self._settings.release), *corners)
        self._frames = 0

    def advance(self, stamp: int) -> None:
        self._plant.advance(self.targets(stamp))
        if self._frames % FRAMES_A_POSE == 0:
            self._publish(stamp)
        self._frames += 1

    def _publish(self, stamp: int) -> None:
        row, at = self._plant.row.tolist(), RATES.slices
        pose, twist = self._truth.pose.pose, self._truth.twist.twist
        pose.position.x, pose.position.y, pose.position.z = row[at["position"]]
        turn, length = pose.orientation, math.hypot(*row[at["attitude"]])
        turn.x, turn.y, turn.z, turn.w = (part / length for part in row[at["attitude"]])
        linear, angular = twist.linear, twist.angular
        linear.x, linear.y, linear.z, angular.x, angular.y, angular.z = row[at["twist"]]
        self._joints.position = array("d", self._plant.angles.tolist() + row[at["bend"]])
        self._poses.publish(stamped(self._truth, stamp))
        self._joint_states.publish(stamped(self._joints, stamp))


class _Commanded(_Swimmer):
    """In `sim`, the plant is its own driver."""

    def __init__(self, node: PlantNode, name: str) -> None:
        super().__init__(node, name)
        self._actuator = Actuator(node, name, self._servos, self._settings.robot)

    def reset(self) -> None:
        super().reset()
        self._actuator.reset()

    def targets(self, stamp: int) -> Floats:
        self._actuator.follow(stamp - FRAME, FRAME_PERIOD)
        self._actuator.publish(stamp)
        return self._actuator.slew.angles if self._actuator.slew.powered else UNPOWERED


class _Pulsed(_Swimmer):
    """In `sil`, its servos are as their calibration says, and obey the last pulses heard of."""

    def __init__(self, node: PlantNode, name: str) -> None:
        super().__init__(node, name)
        self._calibration = self._servos.calibrated("sil")
        self._targets: Floats = UNPOWERED
        node.listen("servos/pulses", self._on_pulses, name)

    def targets(self, stamp: int) -> Floats:
        return self._targets

    def _on_pulses(self, pulses: Any) -> None:
        widths = pulses.width_us[self._calibration.channels]
        self._targets = np.where(widths > 0, self._calibration.angles(widths), np.nan)
