"""A SEAMOUR of the `sim` or `sil` backend, as the world's node runs it."""

from array import array
from typing import Any, Self

import numpy as np
from sensor_msgs.msg import JointState

from neuromast_core.arrays import Floats
from neuromast_core.parameters import settings_in
from seamour_gait.joints import FRAME_PERIOD, JOINTS, SKELETON
from seamour_gait.method.robot import Robot
from seamour_gait.nodes.actuator import Actuator
from seamour_gait.settings import FRAME, PlantSettings, ServoSettings
from seamour_gait.sim.layout import RATES
from seamour_gait.sim.plant import Plant
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.stamps import stamped
from tank_trials.world.parts import InWater, Simulated
from tank_trials.world.surroundings import Surroundings

FRAMES_A_POSE = 2
UNPOWERED = np.full(len(JOINTS), np.nan)


class Pool(InWater):
    servos: ServoSettings = ServoSettings()

    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        servos = settings_in(scenario.robots[robot].nodes, "servos", ServoSettings)
        return cls(water=scenario.water, servos=servos)


class Seamour(Simulated[PlantSettings]):
    required = ("release",)
    supplied: Pool
    period = FRAME_PERIOD
    body: Plant

    def setup(self) -> None:
        self._description = Robot.load(self.settings.robot)
        self._servos = _Commanded(self) if self.backend == "sim" else _Pulsed(self)
        self._joint_states = self.output("joint_states")
        self._joints = JointState(name=[joint.name for joint in SKELETON])

    def reset(self, surroundings: Surroundings) -> None:
        surroundings.raise_floor(self.settings.pool_depth)
        self.body = Plant(self._description, np.array(self.settings.release), surroundings)
        self._servos.reset()
        self._frames = 0

    def begins(self, now: int) -> int:
        return now

    def step(self, stamp: int) -> None:
        self.body.advance(self._servos.targets(stamp))
        if self._frames % FRAMES_A_POSE == 0:
            self.publish_truth(stamp)
            angles = self.body.angles.tolist() + self.body.row[RATES.slices["bend"]].tolist()
            self._joints.position = array("d", angles)
            self._joint_states.publish(stamped(self._joints, stamp))
        self._frames += 1


class _Commanded:
    """In `sim`, the plant is its own driver."""

    def __init__(self, plant: Seamour) -> None:
        servos = plant.supplied.servos
        self._actuator = Actuator(plant.node, plant.robot, servos, plant.settings.robot)

    def reset(self) -> None:
        self._actuator.reset()

    def targets(self, stamp: int) -> Floats:
        """For the frame that ends at `stamp`."""
        self._actuator.follow(stamp - FRAME, FRAME_PERIOD)
        self._actuator.publish(stamp)
        return self._actuator.slew.angles if self._actuator.slew.powered else UNPOWERED


class _Pulsed:
    """In `sil`, its servos are as their calibration says, and obey the last pulses heard of."""

    def __init__(self, plant: Seamour) -> None:
        self._calibration = plant.supplied.servos.calibrated("sil")
        plant.node.listen("servos/pulses", self._on_pulses, plant.robot)
        self._targets: Floats = UNPOWERED

    def reset(self) -> None:
        """The chip keeps its pulses."""

    def targets(self, stamp: int) -> Floats:
        return self._targets

    def _on_pulses(self, pulses: Any) -> None:
        widths = pulses.width_us[self._calibration.channels]
        self._targets = np.where(widths > 0, self._calibration.angles(widths), np.nan)
