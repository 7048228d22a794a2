"""The units of scoring: the paper's swim from one wall contact to the next, and a find."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from neuromast_core.arrays import Flags, Floats, Ints
from neuromast_core.parameters import Parameters


class Scoring(Parameters):
    radius: float = Field(1.0, gt=0, le=100)
    """Nozzle diameters from a jet's centre that count as finding it, where position is known."""
    lift: float = Field(0.02, gt=0, le=1)
    """m of rise that count as finding a jet, where position is not known."""
    encounter: float = Field(30.0, ge=0, le=10_000)
    """Pa between any two pairs that make an episode count: twice the paper's noise."""


@dataclass(frozen=True)
class Episodes:
    """Ranges in traces of shape [batch, time], flattened. Unfinished swims are left out."""

    first: Ints
    """The first sample off the wall."""
    last: Ints
    """The sample of the next contact."""

    @classmethod
    def between_contacts(cls, touching: Flags) -> "Episodes":
        steps = touching.shape[1]
        change = np.diff(touching.astype(np.int8), axis=1, prepend=touching[:, :1]).ravel()
        edges = np.flatnonzero(change)
        departs = (change[edges[:-1]] < 0) & (edges[:-1] // steps == edges[1:] // steps)
        return cls(edges[:-1][departs], edges[1:][departs])

    def __len__(self) -> int:
        return len(self.first)

    def highest(self, trace: Floats) -> Floats:
        """Of each episode, passing over NaN."""
        bounds = np.column_stack([self.first, self.last + 1]).ravel()
        return np.fmax.reduceat(np.append(trace, np.nan), bounds)[::2]

    def lowest(self, trace: Floats) -> Floats:
        return -self.highest(-trace)


def finds(jet: Ints, touching: Flags) -> Flags:
    """[batch, time]: where a robot enters a jet's core, given which it is in, or −1 for none.

    To enter the same one again is a find only after a wall or another jet, so that nothing is
    gained by hovering about its edge.
    """
    robot, step = np.nonzero(jet >= 0)
    walls = np.cumsum(np.diff(touching.astype(np.int8), axis=1, prepend=0) > 0, axis=1)
    entered = np.diff(jet, axis=1, prepend=-1) != 0
    visits = np.stack([robot, jet[robot, step], walls[robot, step]])
    found = np.zeros(jet.shape, bool)
    found[robot, step] = np.diff(visits, axis=1, prepend=-1).any(axis=0)
    found &= entered
    return found


def jet_within(distances: Floats, radius: float) -> Ints:
    """The nearest jet's number if it is within `radius`, or else −1, from [..., jets] in m."""
    jet: Ints = np.where((distances <= radius).any(axis=-1), distances.argmin(axis=-1), -1)
    return jet


def contrast(dynamic_pressure: Floats) -> Floats:
    """Pa, the largest difference between any two working pairs, over the last axis."""
    pairs = np.moveaxis(dynamic_pressure, -1, 0).copy()
    spread: Floats = np.fmax.reduce(pairs) - np.fmin.reduce(pairs)
    return spread


def jet_distances(positions: Floats, centres: Floats) -> Floats:
    """m, [..., jets], from positions [..., 2] to centres [..., jets, 2]."""
    dx, dy = (positions[..., None, axis] - centres[..., axis] for axis in (0, 1))
    distances: Floats = np.sqrt(dx * dx + dy * dy)
    return distances
