"""Pitot readings and wall contact in; velocity commands out."""

from typing import Any

import numpy as np
from geometry_msgs.msg import TwistStamped

from carl_nav.navigator import STATUS_PERIOD, Navigator, NavigatorSettings
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import nanoseconds, stamp_of


class NavigatorNode(TrialNode[NavigatorSettings]):
    """Decides once a period, and repeats the command at every reading for the guard's timeout."""

    def setup(self) -> None:
        self._commands = self.output("cmd_vel")
        self._interval = nanoseconds(self.settings.period - STATUS_PERIOD / 2)
        self.join({"wall_contact": self._on_contact, "pitot": self._on_reading})

    def reset(self) -> None:
        self._navigator = Navigator(self.settings, batch=1, rng=self.random())
        self._touching, self._normal_bearing = np.zeros(1, bool), np.zeros(1)
        self._next_decision = 0
        self._command = TwistStamped()

    def _on_contact(self, contact: Any) -> None:
        self._touching[0], self._normal_bearing[0] = contact.touching, contact.normal_bearing

    def _on_reading(self, reading: Any) -> None:
        if (stamp := stamp_of(reading)) >= self._next_decision:
            self._next_decision = stamp + self._interval
            command = self._navigator.decide(
                reading.dynamic_pressure[None], self._touching, self._normal_bearing
            )
            twist = self._command.twist
            twist.linear.x, twist.linear.y, twist.angular.z = command[0].tolist()
        self._command.header = reading.header
        self._commands.publish(self._command)
