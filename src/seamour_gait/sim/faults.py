"""Robots as they might be built, and servos that lag and yield."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from neuromast_core.arrays import Floats
from seamour_gait.joints import FRAME_PERIOD, JOINTS, SHOULDERS

FITTED = ("flipper_drag", "surge_drag", "net_weight", "buoyancy_height")
FOLDS = np.array(  # of `neuromast gait calibrate`, as in docs/gait-model.md
    [
        [2.17, 1.36, 0.32, 0.0040],
        [1.65, 1.08, 0.59, 0.0042],
        [1.85, 1.20, 0.41, 0.0052],
        [1.75, 1.24, 0.30, 0.0050],
    ]
)
TRIM_DEG, NET_WEIGHT, SERVO_DEG, FLIPPER_DRAG = 2.0, 0.4, 2.0, 0.25  # each is drawn evenly within ±
LAG = 0.02, 0.08  # s, a servo's time constant; assumed
TORQUE = 2.5, 3.5  # N·m that a shoulder servo can give; the paper's strokes peak at 2.7 to 3.3


@dataclass(frozen=True)
class Faults:
    physics: list[dict[str, float]]
    zeros: Floats
    """rad, where each servo goes when told zero, [robots, joints]."""
    lag: Floats
    torque: Floats
    """[robots, 1], as `lag` is."""

    @classmethod
    def drawn(cls, rngs: list[np.random.Generator]) -> Self:
        """A robot for each, from the calibration's folds in turn."""
        physics = []
        for index, rng in enumerate(rngs):
            own = dict(zip(FITTED, FOLDS[index % len(FOLDS)].tolist(), strict=True))
            own["flipper_drag"] *= 1 + rng.uniform(-FLIPPER_DRAG, FLIPPER_DRAG)
            own["net_weight"] += rng.uniform(-NET_WEIGHT, NET_WEIGHT)
            physics.append(own | {"trim_deg": rng.uniform(-TRIM_DEG, TRIM_DEG)})
        zeros = np.radians([rng.uniform(-SERVO_DEG, SERVO_DEG, len(JOINTS)) for rng in rngs])
        lag, torque = (np.array([[rng.uniform(*span)] for rng in rngs]) for span in (LAG, TORQUE))
        return cls(physics, zeros, lag, torque)

    def turn(self, commanded: Floats, angles: Floats, last_turn: Floats, load: Floats) -> Floats:
        """rad that each servo turns in a frame, after one in which the shoulders bore `load` N·m.

        Drag goes as the square of speed, which gives the speed at which a load meets the limit.
        """
        turn: Floats = (commanded + self.zeros - angles) * -np.expm1(-FRAME_PERIOD / self.lag)
        shoulders, before = turn[:, : len(SHOULDERS)], last_turn[:, : len(SHOULDERS)]
        strain = np.maximum(load * np.sign(shoulders) / self.torque, 0.5)
        most = np.where(strain > 0.5, np.abs(before) / np.sqrt(strain), np.inf)
        shoulders[:] = np.clip(shoulders, -most, most)
        return turn
