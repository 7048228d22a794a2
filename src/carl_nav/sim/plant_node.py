"""A CARL of the `sim` backend, as the world's node runs it."""

from collections import deque
from typing import Any

import numpy as np

from carl_nav.method.datasheets import SAMPLE_PERIOD, SAMPLES
from carl_nav.method.navigator import STATUS_PERIOD
from carl_nav.nodes.sensor_messages import SensorMessages
from carl_nav.sim.plant import Plant, Sensed
from carl_nav.sim.release import check_release
from carl_nav.sim.settings import PlantSettings
from neuromast_core.arrays import Flags, Floats
from tank_trials.graph.stamps import nanoseconds
from tank_trials.safety.interlock import Interlock
from tank_trials.world.parts import Simulated
from tank_trials.world.surroundings import Surroundings

SAMPLE_NS = nanoseconds(SAMPLE_PERIOD)


class Carl(Simulated[PlantSettings]):
    """Steps its plant ten samples at a time, and lets them out as their stamps come due."""

    required = ("release",)
    period = SAMPLE_PERIOD
    body: Plant

    def setup(self) -> None:
        check_release(self.robot, self.settings, self.supplied.water)
        self._interlock = Interlock(self.node, self.robot, "drive", self.settings.watchdog)
        topics = ("pressures", "imu", "wall_contact")
        self._outputs = {topic: self.output(topic) for topic in topics}
        self._messages = SensorMessages(self.frame())

    def reset(self, surroundings: Surroundings) -> None:
        self._interlock.disarm()
        self.body = Plant(
            self.settings,
            surroundings,
            np.array([self.settings.release]),
            self.random(),
            step=STATUS_PERIOD,
            samples=SAMPLES,
        )
        self._due: deque[tuple[Floats, list[float]]] = deque()

    def close(self) -> None:
        self._interlock.disarm()

    def step(self, stamp: int) -> None:
        if not self._due:
            if self.body.failed:
                return
            self._sensed = self.body.advance(*_as_rows(self._interlock.command(stamp - SAMPLE_NS)))
            inertial = self.body.read_imu()[:, 0].tolist()
            self._due.extend(zip(self._sensed.pressures[:, 0], inertial, strict=True))
        pressures, motion = self._due.popleft()
        self.ahead = len(self._due) * SAMPLE_NS
        self._outputs["pressures"].publish(self._messages.pressures(stamp, pressures))
        self._outputs["imu"].publish(self._messages.imu(stamp, motion))
        if not self._due:
            self._publish_contact(self._sensed, stamp)
            self.publish_truth(stamp)

    def _publish_contact(self, sensed: Sensed, stamp: int) -> None:
        contact = sensed.touching[0], sensed.normal_bearing[0], sensed.thrusting[0]
        self._outputs["wall_contact"].publish(self._messages.contact(stamp, *contact))


def _as_rows(command: Any | None) -> tuple[Floats, Flags]:
    """Any upward speed lets it float up."""
    if command is None:
        return np.zeros((1, 3)), np.zeros(1, bool)
    linear, angular = command.twist.linear, command.twist.angular
    return np.array([[linear.x, linear.y, angular.z]]), np.array([linear.z > 0])
