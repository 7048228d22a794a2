"""Speed, turn rate and climb in; the angles of all 14 servos out, a frame at a time.

The commands move a heading and a height, which feedback then holds. Nothing here is a model of the
robot: integrators find its weight, its trim and its servos' errors.
"""

from typing import NamedTuple

import numpy as np

from neuromast_core.arrays import Floats
from seamour_gait.joints import FRAME_PERIOD, JOINTS
from seamour_gait.method.inertial import Estimate
from seamour_gait.method.strokes import Limits, Stroke

BEAT = Stroke(
    source="The paper's stroke c, without most of its pause",
    period=1.8,
    joints={
        "yaw": ((0, 0), (0.85, 98), (1.04, 98), (1.44, 0), (1.8, 0)),
        "roll": ((0, 0), (0.36, 75), (0.57, 75), (0.93, 0), (1.8, 0)),
    },
)
FULL_SPEED = 0.25  # m/s of that beat in the model; speed goes as its sweep
MOST = np.array([FULL_SPEED, 0.8, 0.1])  # m/s ahead, rad/s and m/s up, to which commands are cut
TURNING_SWEEP = 1.25  # of the full sweep for each rad/s, so that it can turn from rest
LEASH = 0.6, 0.25  # rad and m by which the heading and the height that it holds may lead it
MOST_LIFT = 0.9  # rad of roll added to the beat
SURFACE_SPEED = 2.0  # rad/s of the head, the pelvis and the hind flippers, at most
BANKING = 0.3  # s over which the rate of turn is smoothed


class Gains(NamedTuple):
    """In rad, m and s. Each may have the batch's shape."""

    lift: float = 0.3
    """The foreflippers' added roll, which lifts: at first, and by the error of height."""
    lift_p: float = 3.0
    lift_i: float = 0.6
    lift_d: float = 4.0
    slope_p: float = 2.2
    """The angle of the nose that is wanted, by the error of height."""
    slope_i: float = 0.15
    slope_d: float = 1.8
    arch_p: float = 2.0
    """The pelvis's pitch, by the error of that angle."""
    arch_d: float = 1.5
    bend_p: float = 2.0
    """The pelvis's yaw, by the error of heading and the turn that is asked for."""
    bend_i: float = 0.2
    bend_d: float = 1.5
    bend_ahead: float = 1.5
    inner: float = 0.35
    """Of the inner foreflipper's sweep, that a rad of bend takes away."""
    fore_pitch: float = 0.35
    """For each rad of lift."""
    hind_yaw: float = 0.3
    hind_roll: float = 0.3
    """For each rad of arch: spread and rolled, the hind flippers are elevators."""


class Pilot:
    """It holds the heading and the height of its `estimate` as it begins, from neutral."""

    def __init__(self, limits: Limits, estimate: Estimate, gains: Gains | None = None) -> None:
        self._limits, self._estimate, self._gains = limits, estimate, gains or Gains()
        frames = np.arange(round(BEAT.period / FRAME_PERIOD))
        self._beat = BEAT.beats().at(frames * FRAME_PERIOD)[0][0, 1:3].T
        self._reach = limits.speed * FRAME_PERIOD
        self._reach[6:] = np.minimum(self._reach[6:], SURFACE_SPEED * FRAME_PERIOD)
        self._frame, batch = 0, len(estimate.up)
        self._heading, self._height = np.zeros((2, batch))
        self._heading_sum, self._height_sum, self._turning = np.zeros((3, batch))
        self._angles: Floats = np.zeros((batch, len(JOINTS)))

    def step(self, command: Floats) -> Floats:
        """`command` is [batch, 3]: m/s ahead, rad/s to the left and m/s up. It cannot go astern.

        With neither speed nor turn it rests at neutral, and then holds wherever it is left.
        """
        gains, estimate = self._gains, self._estimate
        speed, turn, climb = np.clip(command, [0, -MOST[1], -MOST[2]], MOST).T
        sweep = np.minimum(np.maximum(speed / FULL_SPEED, TURNING_SWEEP * np.abs(turn)), 1)
        swimming = sweep > 0
        bend = self._bend(turn, swimming)
        lift, slope = self._rise(climb, swimming)
        arch = gains.arch_p * (slope - estimate.nose_up) + gains.arch_d * estimate.rates[:, 1]
        arch = np.clip(arch, -0.8, 0.8)

        yaw, roll = self._beat[self._frame % len(self._beat)]
        self._frame = self._frame + 1 if swimming.any() else 0
        fore, hind = [], []
        for side in (1, -1):
            share = np.clip(1 - gains.inner * side * bend, 0, 1)
            fore += [gains.fore_pitch * lift, yaw * sweep * share, roll + lift]
            hind += [gains.hind_yaw + 0 * arch, gains.hind_roll * arch]
        wanted = np.column_stack([*fore, arch, bend, -arch, -bend, *hind]) * swimming[:, None]
        wanted = np.clip(wanted, self._limits.lower, self._limits.upper)
        angles: Floats = np.clip(wanted, self._angles - self._reach, self._angles + self._reach)
        self._angles = angles
        return angles

    def _bend(self, turn: Floats, swimming: Floats) -> Floats:
        """rad, to the left."""
        gains, estimate = self._gains, self._estimate
        error = _led(self._heading + turn * FRAME_PERIOD - estimate.heading, LEASH[0], swimming)
        self._heading = estimate.heading + error
        self._heading_sum = np.clip(
            self._heading_sum + gains.bend_i * error * FRAME_PERIOD, -0.2, 0.2
        )
        self._turning += (estimate.turn_rate - self._turning) * FRAME_PERIOD / BANKING
        damping = gains.bend_d * (turn - self._turning)
        bend: Floats = gains.bend_p * error + self._heading_sum + damping + gains.bend_ahead * turn
        return bend

    def _rise(self, climb: Floats, swimming: Floats) -> tuple[Floats, Floats]:
        """rad of lift, and of the nose above level."""
        gains, estimate = self._gains, self._estimate
        error = _led(self._height + climb * FRAME_PERIOD - estimate.height, LEASH[1], swimming)
        self._height = estimate.height + error
        self._height_sum = total = np.clip(self._height_sum + error * FRAME_PERIOD, -1, 1)
        lag = climb - estimate.climb
        lift = gains.lift + gains.lift_p * error + gains.lift_i * total + gains.lift_d * lag
        slope = gains.slope_p * error + gains.slope_i * total + gains.slope_d * lag
        return np.clip(lift, 0, MOST_LIFT), np.clip(slope, -0.5, 0.5)


def _led(error: Floats, leash: float, swimming: Floats) -> Floats:
    return np.clip(error, -leash, leash) * swimming
