"""Pitot readings and wall contact in; velocity commands out."""

from typing import Any, ClassVar

import numpy as np
from geometry_msgs.msg import TwistStamped

from carl_nav.method.navigator import STATUS_PERIOD, Navigator, NavigatorSettings
from neuromast_core.arrays import Floats
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import nanoseconds, stamp_of


class NavigatorNode(TrialNode[NavigatorSettings]):
    """Decides once a period, and repeats the command at every reading for the guard's timeout."""

    tunable: ClassVar[tuple[str, ...]] = (
        *("speed", "signal_to_noise", "swimming_noise"),
        *("wall_pause", "turn_rate", "turn_spread", "parameters"),
    )

    def setup(self) -> None:
        self._commands = self.output("cmd_vel")
        self.join(
            {"wall_contact": self._on_contact, "pitot": self._on_reading}, optional=["wall_contact"]
        )

    def reset(self) -> None:
        self._begin()
        self._touching, self._normal_bearing = np.zeros(1, bool), np.zeros(1)
        self._next_decision = 0
        self._command = TwistStamped()

    def adopt(self, settings: NavigatorSettings) -> None:
        super().adopt(settings)
        self._retune()

    def _retune(self) -> None:
        self._navigator.retune(self.settings)

    def _begin(self) -> None:
        self._navigator = Navigator(self.settings, batch=1, rng=self.random())

    def _decide(self, reading: Any) -> Floats:
        pressure, depth = reading.dynamic_pressure[None], np.array([reading.depth])
        return self._navigator.decide(pressure, self._touching, self._normal_bearing, depth)

    def _on_contact(self, contact: Any) -> None:
        self._touching[0], self._normal_bearing[0] = contact.touching, contact.normal_bearing

    def _on_reading(self, reading: Any) -> None:
        if (stamp := stamp_of(reading)) >= self._next_decision:
            self._next_decision = stamp + nanoseconds(self.settings.period - STATUS_PERIOD / 2)
            twist = self._command.twist
            twist.linear.x, twist.linear.y, twist.angular.z = self._decide(reading)[0].tolist()
        self._command.header = reading.header
        self._commands.publish(self._command)
