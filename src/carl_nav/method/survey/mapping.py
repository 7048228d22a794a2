"""Where the sources are, from a swim that something else steered."""

import numpy as np

from carl_nav.method.navigator import NavigatorSettings
from carl_nav.method.survey.finds import Finds
from carl_nav.method.survey.homing import Homing
from carl_nav.method.survey.pilot import Senses
from carl_nav.method.survey.reckoning import Reckoner
from neuromast_core.arrays import Floats

PASSING_ERROR = 0.08  # m RMS in a centre that was passed by, and not homed on


class Mapper:
    """The survey's reckoning and its estimate of a plume's centre, without its steering.

    Each pass through a core gives one find, where the centre seemed to be at its strongest.
    """

    def __init__(
        self, settings: NavigatorSettings, tank: tuple[float, float], release: Floats
    ) -> None:
        assert settings.spacing
        self._settings, batch = settings, len(release)
        self.reckoner = Reckoner(release, tank, settings.survey.radius)
        self._homing = Homing(
            settings.survey, settings.swimming_noise, settings.spacing, settings.period, batch
        )
        self._finds = Finds.none(batch)
        self._released, self._touched = np.zeros(batch, bool), np.zeros(batch, bool)
        self._peak = np.zeros(batch)  # Pa, of the pass that is under way
        self._centre = np.zeros((batch, 2))
        self._time: float | None = None

    def sources(self) -> Finds:
        return self._finds

    def follow(self, senses: Senses, swim: Floats) -> None:
        """`swim` [batch, 2] is the board's own reckoning of its velocity, over the period."""
        reckoner = self.reckoner
        elapsed = senses.time - (senses.time if self._time is None else self._time)
        self._time = senses.time
        self._released |= senses.thrusting > 0
        reckoner.predict(swim, senses.gyro, elapsed * self._released)
        if (struck := senses.touching & ~self._touched).any():
            reckoner.strike(struck, senses.normal_bearing)
        self._touched = senses.touching.copy()

        heading = reckoner.heading - senses.gyro * self._settings.period / 2
        self._homing.sense(
            senses.dynamic_pressure, reckoner.position - reckoner.travel / 2, heading
        )
        strength = self._homing.strength * self._released
        inside = strength > self._settings.survey.core_pressure
        higher = inside & (strength > self._peak)
        self._peak[higher], self._centre[higher] = strength[higher], self._homing.centre[higher]
        if (left := (self._peak > 0) & ~inside).any():
            time = np.full(len(left), senses.time)
            self._finds.add(left, self._centre, reckoner.variance + PASSING_ERROR**2, time)
            self._peak[left] = 0
