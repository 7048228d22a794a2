"""Where the sources are, from a swim that something else steered."""

import math

import numpy as np

from carl_nav.method.navigator import NavigatorSettings
from carl_nav.method.survey.finds import SLOTS, Finds
from carl_nav.method.survey.homing import Homing
from carl_nav.method.survey.landmarks import Landmarks
from carl_nav.method.survey.pilot import Senses
from carl_nav.method.survey.reckoning import Reckoner
from neuromast_core.arrays import Floats
from neuromast_core.tank import Tank

PASSING_ERROR = 0.08  # m RMS in a centre that was passed by, and not homed on


class Mapper:
    """The survey's reckoning and its estimate of a plume's centre, without its steering.

    Each pass through a core gives one find, where the centre seemed to be at its strongest.
    """

    def __init__(self, settings: NavigatorSettings, tank: Tank, release: Floats) -> None:
        assert settings.spacing
        self._settings, batch = settings, len(release)
        self.reckoner = Reckoner(release, tank, settings.survey.radius, SLOTS)
        self._homing = Homing(
            settings.survey, settings.swimming_noise, settings.spacing, settings.period, batch
        )
        self._landmarks = Landmarks(self.reckoner, math.prod(tank.size))
        self._released, self._touched = np.zeros(batch, bool), np.zeros(batch, bool)
        self._peak = np.zeros(batch)  # Pa, of the pass that is under way
        self._offset = np.zeros((batch, 2))  # m from the robot to its centre
        self._time: float | None = None

    def sources(self) -> Finds:
        return self._landmarks.finds()

    def follow(self, senses: Senses, swim: Floats) -> None:
        """`swim` [batch, 2] is the board's own reckoning of its velocity, over the period."""
        reckoner = self.reckoner
        elapsed = senses.time - (senses.time if self._time is None else self._time)
        self._time = senses.time
        self._released |= senses.thrusting > 0
        reckoner.predict(swim, senses.gyro, elapsed * self._released)
        if (struck := senses.touching & ~self._touched).any():
            reckoner.strike(struck & ~self._homing.buffeted, senses.normal_bearing)
        self._touched = senses.touching.copy()
        reckoner.keep_inside()

        heading = reckoner.heading - senses.gyro * self._settings.period / 2
        self._homing.sense(senses.dynamic_pressure, reckoner.travel, heading)
        strength = self._homing.strength * self._released
        inside = strength > self._settings.survey.core_pressure
        higher = inside & (strength > self._peak)
        self._offset -= reckoner.travel
        self._peak[higher], self._offset[higher] = strength[higher], self._homing.offset[higher]
        if (left := (self._peak > 0) & ~inside).any():
            self._landmarks.sight(left, self._offset, PASSING_ERROR, senses.time)
            self._peak[left] = 0
