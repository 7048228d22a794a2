"""Eight `sensor_msgs/FluidPressure` topics, as any pressure sensor's driver gives them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from carl_nav.method.pitot import PAIRS, SENSORS
from neuromast.msg import PitotPressures
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import nanoseconds, stamp_of, stamped

TOPICS = tuple(f"pressure/{sensor.replace(' ', '_')}" for sensor in SENSORS)
LIFE = nanoseconds(0.3)  # of a reading, after which its sensor is dead


class PressureTopics:
    """Gives `PitotPressures` of each sensor's latest reading, at the quickest one's rate."""

    def __init__(self, node: TrialNode[Any], gathered: Callable[[Any], None]) -> None:
        self._node, self._gathered = node, gathered
        self._pressures, self._stamps = np.full(len(SENSORS), np.nan), np.zeros(len(SENSORS), int)
        self._fresh: set[int] = set()
        self.handlers = {topic: partial(self._hear, sensor) for sensor, topic in enumerate(TOPICS)}

    def _hear(self, sensor: int, message: Any) -> None:
        if self._node.closed:
            return
        if sensor in self._fresh:
            self._give()
        self._pressures[sensor], self._stamps[sensor] = message.fluid_pressure, stamp_of(message)
        self._fresh.add(sensor)
        if len(self._fresh) == len(SENSORS):
            self._give()

    def _give(self) -> None:
        newest = self._stamps[list(self._fresh)].max()
        alive = np.abs(self._stamps - newest) <= LIFE
        pressures, message = np.where(alive, self._pressures, np.nan), PitotPressures()
        message.exposed[:], message.shielded[:] = pressures.reshape(2, len(PAIRS))
        message.header.frame_id = self._node.frame()
        self._fresh.clear()
        self._gathered(stamped(message, int(self._stamps[alive].max())))
