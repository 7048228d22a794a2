"""Moving one servo by hand, to find its end points."""

import time
from collections.abc import Callable, Iterable

import numpy as np

from seamour_gait.devices.board import ServoBoard
from seamour_gait.joints import FRAME_PERIOD

CREEP = 300.0  # µs/s, about 30 °/s, so that a stop is met gently


def jog(
    board: ServoBoard,
    channel: int,
    pulses: Iterable[float],
    sleep: Callable[[float], None] = time.sleep,
) -> None:
    """Creep from each pulse in µs to the next. However it ends, the outputs are turned off."""
    last = None
    try:
        board.turn_off()
        for pulse in pulses:
            start = pulse if last is None else last
            frames = int(abs(pulse - start) / (CREEP * FRAME_PERIOD)) + 1
            for width in np.linspace(start, pulse, frames + 1)[1:]:
                board.send([channel], np.array([width]))
                sleep(FRAME_PERIOD)
            last = pulse
    finally:
        board.turn_off()
