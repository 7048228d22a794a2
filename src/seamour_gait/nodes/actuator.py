"""What the servo driver and the plant both do with the guard's commands."""

from typing import Any

from neuromast.msg import ServoState
from seamour_gait.method.slew import Slew
from seamour_gait.settings import ServoSettings, limits_of
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import nanoseconds, stamp_of, stamped
from tank_trials.safety.interlock import Interlock

OLDEST_COMMAND = nanoseconds(1.0)  # when a link comes back, it delivers what it had queued


class Actuator(Interlock):
    def __init__(
        self, node: TrialNode[Any], robot: str, settings: ServoSettings, description: str
    ) -> None:
        """`description` names the robot's file."""
        self._settings, self.limits = settings, limits_of(description, settings.calibration)
        super().__init__(node, robot, "drive", settings.watchdog)
        self._states, self._state = node.output("servos/state", robot), ServoState()
        self.reset()

    def reset(self) -> None:
        self.disarm()
        self.slew = Slew(self.limits, self._settings.approach_speed)

    def follow(self, stamp: int, elapsed: float) -> None:
        """Move towards the command in force at `stamp`, for `elapsed` s."""
        command, powered = self.command(stamp), self.slew.powered
        if command and command.follow and stamp - stamp_of(command) < OLDEST_COMMAND:
            self.slew.update(command.position, elapsed)
        else:
            self.slew.update(None, elapsed)
        if self.real and powered and not self.slew.powered:
            self.disarm("the servos turned off for want of commands")

    def publish(self, stamp: int) -> None:
        self._state.armed, self._state.mode = self.armed, int(self.slew.mode)
        self._state.commanded[:] = self.slew.angles
        self._states.publish(stamped(self._state, stamp))
