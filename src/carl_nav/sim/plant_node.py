"""The node that is the tank, and every simulated CARL in it."""

from collections import deque
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu

from carl_nav.navigator import STATUS_PERIOD
from carl_nav.sim.plant import Plant, Sensed
from carl_nav.sim.sensors import ACCELEROMETER_NOISE, GYRO_NOISE, SAMPLE_PERIOD
from carl_nav.sim.settings import PlantSettings
from flow_fields.field import FlowField
from neuromast.msg import PitotPressures, WallContact
from neuromast_core.arrays import Flags, Floats
from tank_trials.graph.interlock import Interlock
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import nanoseconds, stamped

SAMPLES = round(STATUS_PERIOD / SAMPLE_PERIOD)
SAMPLE_NS = nanoseconds(SAMPLE_PERIOD)


class PlantNode(TrialNode[PlantSettings]):
    def setup(self) -> None:
        water = self.scenario.water.field(self.scenario.seed)
        self._robots = [_Robot(self, name, water) for name in self.plan.robots]
        self.follow_time(self._tick, SAMPLE_PERIOD)

    def reset(self) -> None:
        self._stamp: int | None = None
        for robot in self._robots:
            robot.reset()

    def close(self) -> None:
        for robot in self._robots:
            robot.interlock.disarm()

    def _tick(self, now: int) -> None:
        if self._stamp is None:
            self._stamp = 0 if self.scenario.simulated else now
        while self._stamp + SAMPLE_NS <= now:
            self._stamp += SAMPLE_NS
            for robot in self._robots:
                robot.publish_sample(self._stamp)


class _Robot:
    """Steps its plant ten samples at a time, and lets them out as their stamps come due."""

    def __init__(self, node: PlantNode, name: str, water: FlowField) -> None:
        self._node, self._name, self._water = node, name, water
        self._settings = node.settings_of(name)
        self.interlock = Interlock(node, name, "drive", self._settings.watchdog)
        self._outputs = {
            topic: node.output(f"/{name}/{topic}")
            for topic in ("pressures", "imu", "wall_contact", "ground_truth")
        }
        # Made once: building a message costs about as much as sending it.
        self._pressures, self._imu = PitotPressures(), Imu()
        self._contact, self._truth = WallContact(), Odometry()
        for message in (self._pressures, self._imu, self._contact):
            message.header.frame_id = f"{name}/base_link"
        self._truth.header.frame_id, self._truth.child_frame_id = "tank", f"{name}/base_link"
        self._imu.orientation_covariance[0] = -1  # REP 145: it gives no orientation
        self._imu.angular_velocity_covariance[::4] = GYRO_NOISE**2
        self._imu.linear_acceleration_covariance[::4] = ACCELEROMETER_NOISE**2

    def reset(self) -> None:
        self.interlock.disarm()
        self._plant = Plant(
            self._settings,
            self._water,
            self._node.scenario.water.tank,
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
        self._pressures.exposed[:], self._pressures.shielded[:] = pressures[:4], pressures[4:]
        rate, force = self._imu.angular_velocity, self._imu.linear_acceleration
        rate.x, rate.y, rate.z, force.x, force.y, force.z = motion
        self._outputs["pressures"].publish(stamped(self._pressures, stamp))
        self._outputs["imu"].publish(stamped(self._imu, stamp))
        if not self._due:
            self._publish_contact(self._sensed, stamp)
            self._publish_truth(stamp)

    def _publish_contact(self, sensed: Sensed, stamp: int) -> None:
        self._contact.touching = bool(sensed.touching[0])
        self._contact.normal_bearing = float(sensed.normal_bearing[0])
        self._contact.thrusting = bool(sensed.thrusting[0])
        self._outputs["wall_contact"].publish(stamped(self._contact, stamp))

    def _publish_truth(self, stamp: int) -> None:
        plant, pose, twist = self._plant, self._truth.pose.pose, self._truth.twist.twist
        pose.position.x, pose.position.y = plant.position[0].tolist()
        pose.position.z = -float(plant.depth[0])
        half_turn = plant.heading[0] / 2
        pose.orientation.z, pose.orientation.w = float(np.sin(half_turn)), float(np.cos(half_turn))
        linear = twist.linear
        linear.x, linear.y, linear.z = plant.in_body_frame(plant.velocity)[0].tolist()
        twist.angular.z = float(plant.yaw_rate[0])
        self._outputs["ground_truth"].publish(stamped(self._truth, stamp))


def _as_rows(command: Any | None) -> tuple[Floats, Flags]:
    """Any upward speed lets it float up."""
    if command is None:
        return np.zeros((1, 3)), np.zeros(1, bool)
    linear, angular = command.twist.linear, command.twist.angular
    return np.array([[linear.x, linear.y, angular.z]]), np.array([linear.z > 0])
