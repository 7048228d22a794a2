"""Whether the walls come where the release pose and the tank's size say that they should."""

import numpy as np

from neuromast_core.arrays import Flags, Floats, Ints

FIRST_FIX = 3.8  # standard deviations by which the first wall on each axis may be off
FIRST_CONTACTS = 4  # of which no two may fit no wall
AFTER_A_STRAY = 2.0  # in place of FIRST_FIX if one did, since that widened its uncertainty
WRONG_SPEED = 0.17  # by which the speed that fits the walls may differ from the nominal


class Agreement:
    """A wrong release shows at the first walls. A wrong size shows as an unlikely speed."""

    def __init__(self, batch: int) -> None:
        self._contacts, self._strays = np.zeros((2, batch), int)
        self._late = np.zeros((batch, 2))  # m swum beyond a wall that has not come yet
        self._first = np.full((batch, 2), np.nan)

    def count(self, rows: Ints, believed: Flags) -> None:
        self._strays[rows] += ~believed & (self._contacts[rows] < FIRST_CONTACTS)
        self._contacts[rows] += 1

    def overdue(self, rows: Ints, normal: Floats, beyond: Floats) -> None:
        self._late[rows, np.abs(normal).argmax(axis=1)] += beyond

    def add(self, rows: Ints, normal: Floats, early: Floats, spread: Floats) -> None:
        """A wall came `early` by so many m, whose variance was to be `spread`."""
        at = rows, np.abs(normal).argmax(axis=1)
        off = np.abs(early - self._late[at]) / np.sqrt(spread)
        self._first[at] = np.where(np.isnan(self._first[at]), off, self._first[at])

    def broken(self, gain: Floats) -> Flags:
        allowed = np.where(self._strays, AFTER_A_STRAY, FIRST_FIX)[:, None]
        misplaced = (self._first > allowed).any(axis=1) | (self._strays > 1)
        broken: Flags = misplaced | (np.abs(gain - 1) > WRONG_SPEED)
        return broken
