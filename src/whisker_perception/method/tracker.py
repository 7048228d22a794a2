"""From frames to twelve tips that keep their identity. A doubtful tip is missing, never guessed."""

import numpy as np

from neuromast_core.arrays import Flags, Floats
from whisker_perception.method.layout import PAIRS, WHISKERS
from whisker_perception.method.spots import Frame, find_spots, suitable_threshold
from whisker_perception.settings import TrackerSettings

STRETCH = np.array([2.0, 1.0])  # of distances, since a tip moves mostly along the stream
FASTEST_TIP = 0.5  # m/s
TERRITORY = 0.035  # m from its rest position, beyond which a spot is not that tip
CLEARLY_NEARER = 0.5  # ratio of distances
REMEMBERED = 0.05  # s for which a lost tip may still be where it was last seen
TANGLED = 0.008  # m between two tips when they were lost, within which they may have crossed
PROOF = 0.25  # s for which such a tip must stay near its rest position: half a shedding cycle
LIGHT_RANGE = (0.7, 1.4)  # of a tip's usual light: less is partly hidden, and more is merged
LIGHT_MEMORY = 0.1  # s


class TipTracker:
    """`rest` is (x, y) in m, [whiskers, 2].

    Without it, the first frame that shows exactly twelve spots numbers the tips.
    """

    def __init__(self, settings: TrackerSettings, rest: Floats | None = None) -> None:
        self._to_head, self._given_threshold = settings.to_head(), settings.threshold
        self._threshold = 0
        self.rest = rest
        self.spots = 0
        """How many the last frame showed."""
        self._time = -np.inf
        self._places = np.full((WHISKERS, 2), np.nan)
        self._seen = np.full(WHISKERS, -np.inf)
        self._light = np.full(WHISKERS, np.nan)
        self._doubted = np.full(WHISKERS, -np.inf)

    def update(self, frame: Frame, time: float) -> Floats:
        """The tips' (x, y) in m from the image's centre, [whiskers, 2]; NaN for a missing one."""
        if time - self._seen.max() > REMEMBERED:
            self._threshold = self._given_threshold or suitable_threshold(frame)
        centres, light = find_spots(frame, self._threshold)
        spots = (centres - (np.array(frame.shape[::-1]) - 1) / 2) @ self._to_head
        self.spots = len(spots)
        if self.rest is None and len(spots) == WHISKERS:
            self.rest = numbered(spots)
        tips = np.full((WHISKERS, 2), np.nan)
        if self.rest is not None and len(spots):
            light = light / np.median(light)  # so that a flickering lamp changes nothing
            tip, spot = np.nonzero(self._matches(_distances(self.rest, spots), spots, light, time))
            tips[tip] = self._places[tip] = spots[spot]
            self._seen[tip] = time
            usual = np.where(np.isnan(self._light[tip]), light[spot], self._light[tip])
            share = min((time - self._time) / LIGHT_MEMORY, 0.5)
            self._light[tip] = usual + share * (light[spot] - usual)
        self._time = time
        return tips

    def _matches(self, from_rest: Floats, spots: Floats, light: Floats, time: float) -> Flags:
        """[whiskers, spots], with at most one in each row and column."""
        ratio = light / self._light[:, None]
        fitting = (from_rest < TERRITORY) & ~(ratio < LIGHT_RANGE[0]) & ~(ratio > LIGHT_RANGE[1])

        within_reach = _distances(self._places, spots) < FASTEST_TIP * (time - self._time)
        within_reach &= (self._seen >= min(time - REMEMBERED, self._time))[:, None]
        followed: Flags = _alone(within_reach) & fitting & (self._seen == self._time)[:, None]
        lost, free = followed.sum(axis=1) == 0, followed.sum(axis=0) == 0
        if not (lost.any() and free.any()):
            self._doubted[:] = time
            return followed

        # A lost tip is known again by its rest position, once no other lost tip could be there.
        apart = np.where(lost[:, None] & free, from_rest, np.inf)
        nearest, second = np.sort(apart, axis=0)[:2]
        claims = (apart == nearest) & (apart < TERRITORY)
        found: Flags = _alone(claims) & fitting & (nearest < CLEARLY_NEARER * second)
        self._doubted[~found.any(axis=1)] = time
        tangled = (_distances(self._places, self._places[lost]) < TANGLED).sum(axis=1) > 1
        found[tangled & (time - self._doubted < PROOF)] = False
        return followed | found


def numbered(spots: Floats) -> Floats:
    """Twelve spots in the whiskers' order: the left side and then the right, each front to rear."""
    sides = spots[np.argsort(-spots[:, 0])].reshape(2, PAIRS, 2)
    return np.concatenate([side[np.argsort(-side[:, 1])] for side in sides])


def _distances(tips: Floats, spots: Floats) -> Floats:
    distances: Floats = np.hypot(*((tips[:, None] - spots) * STRETCH).T).T
    return distances


def _alone(pairs: Flags) -> Flags:
    alone: Flags = pairs & (pairs.sum(axis=0) == 1) & (pairs.sum(axis=1) == 1)[:, None]
    return alone
