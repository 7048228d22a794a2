"""The paper's four families of missions across a wake."""

from typing import NamedTuple

import numpy as np

from flow_observer.method.swimmer import TIME_LIMIT, Vectors
from neuromast_core.arrays import Floats, Ints

FAMILIES = ("standard", "reversed", "translated", "shifted_target")
TARGETS = 5 + 2.05j  # D, the centre of their disc, as in Gunnarson et al. 2021; starts mirror it
DISC = 1.5  # D, its radius; assumed
SHIFT = 1.0  # D along the stream, at most, in the last two families; assumed


class Missions(NamedTuple):
    """Each [missions], in the frame of the wake."""

    start: Vectors
    heading: Floats
    target: Vectors
    time: Floats
    """D/U into the recording at which it begins."""
    family: Ints
    """An index into `FAMILIES`."""


def draw_missions(count: int, duration: float, rng: np.random.Generator) -> Missions:
    """Missions of every family that end within a recording of `duration` D/U.

    Each takes a row of random numbers, so the first ones are the same whatever the count.
    """
    near, around, far, about, turn, when, along, kind = rng.random((count, 8)).T
    family = (kind * len(FAMILIES)).astype(np.intp)
    start = TARGETS.conjugate() + DISC * np.sqrt(near) * np.exp(2j * np.pi * around)
    target = TARGETS + DISC * np.sqrt(far) * np.exp(2j * np.pi * about)
    shift = SHIFT * (2 * along - 1)
    return Missions(
        start=np.choose(family, [start, target, start + shift, start]),
        heading=np.pi * (2 * turn - 1),
        target=np.choose(family, [target, start, target + shift, target + shift]),
        time=when * (duration - TIME_LIMIT),
        family=family,
    )
