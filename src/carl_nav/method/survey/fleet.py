"""What a robot knows of the others, and when it can talk to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from carl_nav.method.angles import length, unit
from carl_nav.method.survey.finds import Finds
from carl_nav.method.survey.settings import SurveySettings
from neuromast_core.arrays import Flags, Floats, Ints

SILENCE = 3.0  # s beyond a robot's usual silence, after which it has dropped out
FRESH = 1.0  # s for which a position is good enough to steer by
SURFACE_DEPTH = 0.05  # m at which the antenna is clear
LONGEST_RISE = 10.0  # s; the depth reading moves with the weather, so it is not waited for for ever
TALK_TIME, DIVE_TIME = 1.0, 2.0  # s
BESIDE = 0.3  # m
RIGHT_OF_WAY = 0.75  # of the clearance, kept by the robot that comes first in the fleet


@dataclass
class News:
    time: Floats
    """s at which it was told, [batch]."""
    position: Floats
    visits: Ints
    finds: Finds

    @classmethod
    def none(cls, batch: int, stations: int) -> "News":
        visits = np.zeros((batch, stations), np.uint16)
        return cls(np.full(batch, -np.inf), np.zeros((batch, 2)), visits, Finds.none(batch))

    def copy(self) -> "News":
        time, position, visits, *finds = (array.copy() for array in self._arrays())
        return News(time, position, visits, Finds(*finds))

    def take(self, other: "News", rows: Flags) -> None:
        for ours, theirs in zip(self._arrays(), other._arrays(), strict=True):
            ours[rows] = theirs[rows]

    def _arrays(self) -> tuple[np.ndarray, ...]:
        finds = self.finds
        return self.time, self.position, self.visits, finds.position, finds.variance, finds.entered


class Fleet:
    """Seen from one of `names`, which are in the order of their shares of the tank.

    The shore keeps each robot's latest news, so robots need not surface together.
    """

    def __init__(
        self, settings: SurveySettings, name: str, names: Sequence[str], shape: tuple[int, ...]
    ) -> None:
        self._settings = settings
        self.heard = {other: News.none(*shape) for other in names if other != name}
        self._senior = np.arange(len(self.heard)) < names.index(name)
        batch = shape[0]
        self._began: float | None = None
        self._linked_at = np.zeros(batch)
        self._rising_since = np.full(batch, np.nan)
        self._surfaced_at = np.full(batch, -np.inf)
        self.linked = np.ones(batch, bool)
        self.surfacing = np.zeros(batch, bool)
        self.waiting = np.zeros(batch, bool)
        """It cannot sweep: it is rising, talking or diving."""

    def connect(self, now: float, depth: Floats, busy: Flags, news: Mapping[str, News]) -> None:
        """Surface when that is due and it is not `busy`, and take the `news` wherever linked."""
        if self._began is None:
            self._began = self._linked_at[:] = now
        if self._settings.link == "surface" and self.heard:
            self._visit_the_surface(now, depth, busy)
        self._linked_at[self.linked] = now
        if self._settings.link == "tether":
            self.heard |= news  # nothing writes to these, so a whole fleet can share them
        elif self.linked.any():
            for name, latest in news.items():
                self.heard[name].take(latest, self.linked)

    def rank(self) -> tuple[Ints, Ints]:
        """This robot's number among those still at work, and how many they are."""
        by_radio = self._settings.link == "surface"
        silence = SILENCE + by_radio * 1.5 * self._settings.surface_interval
        told = np.array([news.time for news in self.heard.values()]).reshape(-1, len(self.linked))
        working = self._linked_at - np.maximum(told, self._began or 0) < silence
        return working[self._senior].sum(axis=0), 1 + working.sum(axis=0)

    def beside(self, now: float, position: Floats) -> Flags:
        """Whether another robot is so near that a contact may be with that."""
        near = np.zeros(len(position), bool)
        for news in self.heard.values():
            near |= (length(news.position - position) < BESIDE) & (now - news.time < FRESH)
        return near

    def keep_clear(self, now: float, position: Floats, direction: Floats) -> Floats:
        """The unit `direction` [batch, 2], bent round any robot that is near."""
        for senior, news in zip(self._senior, self.heard.values(), strict=True):
            clearance = self._settings.clearance * (1 if senior else RIGHT_OF_WAY)
            gap = news.position - position
            distance = length(gap)
            near = (distance < clearance) & (now - news.time < FRESH)
            if near.any():
                towards = unit(gap)
                closing = np.maximum((direction * towards).sum(axis=1), 0)
                push = closing + 3 * (1 - distance / clearance)
                to_the_right = towards[:, ::-1] * [1, -1] * closing[:, None] / 4
                bent = unit(direction - towards * push[:, None] + to_the_right)
                direction = np.where(near[:, None], bent, direction)
        return direction

    def _visit_the_surface(self, now: float, depth: Floats, busy: Flags) -> None:
        due = ~self.waiting & ~busy & (now - self._linked_at > self._settings.surface_interval)
        self._rising_since[due] = now
        rising = np.isfinite(self._rising_since)
        up = rising & ((depth < SURFACE_DEPTH) | (now - self._rising_since > LONGEST_RISE))
        self._rising_since[up], self._surfaced_at[up] = np.nan, now
        self.linked = now - self._surfaced_at < TALK_TIME
        self.surfacing = rising | self.linked
        self.waiting = rising | (now - self._surfaced_at < TALK_TIME + DIVE_TIME)


def along_the_tank(
    releases: Mapping[str, Sequence[float] | Floats], tank: tuple[float, float]
) -> list[str]:
    """Along the tank as they were released, so that none has to cross another to its share."""
    along = tank.index(max(tank))
    return sorted(releases, key=lambda name: releases[name][along])
