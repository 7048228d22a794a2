"""The contents of a `WhiskerDeflections` message, from ROS or from a bag."""

from typing import Any

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from whisker_perception.method.layout import WHISKERS

BATCH_PERIOD = 0.1  # s of frames in a message, since one a frame would take 6% of a core a node


def unpacked(message: Any) -> tuple[Floats, Floats]:
    """The frames' ages in s before the stamp, and their deflections [frames, whiskers] in m."""
    ages, deflection = np.asarray(message.age, float), np.asarray(message.deflection, float)
    if len(deflection) != WHISKERS * len(ages):
        raise InputError(
            f"a message has {len(deflection)} deflections for {len(ages)} frames, "
            f"and the head has {WHISKERS} whiskers"
        )
    return ages, deflection.reshape(-1, WHISKERS)


def packed(ages: Floats, deflection: Floats) -> dict[str, list[float]]:
    """The message's fields."""
    return {"age": ages.tolist(), "deflection": deflection.ravel().tolist()}
