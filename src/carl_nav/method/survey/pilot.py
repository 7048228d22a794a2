"""The survey's decisions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from carl_nav.method.angles import unit, wrapped
from carl_nav.method.navigator import NavigatorSettings
from carl_nav.method.policies import ACTIONS
from carl_nav.method.survey.coverage import Coverage
from carl_nav.method.survey.finds import Finds
from carl_nav.method.survey.fleet import Fleet, News
from carl_nav.method.survey.homing import CENTRE_ERROR, Homing
from carl_nav.method.survey.reckoning import Reckoner
from neuromast_core.arrays import Flags, Floats
from neuromast_core.errors import InputError

WALL_IN_REACH = 0.6  # m that it will turn aside for a fix
KNOWN_PLUME = 0.25  # m from a find within which a plume's centre is taken to be that find
IDLE = 15.0  # s without thrust, after which it stops telling the fleet that it is at work


@dataclass(frozen=True)
class Senses:
    """One row a robot, over the period that ends at `time`."""

    time: float
    dynamic_pressure: Floats
    depth: Floats
    touching: Flags
    normal_bearing: Floats
    thrusting: Floats
    """The fraction of the period for which the motors ran."""
    gyro: Floats
    """rad/s about z."""


class Survey:
    """Homes on a plume if it feels a new one, touches a wall if it is lost, and otherwise sweeps.

    It has the limits of the other policies: their speed, turn rate and rest at walls, and a
    direction of travel within 60° of its nose.
    """

    def __init__(
        self,
        settings: NavigatorSettings,
        tank: tuple[float, float],
        release: Floats,
        name: str = "",
        fleet: Sequence[str] = ("",),
    ) -> None:
        if settings.spacing is None:
            raise InputError("a survey needs navigator.spacing, in m between opposite pairs")
        own, batch = settings.survey, len(release)
        self.settings, self._tank = settings, np.array(tank)
        self.reckoner = Reckoner(release, tank, own.radius)
        self.coverage = Coverage(own, tank, batch)
        self._homing = Homing(
            own, settings.swimming_noise, settings.spacing, settings.period, batch
        )
        self._fleet = Fleet(own, name, fleet, self.coverage.visits.shape)
        self._finds = Finds.none(batch)
        self._command: Floats = np.zeros((batch, 3))
        self._touched = np.zeros(batch, bool)
        self._pause = np.zeros(batch, int)
        self._errand = np.zeros((batch, 2))  # towards the wall that it is going to touch
        self._thrust_at = np.full(batch, -np.inf)
        self._time: float | None = None
        self.news = News.none(*self.coverage.visits.shape)
        """The latest that it has told the fleet."""

    @property
    def surfacing(self) -> Flags:
        return self._fleet.surfacing

    def sources(self) -> Finds:
        """Its own finds and the fleet's, merged."""
        return Finds.merged([self._finds, *(news.finds for news in self._fleet.heard.values())])

    def decide(self, senses: Senses, news: Mapping[str, News]) -> Floats:
        """[batch, 3]: forward and leftward speed in m/s, and yaw rate. `news` is by robot."""
        now, position = senses.time, self.reckoner.position
        self._reckon(senses)
        self._fleet.connect(now, senses.depth, self._homing.active, news)
        for heard in self._fleet.heard.values():
            np.maximum(self.coverage.visits, heard.visits, out=self.coverage.visits)
        self._home(senses)

        station = self.coverage.next_station(position, self.reckoner.heading, *self._fleet.rank())
        errand = self._errand_to_a_wall()
        sweeping = np.where(errand.any(axis=1, keepdims=True), errand, station - position)
        wanted = np.where(self._homing.active[:, None], self._homing.centre - position, sweeping)
        direction = self._fleet.keep_clear(now, position, unit(wanted))
        self._command = self._steer(self._off_the_wall(direction, senses))

        own = News(np.full(len(position), now), position, self.coverage.visits, self._finds)
        self.news.take(own, self._fleet.linked & (now - self._thrust_at < IDLE))
        return self._command

    def _reckon(self, senses: Senses) -> None:
        elapsed = senses.time - (senses.time if self._time is None else self._time)
        self._time = senses.time
        self._thrust_at[senses.thrusting > 0] = senses.time
        # Until its release it is held at a known pose, however long the gyro drifts.
        step = elapsed * np.isfinite(self._thrust_at)
        self.reckoner.predict(self._command[:, :2] * senses.thrusting[:, None], senses.gyro, step)
        struck = senses.touching & (~self._touched | self._command[:, :2].any(axis=1))
        if struck.any():
            self.reckoner.strike(struck, senses.normal_bearing)
            first = struck & ~self._touched
            self._pause[first] = round(self.settings.wall_pause / self.settings.period)
            self._errand[struck] = 0
        self._touched = senses.touching.copy()

    def _home(self, senses: Senses) -> None:
        homing, reckoner = self._homing, self.reckoner
        midway = reckoner.position - reckoner.travel / 2
        heading = reckoner.heading - senses.gyro * self.settings.period / 2
        homing.sense(senses.dynamic_pressure, midway, heading)
        if (arrived := homing.arrived(reckoner.position)).any():
            time = np.full(len(arrived), senses.time)
            self._finds.add(arrived, homing.centre, reckoner.variance + CENTRE_ERROR**2, time)
        since = senses.time - self.settings.survey.revisit
        for finds in (self._finds, *(news.finds for news in self._fleet.heard.values())):
            homing.pass_by(finds.near(homing.centre, KNOWN_PLUME, since))
        homing.pass_by(arrived)

    def _errand_to_a_wall(self) -> Floats:
        position, doubt = self.reckoner.position, np.sqrt(self.reckoner.variance)
        near = np.minimum(position, self._tank - position) < WALL_IN_REACH
        lost = near & (doubt > self.settings.survey.fix_above)
        lost[:, 1] &= ~lost[:, 0]
        begins = lost.any(axis=1) & ~self._errand.any(axis=1)
        self._errand[begins] = (np.sign(position - self._tank / 2) * lost)[begins]
        return self._errand

    def _off_the_wall(self, direction: Floats, senses: Senses) -> Floats:
        """rad from its nose; at a wall, never closer to it than the other policies leave by."""
        bearing = wrapped(np.arctan2(direction[:, 1], direction[:, 0]) - self.reckoner.heading)
        spread = self.settings.turn_spread
        leaving = senses.normal_bearing + wrapped(bearing - senses.normal_bearing).clip(
            -spread, spread
        )
        return np.where(senses.touching, wrapped(leaving), bearing)

    def _steer(self, bearing: Floats) -> Floats:
        settings = self.settings
        free = (self._pause == 0) & ~self._fleet.waiting
        self._pause -= self._pause > 0
        largest = settings.turn_rate * settings.period
        turn = bearing.clip(-largest, largest) * free
        sideways = bearing - turn / 2
        speed = settings.speed * (free & (np.abs(sideways) <= ACTIONS[-1]))
        return np.column_stack(
            [speed * np.cos(sideways), speed * np.sin(sideways), turn / settings.period]
        )
