"""Ambient and lateral flow in; velocity commands out."""

from typing import Any

import numpy as np
from geometry_msgs.msg import TwistStamped

from flow_observer.method.controller import controller_for
from flow_observer.method.swimmer import SPEED
from flow_observer.nodes.messages import observation_of, sides
from flow_observer.nodes.supplied import Observed
from neuromast_core.parameters import Parameters
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import stamp_of


class ControllerNode(TrialNode[Parameters]):
    """Stops the swimmer when its mission is over, or any input is unknown."""

    required = ("diameter", "stream")
    supplied: Observed

    def setup(self) -> None:
        self._controller = controller_for(self.supplied.sensing, self.supplied.models)
        self._commands = self.output("cmd_vel")
        self.join({"ambient": self._on_ambient, "lateral": self._on_lateral})

    def reset(self) -> None:
        self._ambient: Any = None

    def _on_ambient(self, ambient: Any) -> None:
        self._ambient = ambient

    def _on_lateral(self, estimate: Any) -> None:
        command, scale = TwistStamped(header=estimate.header), self.supplied
        if self._ambient is not None and stamp_of(self._ambient) == stamp_of(estimate):
            observation, lateral = observation_of(self._ambient, scale), sides(estimate, scale)
            if self._ambient.time_left > 0 and np.isfinite([*observation, *lateral.T]).all():
                yaw_rate = float(self._controller.steer(observation, lateral)[0])
                command.twist.linear.x = SPEED * scale.stream
                command.twist.angular.z = yaw_rate / scale.time
        self._commands.publish(command)
