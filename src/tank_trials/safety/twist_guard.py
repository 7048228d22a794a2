"""The guard of a robot that is commanded by velocity."""

import math
from typing import Any

from neuromast.msg import GuardedTwist
from tank_trials.safety.guard import TwistGuardSettings
from tank_trials.safety.guard_node import GuardNode


class TwistGuard(GuardNode[TwistGuardSettings]):
    command_topic = "cmd_vel"
    output_topic = "drive"
    required = ("max_speed", "max_turn_rate")
    tunable = (*GuardNode.tunable, *required)

    def limited(self, command: Any) -> Any | None:
        linear, angular = command.twist.linear, command.twist.angular
        velocity, rates = (linear.x, linear.y, linear.z), (angular.x, angular.y, angular.z)
        if not all(map(math.isfinite, velocity + rates)):
            return None
        max_speed, max_rate = self.settings.max_speed, self.settings.max_turn_rate
        scale = max_speed / max(math.hypot(*velocity), max_speed)
        linear.x, linear.y, linear.z = (scale * component for component in velocity)
        angular.x, angular.y, angular.z = (min(max(rate, -max_rate), max_rate) for rate in rates)
        return GuardedTwist(twist=command.twist)

    def halt(self) -> Any:
        return GuardedTwist()
