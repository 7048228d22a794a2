"""Noticing a plume, and swimming to its centre."""

import numpy as np

from carl_nav.method.angles import length, rotated, unit
from carl_nav.method.pitot import BACK, FRONT, LEFT, RIGHT
from carl_nav.method.survey.settings import SurveySettings
from neuromast_core.arrays import Flags, Floats

MEMORY = 0.5  # of the smoothed ΔP, and of the estimate of a centre, kept at each decision
STEEPEST = 0.93  # contrast between opposite pairs beyond which noise would set the distance
FRINGE = 1.4  # half-widths to the centre from where a plume is only just felt
ARRIVAL = 0.45  # half-widths from the estimated centre
FADED = 1.5  # standard deviations, under which a plume is lost
PATIENCE = 8.0  # s
CENTRE_ERROR = 0.05  # m RMS


class Homing:
    """In a Gaussian plume of half-width b, opposite pairs a distance L apart give the offset d
    to its centre whatever its strength: (P₁ − P₂)/(P₁ + P₂) = tanh(2·ln2·L·d/b²).

    A wrong b only scales d, which is still zero at the centre.
    """

    def __init__(
        self, settings: SurveySettings, noise: float, spacing: float, step: float, batch: int
    ) -> None:
        self._settings, self._noise, self._step = settings, noise, step
        self._smoothed_noise = noise * np.sqrt((1 - MEMORY) / (1 + MEMORY))
        self._metres = settings.plume_half_width**2 / (2 * np.log(2) * spacing)
        self._smoothed: Floats = np.zeros((batch, 4))
        self._weight: Floats = np.zeros(batch)
        self._age: Floats = np.zeros(batch)
        self._there = np.zeros(batch, bool)
        self._strong = np.zeros(batch, bool)
        self.strength: Floats = np.zeros(batch)
        """Pa, the mean of the pairs."""
        self.active = np.zeros(batch, bool)
        self.offset: Floats = np.zeros((batch, 2))
        """m from the robot, along x and y, to where the plume that it is in seems to rise."""

    def sense(self, pressure: Floats, travel: Floats, heading: Floats) -> None:
        """`pressure` [batch, 4] was read at about this heading, while it moved by `travel`."""
        settings = self._settings
        # A faulty pair is given the mean of the others, which still leaves a gradient.
        working = np.isfinite(pressure)
        known = np.where(working, pressure, 0)
        mean = known.sum(axis=1) / np.maximum(working.sum(axis=1), 1)
        pressure = np.where(working, pressure, mean[:, None])
        self._smoothed = MEMORY * self._smoothed + (1 - MEMORY) * pressure
        self.strength, self._strong = mean, mean > settings.core_pressure

        felt = np.maximum(np.where(self._strong[:, None], pressure, self._smoothed), 0)
        first, second = felt[:, [FRONT, LEFT]], felt[:, [BACK, RIGHT]]
        contrast = (first - second) / (first + second + 2 * self._noise)
        offset = rotated(self._metres * np.arctanh(contrast.clip(-STEEPEST, STEEPEST)), heading)
        fringe = FRINGE * settings.plume_half_width * unit(offset)
        guess = np.where(self._strong[:, None], offset, fringe) - travel / 2
        weight = (felt.sum(axis=1) + self._noise) ** 2
        self._weight = MEMORY * self._weight + weight
        before = self.offset - travel
        self.offset = before + (weight / self._weight)[:, None] * (guess - before)

        signal = self._smoothed.max(axis=1) / self._smoothed_noise
        self.active = signal > np.where(self.active, FADED, settings.detection)
        self._age = (self._age + self._step) * (signal > FADED)
        self.active &= self._age < PATIENCE

    @property
    def buffeted(self) -> Flags:
        """Whether it is in a core, whose eddies a board often takes for an impact."""
        buffeted: Flags = self._smoothed.mean(axis=1) > self._settings.core_pressure / 2
        return buffeted

    def arrived(self) -> Flags:
        near = length(self.offset) < ARRIVAL * self._settings.plume_half_width
        # Twice running, since one eddy on a plume's flank can look like its centre.
        there, before = self.active & self._strong & near, self._there
        self._there = there
        return there & before

    def pass_by(self, known: Flags) -> None:
        self.active &= ~known
        self._age[known] = 0
