"""The survey's decisions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from carl_nav.method.angles import length, unit, wrapped
from carl_nav.method.navigator import NavigatorSettings
from carl_nav.method.policies import ACTIONS
from carl_nav.method.survey.coverage import Coverage
from carl_nav.method.survey.finds import SLOTS, Finds
from carl_nav.method.survey.fleet import Fleet, News
from carl_nav.method.survey.homing import CENTRE_ERROR, Homing
from carl_nav.method.survey.landmarks import KNOWN_PLUME, Landmarks
from carl_nav.method.survey.reckoning import Reckoner
from carl_nav.method.survey.walls import left_of, round_obstacles
from neuromast_core.arrays import Flags, Floats
from neuromast_core.errors import InputError
from neuromast_core.tank import Tank

WALL_IN_REACH = 0.6  # m that it will turn aside for a fix
SLANT = 1.0  # m that it goes on along a wall, for each that it closes on it
MAPPING = ((1.5, 2.5), (1, 0.6))  # sweeps of the tank, and the share of `fix_above` by then
SETTLED = 0.5  # m of sweeping that finding a source counts for, since no other is right beside it
TAKEN = 10.0  # s for which it leaves alone a source that another robot has entered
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
    pose: Floats | None = None
    """[batch, 3], from a camera, if it has just given one."""
    pose_age: float = 0.0
    """s."""


class Survey:
    """Homes on a plume if it feels a new one, touches a wall if it is lost, and otherwise sweeps.

    It has the limits of the other policies: their speed, turn rate and rest at walls, and a
    direction of travel within 60° of its nose.
    """

    def __init__(
        self,
        settings: NavigatorSettings,
        tank: Tank,
        release: Floats,
        name: str = "",
        fleet: Sequence[str] = ("",),
    ) -> None:
        if settings.spacing is None:
            raise InputError("a survey needs navigator.spacing, in m between opposite pairs")
        own, batch = settings.survey, len(release)
        self.settings, self._tank = settings, tank
        self.reckoner = Reckoner(release, tank, own.radius, SLOTS)
        self._landmarks = Landmarks(self.reckoner, math.prod(tank.size))
        self.coverage = Coverage(own, tank, batch)
        self._homing = Homing(
            own, settings.swimming_noise, settings.spacing, settings.period, batch
        )
        self._fleet = Fleet(own, name, fleet, self.coverage.visits.shape)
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
        heard = (news.finds for news in self._fleet.heard.values())
        return Finds.merged([self._landmarks.finds(), *heard])

    def decide(self, senses: Senses, news: Mapping[str, News]) -> Floats:
        """[batch, 3]: forward and leftward speed in m/s, and yaw rate. `news` is by robot."""
        now, position = senses.time, self.reckoner.position
        self._reckon(senses)
        self._fleet.connect(now, senses.depth, self._homing.active, news)
        for heard in self._fleet.heard.values():
            np.maximum(self.coverage.visits, heard.visits, out=self.coverage.visits)
        self._home(senses)

        reckoner = self.reckoner
        self.coverage.sweep(position, reckoner.variance, length(reckoner.travel))
        run = self.coverage.next_run(position, reckoner.heading, *self._fleet.rank())
        sweeping = self._by_a_wall(run)
        sweeping = round_obstacles(self._tank, position, sweeping, self.settings.survey.radius)
        wanted = np.where(self._homing.active[:, None], self._homing.offset, sweeping)
        direction = self._fleet.keep_clear(now, position, unit(wanted))
        self._command = self._steer(self._off_the_wall(direction, senses))

        own = News(
            np.full(len(position), now), position, self.coverage.visits, self._landmarks.finds()
        )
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
            wall = struck & ~self._fleet.beside(senses.time, self.reckoner.position)
            self.reckoner.strike(wall & ~self._homing.buffeted, senses.normal_bearing)
            first = struck & ~self._touched
            self._pause[first] = round(self.settings.wall_pause / self.settings.period)
            self._errand[struck] = 0
        self._touched = senses.touching.copy()
        if senses.pose is not None:
            rates = np.column_stack([self.reckoner.travel / self.settings.period, senses.gyro])
            self.reckoner.locate(senses.pose + rates * senses.pose_age)
        self.reckoner.keep_inside()

    def _home(self, senses: Senses) -> None:
        homing, reckoner, now = self._homing, self.reckoner, senses.time
        heading = reckoner.heading - senses.gyro * self.settings.period / 2
        homing.sense(senses.dynamic_pressure, reckoner.travel, heading)
        if (arrived := homing.arrived()).any():
            self._landmarks.sight(arrived, homing.offset, CENTRE_ERROR, now)
            self.coverage.sweep(reckoner.position, reckoner.variance, arrived * SETTLED)
        since = now - self.settings.survey.revisit
        homing.pass_by(arrived | self._landmarks.known(homing.active, homing.offset, since))
        centre = reckoner.position + homing.offset
        for news in self._fleet.heard.values():
            homing.pass_by(news.finds.near(centre, KNOWN_PLUME, max(since, now - TAKEN)))

    def _by_a_wall(self, onward: Floats) -> Floats:
        """The move `onward`, or one that slants into a near wall if it needs a fix from that."""
        reckoner, errand = self.reckoner, self._errand
        walls = slice(-len(self._tank.obstacles) or None)
        distance, normal = (each[walls] for each in self._tank.sides(reckoner.position))
        doubt = (normal**2 * reckoner.variance).sum(axis=2)
        # Once the tank is swept, placing the sources matters more than speed.
        allowed = self.settings.survey.fix_above * np.interp(self._landmarks.sweeps, *MAPPING)
        due = (distance < WALL_IN_REACH) & (doubt > allowed**2)
        begins = due.any(axis=0) & ~errand.any(axis=1)
        nearest = np.where(due, distance, np.inf).argmin(axis=0)
        errand[begins] = -normal[nearest[begins], begins]
        along = left_of(errand)
        slanting = errand + SLANT * along * (along * unit(onward)).sum(axis=1, keepdims=True)
        return np.where(errand.any(axis=1, keepdims=True), slanting, onward)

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
