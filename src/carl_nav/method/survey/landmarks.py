"""The sources that a robot has entered, as landmarks of its reckoning."""

import numpy as np

from carl_nav.method.angles import length
from carl_nav.method.survey.finds import SLOTS, Finds
from carl_nav.method.survey.reckoning import OWN, Reckoner
from neuromast_core.arrays import Flags, Floats, Ints

NEW_SOURCES = 0.2  # per m², expected where it has not been
RESIDUE = 0.06  # the share of those that is still expected after many sweeps
SWATH = 0.5  # m across which a plume is felt
TAILS = 6.0  # degrees of freedom
SURE = 0.2  # m of uncertainty in the way to a landmark, within which a plume there is that one
KNOWN_PLUME = 0.3  # m from that landmark
ONE_SOURCE = 0.3  # m between two landmarks, under which they are one
MAP_ERROR = 0.05  # m RMS in a landmark, beyond what the filter allows for
MISTAKEN = 3.5  # s of stirring added to a reported variance, for plumes taken for one another
STALE = 3  # sweeps without entering a landmark, after which it is dropped


class Landmarks:
    """Each plume that is entered is the likeliest of those known, or else a new one."""

    def __init__(self, reckoner: Reckoner, area: float) -> None:
        self._reckoner, self._area = reckoner, area
        batch = len(reckoner.state)
        self._entered = np.full((batch, SLOTS), -np.inf)
        self._seen_in = np.zeros((batch, SLOTS))

    @property
    def _places(self) -> Floats:
        return self._reckoner.state[:, OWN:].reshape(-1, SLOTS, 2)

    @property
    def sweeps(self) -> Floats:
        """How many times over the way that it has swum would cover the tank."""
        return self._reckoner.swum * SWATH / self._area

    def finds(self) -> Finds:
        """None, from a reckoning that disagrees with the walls."""
        variance = np.einsum("bii->bi", self._reckoner.covariance)[:, OWN:].reshape(-1, SLOTS, 2)
        entered = np.where(self._reckoner.lost[:, None], -np.inf, self._entered)
        stirred = MISTAKEN * self._reckoner.stirring**2
        extra = np.where(self._reckoner.located, MAP_ERROR**2, stirred)
        return Finds(self._places.copy(), variance + extra[:, None, None], entered)

    def known(self, felt: Flags, offset: Floats, since: float) -> Flags:
        """Whether a plume at `offset` from the robot is surely one entered after `since`."""
        rows, known = np.flatnonzero(felt), np.zeros(len(felt), bool)
        if rows.size:
            gaps, variance = self._from(rows, np.zeros(len(rows), int))
            sure = (variance.mean(axis=2) < SURE**2) & (self._entered[rows] > since)
            known[rows] = (sure & (length(gaps - offset[rows, None]) < KNOWN_PLUME)).any(axis=1)
        return known

    def sight(self, found: Flags, offset: Floats, error: float, time: float) -> None:
        """A source is at `offset` [batch, 2] from each robot that has `found` one."""
        rows, reckoner = np.flatnonzero(found), self._reckoner
        gaps, variance = self._from(rows, np.zeros(len(rows), int))
        variance = variance + error**2 + MAP_ERROR**2
        misfit = ((gaps - offset[rows, None]) ** 2 / variance).sum(axis=2)
        # Student's t, since eddies now and then carry it much further than usual.
        density = (1 + misfit / TAILS) ** (-1 - TAILS / 2) / (2 * np.pi * np.sqrt(variance.prod(2)))
        density *= np.isfinite(self._entered[rows])
        sweeps = self.sweeps[rows]
        repeat = density.max(axis=1) > NEW_SOURCES * (np.exp(-sweeps) + RESIDUE)
        slots = np.where(repeat, density.argmax(axis=1), self._entered[rows].argmin(axis=1))
        index = OWN + 2 * slots

        for axis in (0, 1):
            new, at = rows[~repeat], index[~repeat] + axis
            reckoner.state[new, at] = reckoner.position[new, axis] + offset[new, axis]
            reckoner.covariance[new, at] = reckoner.covariance[new, axis]
            reckoner.covariance[new, :, at] = reckoner.covariance[new, :, axis]
            reckoner.covariance[new, at, at] += error**2
            old = rows[repeat]
            off, spread = self._tie(old, index[repeat] + axis, axis, offset[old, axis], error)
            reckoner.learn(old, off**2 / spread, (1 - 2 * error**2 / spread) / 2)
        self._entered[rows, slots] = time
        self._seen_in[rows, slots] = sweeps
        self._merge(rows, slots)
        stale = sweeps[:, None] - self._seen_in[rows] > STALE
        self._entered[rows] = np.where(stale, -np.inf, self._entered[rows])

    def _merge(self, rows: Ints, slots: Ints) -> None:
        """With any other that has come to lie on it."""
        gaps, _ = self._from(rows, OWN + 2 * slots)
        apart = np.where(np.isfinite(self._entered[rows]), length(gaps), np.inf)
        apart[np.arange(len(rows)), slots] = np.inf
        same = apart.min(axis=1) < ONE_SOURCE
        rows, slots, twins = rows[same], slots[same], apart.argmin(axis=1)[same]
        for axis in (0, 1):
            self._tie(rows, OWN + 2 * slots + axis, OWN + 2 * twins + axis, 0, MAP_ERROR)
        self._entered[rows, twins] = -np.inf

    def _from(self, rows: Ints, origin: Ints) -> tuple[Floats, Floats]:
        """The way [rows, slots, 2] to each from the point at a state's index, and its variance."""
        state, covariance = self._reckoner.state[rows], self._reckoner.covariance[rows]
        each, to = np.arange(len(rows))[:, None], np.arange(OWN, state.shape[1])
        start = origin[:, None] + to % 2
        variance = covariance[each, to, to] + covariance[each, start, start]
        variance -= 2 * covariance[each, to, start]
        gaps = state[:, OWN:] - state[each, start]
        return gaps.reshape(-1, SLOTS, 2), variance.reshape(-1, SLOTS, 2)

    def _tie(
        self, rows: Ints, to: Ints, start: Ints | int, gap: Floats | float, error: float
    ) -> tuple[Floats, Floats]:
        """Observe the `gap` between two states. Gives the surprise and its variance."""
        state, each = self._reckoner.state, np.arange(len(rows))
        slope = np.zeros((len(rows), state.shape[1]))
        slope[each, to], slope[each, start] = 1, -1
        surprise = gap - (state[rows] * slope).sum(axis=1)
        return surprise, self._reckoner.observe(rows, slope, surprise, error)
