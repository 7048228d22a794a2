"""Where a source may still be, and which way to swim to rule out the most of that."""

import numpy as np

from carl_nav.method.survey.settings import SurveySettings
from neuromast_core.arrays import Floats, Ints
from neuromast_core.errors import InputError
from neuromast_core.tank import Tank

CELL = 0.16  # m, or a third of `lane_spacing` if that is more
MAX_CELLS = 50_000
COUNTS = 64  # of `visits`, for each factor of e by which a source there has become less likely
THOROUGH = 1.2  # such factors that one pass is worth, over a strip `lane_spacing` wide
BLUR = 0.6  # of the variance of its position, by which a pass is spread; the rest is common to all
BY_THE_WALL = 0.05  # how likely a source is within `wall_margin` of a side, against elsewhere
DIRECTIONS = 24
LOOKS = 20  # places along each direction
OVERHEAD = 0.02  # m added to each run, which favours long ones
TURN_COST = 0.6  # the share of a run's worth that is lost by turning right round
BLIND_BERTH = 0.25  # m inside its share, for a robot that cannot hear where its neighbours are
AT_THE_BORDER = 0.4  # factors of e by which that strip draws it less
BORDER = 0.25  # m beyond its share, over which a cell draws it e times less


class Coverage:
    """A grid of how unlikely a source has become, which each pass raises as far as it can be sure.

    The robot takes the straight run that rules out most for each metre. A pass never rules out
    everything, so it comes back in time, and first to where it was least sure of its place.
    """

    def __init__(self, settings: SurveySettings, tank: Tank, batch: int) -> None:
        counts = np.ceil(np.divide(tank.size, max(CELL, settings.lane_spacing / 3)))
        if counts.prod() > MAX_CELLS:
            raise InputError(
                f"a survey of a {tank.size[0]} × {tank.size[1]} m tank needs over {MAX_CELLS:,} "
                "cells; raise navigator.survey.lane_spacing, or survey a part of it"
            )
        self._settings, self._size, self._cell = settings, tank.size, tank.size / counts
        self._axes = [
            (np.arange(n) + 0.5) * side for n, side in zip(counts, self._cell, strict=True)
        ]
        centres = np.stack(np.meshgrid(*self._axes, indexing="ij"), axis=-1)
        clearance = tank.clearance(centres)
        inside = ((clearance - settings.wall_margin) / self._cell.max() + 0.5).clip(BY_THE_WALL, 1)
        self._unlikely = np.where(clearance > 0, -np.log(inside), np.inf).astype(np.float32).ravel()
        self._along = centres[..., np.argmax(tank.size)].ravel()
        self._ways = np.exp(2j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS)
        self._reach = np.geomspace(1, 1 + np.hypot(*tank.size), LOOKS + 1)[1:] - 1
        self.visits = np.zeros((batch, clearance.size), np.uint16)

    def sweep(self, position: Floats, variance: Floats, distance: Floats) -> None:
        """It has swum `distance` [batch] m, at about this `position`."""
        width = self._settings.lane_spacing
        spread = (width**2 + self._cell**2) / 12 + BLUR * variance
        x, y = (
            np.exp(-((axis - position[:, [k]]) ** 2) / (2 * spread[:, [k]]))
            for k, axis in enumerate(self._axes)
        )
        peak = COUNTS * THOROUGH * width * distance / (2 * np.pi * np.sqrt(spread.prod(axis=1)))
        added = ((peak[:, None] * x)[:, :, None] * y[:, None]).reshape(self.visits.shape)
        self.visits[:] = np.minimum(self.visits + added + 0.5, np.iinfo(np.uint16).max)
        # A full grid starts again, which takes a day or so in the paper's tank.
        self.visits[self.visits.max(axis=1) == np.iinfo(np.uint16).max] = 0

    def next_run(self, position: Floats, heading: Floats, rank: Ints, robots: Ints) -> Floats:
        """m, [batch, 2]. The tank is cut across into equal shares, and it has number `rank`."""
        unlikely = (
            self.visits / np.float32(COUNTS) + self._unlikely + self._off_limits(rank, robots)
        )
        chance = np.exp(unlikely.min(axis=1, keepdims=True) - unlikely)
        runs = self._ways[:, None] * self._reach
        x, y = (
            np.floor((position[:, k, None, None] + part) / self._cell[k]).astype(np.int32)
            for k, part in enumerate((runs.real, runs.imag))
        )
        columns, rows = map(len, self._axes)
        within = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
        cells = (x * rows + y) * within + chance.shape[1] * np.arange(len(x))[:, None, None]
        gain = (chance.take(cells) * within * np.diff(self._reach, prepend=0)).cumsum(axis=2)
        turn = np.abs(np.angle(self._ways * np.exp(-1j * heading)[:, None])) / np.pi
        rate = gain / (self._reach + OVERHEAD) * (1 - TURN_COST * turn[:, :, None])
        best = runs.ravel()[rate.reshape(len(x), -1).argmax(axis=1)]
        return np.column_stack([best.real, best.imag])

    def _off_limits(self, rank: Ints, robots: Ints) -> Floats:
        """How much less it is drawn to each cell for being outside its share, [batch, cells]."""
        half = max(self._size) / robots[:, None] / 2
        beyond = np.abs(self._along - (2 * rank[:, None] + 1) * half) - half
        # Without a tether it keeps off the border until the rest is well swept.
        near = (self._settings.link == "surface") & (robots[:, None] > 1) & (beyond > -BLIND_BERTH)
        penalty: Floats = (beyond.clip(min=0) / BORDER + near * AT_THE_BORDER).astype(np.float32)
        return penalty
