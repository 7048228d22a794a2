"""From eight absolute pressures to four flow speeds and a depth."""

from collections import deque
from dataclasses import dataclass
from functools import reduce

import numpy as np
from pydantic import Field

from neuromast_core.arrays import Flags, Floats
from neuromast_core.parameters import Parameters

PAIRS = ("front", "left", "back", "right")
FRONT, LEFT, BACK, RIGHT = range(4)
SENSORS = tuple(f"{pair} {face}" for face in ("exposed", "shielded") for pair in PAIRS)

GRAVITY = 9.80665  # m/s²
STANDARD_ATMOSPHERE = 101_325.0  # Pa
PLAUSIBLE_PRESSURE = (30_000.0, 200_000.0)  # Pa; the MS5803-02BA's linear range
TARE_OFFER = 1.0  # s for which the operator's word holds, that the water is still
STUCK_SAMPLES = 20  # 2.4 Pa of noise in 1 Pa steps repeats this often less than once in 10¹⁴


class Probe(Parameters):
    coefficient_squared: float = Field(0.301, gt=0, le=2)
    """The pitot constant C² of U = C·√(2ΔP/ρ), as fitted in the paper's water channel."""
    density: float = Field(998.0, ge=900, le=1100)
    """kg/m³ of the water."""
    surface_pressure: float = Field(STANDARD_ATMOSPHERE, ge=50_000, le=110_000)
    """Pa of the air above the tank."""


class PitotSettings(Probe):
    averaging: float = Field(0.3, ge=0.1, le=5)
    """s of samples in each reading, to the nearest 0.1."""
    tare_tolerance: float = Field(5.0, ge=0, le=1000)
    """Pa. A tare at a wall is taken only if no pair has moved further than this, plus drift."""
    drift_allowance: float = Field(0.2, ge=0, le=10)
    """Pa/s by which that tolerance grows until a tare is taken."""
    tare: tuple[float, float, float, float] | None = None
    """Pa that the pairs read in still water. It serves until the robot has rested."""


def pitot_speed(dynamic_pressure: Floats, probe: Probe) -> Floats:
    """m/s from ΔP in Pa (the paper's eq. 2), signed so that noise averages out in still water."""
    magnitude = np.sqrt(2 * probe.coefficient_squared * np.abs(dynamic_pressure) / probe.density)
    return np.copysign(magnitude, dynamic_pressure)


def hydrostatic_depth(static_pressure: Floats, probe: Probe) -> Floats:
    """m from absolute Pa (the paper's eq. 3)."""
    return (static_pressure - probe.surface_pressure) / (probe.density * GRAVITY)


@dataclass(frozen=True)
class Reading:
    dynamic_pressure: Floats
    """Pa, [batch, 4]; NaN for a pair with a faulty sensor, or with no tare yet."""
    tare: Floats
    """Pa, [batch, 4]."""
    depth: Floats
    """m, [batch]."""
    dead: Flags
    """[batch, 8], in the order of `SENSORS`."""
    stuck: Flags


class Pitot:
    """Averages, tares and checks the sensors of a batch of robots, a step of samples at a time.

    The offset between two sensors is worth about 0.3 m/s, so nothing can be read without a tare.
    One is taken whenever the robot has rested for a whole window: always before its release,
    and afterwards only at a wall and near the last, since a jet may rise beside that wall.
    """

    def __init__(self, settings: PitotSettings, batch: int, step: float) -> None:
        self.settings, self._step = settings, step
        self._steps = max(round(settings.averaging / step), 1)
        self._window: deque[Floats] = deque(maxlen=self._steps)
        # Column-major, since NumPy is quickest with the batch contiguous.
        self._last = np.full((batch, len(SENSORS)), np.nan, order="F")
        self._repeats = np.zeros((batch, len(SENSORS)), np.int32, order="F")
        self._tare = np.full((batch, len(PAIRS)), settings.tare or np.nan, order="F")
        self._vouched = 0  # steps
        self._tare_age = np.zeros(batch)
        self._rested = np.zeros(batch, int)
        self._released = np.zeros(batch, bool)

    def offer_tare(self) -> None:
        """Take the next rest as a tare, wherever it is, if it comes within `TARE_OFFER`."""
        self._vouched = round(TARE_OFFER / self._step)

    @property
    def just_tared(self) -> Flags:
        flags: Flags = self._tare_age == 0
        return flags

    @property
    def offer_stands(self) -> bool:
        return self._vouched > 0

    def update(self, samples: Floats, touching: Flags, thrusting: Flags) -> Reading | None:
        """`samples` is [samples, batch, 8] in Pa. None until a whole window has been seen."""
        low, high = PLAUSIBLE_PRESSURE
        plausible = np.asarray(((samples > low) & (samples < high)).all(axis=0))
        unchanged = (samples == self._last).all(axis=0)
        self._last = samples[-1]
        self._repeats = (self._repeats + len(samples)) * unchanged
        stuck = plausible & (self._repeats >= STUCK_SAMPLES)
        self._window.append(np.where(plausible & ~stuck, samples.mean(axis=0), np.nan))
        self._released |= thrusting
        self._rested = (self._rested + 1) * ~thrusting
        if len(self._window) < self._steps:
            return None

        mean = reduce(np.add, self._window) / self._steps
        shielded = mean[:, 4:]
        difference = mean[:, :4] - shielded
        self._renew_tare(difference, touching)
        working = np.isfinite(shielded)
        with np.errstate(invalid="ignore"):  # with none working, the depth is NaN
            static = np.where(working, shielded, 0).sum(axis=1) / working.sum(axis=1)
        return Reading(
            dynamic_pressure=difference - self._tare,
            tare=self._tare,
            depth=hydrostatic_depth(static, self.settings),
            dead=~plausible,
            stuck=stuck,
        )

    def _renew_tare(self, difference: Floats, touching: Flags) -> None:
        self._tare_age += self._step
        vouched, self._vouched = self._vouched > 0, self._vouched - 1
        still = self._rested >= self._steps
        if not still.any():
            return
        tolerance = self.settings.tare_tolerance + self.settings.drift_allowance * self._tare_age
        far = (np.abs(difference - self._tare) > tolerance[:, None]).any(axis=1)
        taken = still & (~self._released | (touching & ~far) | vouched)
        self._tare = np.where(taken[:, None] & np.isfinite(difference), difference, self._tare)
        self._tare_age[taken] = 0
