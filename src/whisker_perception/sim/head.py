"""Where the twelve whiskers are. The paper gives only their length, so the rest is assumed."""

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.seeds import stream
from whisker_perception.method.layout import PAIRS, WHISKERS

# From the front pair to the rear one.
ROOT_ACROSS = np.linspace(0.015, 0.040, PAIRS)  # m from the middle, as the muzzle widens
ROOT_ALONG = np.linspace(0.0, -0.05, PAIRS)  # m
SWEEP = np.radians(np.linspace(-25, 25, PAIRS))  # backward
ELEVATION = np.radians([25, -10, 20, -25, 5, -15])
LENGTH = 0.1  # m

LENGTH_SCATTER, ANGLE_SCATTER = 0.02, np.radians(2)  # RMS, since no two sides are quite alike
SHADOW = 0.02  # of the speed, lost to each whisker in front on the same side

_side = np.repeat([1.0, -1.0], PAIRS)
_flaws = stream(0, "head").normal(size=(3, WHISKERS))
_sweep = np.tile(SWEEP, 2) + ANGLE_SCATTER * _flaws[0]
_elevation = np.tile(ELEVATION, 2) + ANGLE_SCATTER * _flaws[1]

LENGTHS = LENGTH * (1 + LENGTH_SCATTER * _flaws[2])
ROOTS = np.stack([_side * np.tile(ROOT_ACROSS, 2), np.tile(ROOT_ALONG, 2)], axis=1)
AXES = np.stack(
    [
        _side * np.cos(_sweep) * np.cos(_elevation),
        -np.sin(_sweep) * np.cos(_elevation),
        np.sin(_elevation),
    ],
    axis=1,
)
IN_FRONT = np.tile(np.arange(PAIRS), 2)


def points(shares: Floats) -> Floats:
    """m, [whiskers, shares, 3], at these shares of each unbent whisker's length."""
    along: Floats = np.outer(LENGTHS, shares)[..., None] * AXES[:, None]
    along[..., :2] += ROOTS[:, None]
    return along


def places(shares: Floats) -> Floats:
    """Their (x, y) alone."""
    return points(shares)[..., :2]
