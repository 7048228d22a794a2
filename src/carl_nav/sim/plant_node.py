"""The node that is the tank, and every simulated CARL in it."""

from collections import deque
from typing import Any, Self

import numpy as np

from carl_nav.method.datasheets import SAMPLE_PERIOD, SAMPLES
from carl_nav.method.navigator import STATUS_PERIOD
from carl_nav.nodes.sensor_messages import SensorMessages
from carl_nav.sim.plant import Plant, Sensed
from carl_nav.sim.release import check_release
from carl_nav.sim.settings import PlantSettings
from carl_nav.sim.truth import TruthMessage
from flow_fields.field import FlowField
from neuromast_core.arrays import Flags, Floats
from tank_trials.graph.assignment import Supplied
from tank_trials.graph.cadence import Cadence
from tank_trials.graph.node import TrialNode
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.stamps import nanoseconds
from tank_trials.graph.water import Water
from tank_trials.safety.interlock import Interlock

SAMPLE_NS = nanoseconds(SAMPLE_PERIOD)


class InWater(Supplied):
    water: Water = Water()

    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        return cls(water=scenario.water)


class PlantNode(TrialNode[PlantSettings]):
    required = ("release",)
    supplied: InWater

    def setup(self) -> None:
        water = self.supplied.water.field(self.assignment.seed)
        water.velocity(np.zeros((1, 1, 2)), 0.0)  # so that any kernel is loaded before it begins
        self._robots = [_Robot(self, name, water) for name in self.plan.robots]
        self.follow_time(self._tick, SAMPLE_PERIOD)

    def reset(self) -> None:
        self._samples: Cadence | None = None
        for robot in self._robots:
            robot.reset()

    def close(self) -> None:
        for robot in self._robots:
            robot.interlock.disarm()

    def _tick(self, now: int) -> None:
        self._samples = self._samples or self.cadence(SAMPLE_NS, now)
        for stamp in self._samples.due(now):
            for robot in self._robots:
                robot.publish_sample(stamp)


class _Robot:
    """Steps its plant ten samples at a time, and lets them out as their stamps come due."""

    def __init__(self, node: PlantNode, name: str, water: FlowField) -> None:
        self._node, self._name, self._water = node, name, water
        self._settings = node.settings_of(name)
        check_release(name, self._settings, node.supplied.water.tank)
        self.interlock = Interlock(node, name, "drive", self._settings.watchdog)
        self._outputs = {
            topic: node.output(topic, name)
            for topic in ("pressures", "imu", "wall_contact", "ground_truth")
        }
        frame = node.frame(robot=name)
        self._messages, self._truth = SensorMessages(frame), TruthMessage(frame)

    def reset(self) -> None:
        self.interlock.disarm()
        self._plant = Plant(
            self._settings,
            self._water,
            self._node.supplied.water.tank,
            np.array([self._settings.release]),
            self._node.random(self._name),
            step=STATUS_PERIOD,
            samples=SAMPLES,
        )
        self._due: deque[tuple[Floats, list[float]]] = deque()

    def publish_sample(self, stamp: int) -> None:
        if not self._due:
            if self._plant.failed:
                return
            self._sensed = self._plant.advance(*_as_rows(self.interlock.command(stamp - SAMPLE_NS)))
            inertial = self._plant.read_imu()[:, 0].tolist()
            self._due.extend(zip(self._sensed.pressures[:, 0], inertial, strict=True))
        pressures, motion = self._due.popleft()
        self._outputs["pressures"].publish(self._messages.pressures(stamp, pressures))
        self._outputs["imu"].publish(self._messages.imu(stamp, motion))
        if not self._due:
            self._publish_contact(self._sensed, stamp)
            self._publish_truth(stamp)

    def _publish_contact(self, sensed: Sensed, stamp: int) -> None:
        contact = sensed.touching[0], sensed.normal_bearing[0], sensed.thrusting[0]
        self._outputs["wall_contact"].publish(self._messages.contact(stamp, *contact))

    def _publish_truth(self, stamp: int) -> None:
        plant = self._plant
        position = *plant.position[0].tolist(), -float(plant.depth[0])
        velocity = plant.in_body_frame(plant.velocity)[0].tolist()
        truth = self._truth.at(stamp, position, plant.heading[0], velocity, plant.yaw_rate[0])
        self._outputs["ground_truth"].publish(truth)


def _as_rows(command: Any | None) -> tuple[Floats, Flags]:
    """Any upward speed lets it float up."""
    if command is None:
        return np.zeros((1, 3)), np.zeros(1, bool)
    linear, angular = command.twist.linear, command.twist.angular
    return np.array([[linear.x, linear.y, angular.z]]), np.array([linear.z > 0])
