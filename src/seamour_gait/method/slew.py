"""From commands, which may jump or stop, to angles that the servos can follow."""

from enum import IntEnum

import numpy as np

from neuromast_core.arrays import Floats
from seamour_gait.joints import FRAME_PERIOD, JOINTS
from seamour_gait.method.strokes import Limits

SETTLING = 0.3  # s of neutral pulses before they stop, for a servo that lags behind them
LONGEST_STRIDE = 2 * FRAME_PERIOD  # s that an update makes up for; any longer was a stall


class Mode(IntEnum):
    """As in `neuromast/msg/ServoState`."""

    OFF = 0
    FOLLOWING = 1
    PARKING = 2
    FAULT = 3


class Slew:
    """Each joint approaches its command gently, and follows at full speed once it has met it.

    The servos report nothing, so it starts from neutral, where it always leaves them.
    """

    def __init__(self, limits: Limits, approach_speed: float) -> None:
        self._limits, self._approach_speed = limits, np.minimum(approach_speed, limits.speed)
        self.mode = Mode.OFF
        self.angles: Floats = np.zeros(len(JOINTS))
        self._met = np.zeros(len(JOINTS), bool)
        self._settled = 0.0

    @property
    def powered(self) -> bool:
        return self.mode in (Mode.FOLLOWING, Mode.PARKING)

    def update(self, command: Floats | None, elapsed: float) -> None:
        """`command` is in rad, or None for neutral and then off. `elapsed` is in s."""
        if self.mode == Mode.FAULT:
            return
        if elapsed > LONGEST_STRIDE:
            elapsed = FRAME_PERIOD
        if command is not None:
            self.mode, self._settled = Mode.FOLLOWING, 0.0
            target = np.clip(command, self._limits.lower, self._limits.upper)
            speed = np.where(self._met, self._limits.speed, self._approach_speed)
            self._move(target, speed * elapsed)
            self._met |= self.angles == target
        elif self.powered:
            self._settled += 0 if self.angles.any() else elapsed
            self.mode = Mode.OFF if self._settled >= SETTLING else Mode.PARKING
            self._move(np.zeros(len(JOINTS)), self._limits.speed * elapsed)
            self._met[:] = False

    def fail(self) -> None:
        self.mode = Mode.FAULT
        self._met[:] = False

    def recover(self) -> None:
        """It goes on from the last angles that were sent."""
        self.mode = Mode.OFF

    def _move(self, target: Floats, reach: Floats) -> None:
        self.angles = np.clip(target, self.angles - reach, self.angles + reach)
