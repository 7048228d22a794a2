"""The twelve whiskers and the camera that watches their tips, wherever the head is."""

from typing import Protocol

import numpy as np

from neuromast_core.arrays import Floats
from whisker_perception.method.layout import RATE, WHISKERS
from whisker_perception.sim import head
from whisker_perception.sim.beam import STATIONS, Cantilevers

VIBRATION_TIME = 0.05  # s for which it is correlated, so that its spectrum is flat to 3 Hz
SHAKEN = 0.2  # more variance of vibration for each whisker in front
SETTLING = RATE // 2  # samples; a whisker's slower time constant is 0.04 s
SWAPPED = [1, 0, 2]  # the head's x and y are the mount's y and x
POINTS = head.points(STATIONS)[..., SWAPPED]
UNBENT_TIPS = head.places(np.ones(1))[:, 0]
SHADOWED = np.outer((1 - head.SHADOW) ** head.IN_FRONT, np.ones(len(STATIONS)))[..., None]
"""What the whiskers in front leave of the speed, [whiskers, stations, 1]."""


class Flaws(Protocol):
    @property
    def vibration(self) -> float: ...

    @property
    def pixel_noise(self) -> float: ...

    @property
    def lost(self) -> tuple[int, ...]: ...


def rest_positions(speed: float) -> Floats:
    """The tips' (x, y) in m, [whiskers, 2], in a steady stream of `speed` m/s."""
    steady = np.tile(SHADOWED * [0, -speed, 0], (SETTLING, 1, 1, 1))
    bent = Cantilevers(head.LENGTHS, head.AXES).advance(steady, 1 / RATE)
    tips: Floats = UNBENT_TIPS + bent[-1, :, :2]
    return tips


class Whiskers:
    """Of a batch of heads, at first straight. A frame is the same however many are asked for."""

    def __init__(
        self, flaws: Flaws, batch: int, shaking: np.random.Generator, pixels: np.random.Generator
    ) -> None:
        self._flaws, self._shaking, self._pixels = flaws, shaking, pixels
        self._beams = Cantilevers(np.tile(head.LENGTHS, batch), np.tile(head.AXES, (batch, 1)))
        self._vibration = np.zeros((batch, WHISKERS))

    def vibrate(self, frames: int) -> Floats:
        """An Ornstein–Uhlenbeck process, [frames, batch, whiskers], as shares of the speed."""
        kept = np.exp(-1 / (RATE * VIBRATION_TIME))
        unit = self._shaking.normal(0, np.sqrt(1 - kept**2), (frames, *self._vibration.shape))
        for frame in unit:  # scipy.signal's lfilter would add over a second to start-up
            frame += self._vibration
            self._vibration = kept * frame
        vibration: Floats = unit * self._flaws.vibration * np.sqrt(1 + SHAKEN * head.IN_FRONT)
        return vibration

    def tips(self, water: Floats) -> Floats:
        """(x, y) in m, [frames, batch, whiskers, 2], as the camera measures them.

        `water` is in m/s along the head's axes, [frames, batch, whiskers, stations, 3], and
        already `SHADOWED`.
        """
        bent = self._beams.advance(water.reshape(len(water), -1, *water.shape[3:]), 1 / RATE)
        tips: Floats = UNBENT_TIPS + bent.reshape(*water.shape[:3], 3)[..., :2]
        tips += self._pixels.normal(0, self._flaws.pixel_noise, tips.shape)
        tips[:, :, [number - 1 for number in self._flaws.lost]] = np.nan
        return tips
