"""Whether the walls come where the release pose and the tank's size say that they should."""

import numpy as np

from neuromast_core.arrays import Flags, Floats, Ints

FIRST_FIX = 4.0  # standard deviations by which the first wall on an axis may be off
FIRST_CONTACTS = 4  # of which no two may fit no wall
WRONG_SPEED = 0.25  # by which the speed that fits the walls may differ from the nominal
ONE_SIDED = 4.5


class Agreement:
    def __init__(self, batch: int) -> None:
        self._contacts, self._strays = np.zeros((2, batch), int)
        self._late = np.zeros((batch, 2))  # m swum beyond a wall that has not come yet
        self._early, self._spread, self._fixes = np.zeros((3, batch, 2))
        self._first = np.zeros((batch, 2))

    def count(self, rows: Ints, believed: Flags) -> None:
        self._strays[rows] += ~believed & (self._contacts[rows] < FIRST_CONTACTS)
        self._contacts[rows] += 1

    def overdue(self, rows: Ints, normal: Floats, beyond: Floats) -> None:
        self._late[rows, np.abs(normal).argmax(axis=1)] += beyond

    def add(self, rows: Ints, normal: Floats, early: Floats, spread: Floats) -> None:
        at = rows, np.abs(normal).argmax(axis=1)
        early = early - self._late[at]
        self._late[rows] = 0
        self._first[at] = np.where(self._fixes[at], self._first[at], early / np.sqrt(spread))
        self._early[at] += early
        self._spread[at] += spread
        self._fixes[at] += 1

    def broken(self, gain: Floats) -> Flags:
        return np.abs(gain - 1) > WRONG_SPEED
