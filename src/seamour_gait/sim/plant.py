"""One simulated robot in a pool, a servo frame at a time."""

import numpy as np

from neuromast_core.arrays import Floats
from seamour_gait.joints import FRAME_PERIOD, JOINTS
from seamour_gait.method.robot import Robot
from seamour_gait.sim.coefficients import coefficients
from seamour_gait.sim.layout import RATES, STATE
from seamour_gait.sim.swimmer import at_rest, half_steps, integrate, steps_in


class Plant:
    """It stays in its dock until its servos first have power, and returns there from a boundary.

    A servo turns steadily to its target within the frame, if its speed allows. Without power it
    stays where it is.
    """

    def __init__(self, robot: Robot, release: Floats, lowest: Floats, highest: Floats) -> None:
        """`lowest` and `highest` are the corners of the water, in m."""
        self._model, self._reach = coefficients(robot), robot.limits.speed * FRAME_PERIOD
        self._steps = steps_in(FRAME_PERIOD, self._model)
        self._times = half_steps(FRAME_PERIOD, self._steps)
        self._lowest, self._highest = lowest, highest
        self._docked = np.zeros(RATES.size, np.float32)
        self._docked[: STATE.size] = at_rest()[0]
        self._docked[STATE.slices["position"]] = release
        self.angles: Floats = np.zeros(len(JOINTS))
        self.row: Floats = self._docked
        """Its state, and what follows from that, as in `RATES`."""
        self._swim(self.angles)  # so that the kernel is loaded before the trial begins

    def advance(self, targets: Floats) -> None:
        """`targets` are in rad, and NaN for a servo that has no pulses."""
        if self.row is self._docked and np.isnan(targets).all():
            return
        turn = np.clip(np.nan_to_num(targets - self.angles), -self._reach, self._reach)
        row = self._swim(turn / FRAME_PERIOD)
        position = row[STATE.slices["position"]]
        afloat = (self._lowest < position).all() and (position < self._highest).all()
        self.row, self.angles = row if afloat else self._docked, self.angles + turn

    def _swim(self, rates: Floats) -> Floats:
        held = np.repeat(rates[None, :, None], len(self._times), axis=2)
        angles, state = (
            self.angles[:, None] + held * self._times,
            self.row[None, : STATE.size].copy(),
        )
        state[:, STATE.slices["shoulder_impulse"]] = 0
        swims = integrate(self._model, angles, held, FRAME_PERIOD / self._steps, self._steps, state)
        row: Floats = swims.row(-1)[0]
        return row
