"""All that can stop a sphere: the tank, other bodies, and the surface, which stops its centre."""

from collections.abc import Sequence

import numpy as np

from flow_fields.tank import Tank
from neuromast_core.arrays import Floats, Ints
from tank_trials.world.body import Shape

DOWN = np.array([0.0, 0.0, -1.0])


class Solids:
    """Centres are [rows, spheres, 3]. Gaps are in m, and negative for an overlap."""

    def __init__(self, tank: Tank, bodies: Sequence[Shape]) -> None:
        self._tank, self._others = tank, None
        if bodies:
            centres, radii = zip(*bodies, strict=True)
            self._others = Shape(np.concatenate(centres, axis=1), np.concatenate(radii))

    def clearance(self, centres: Floats, radii: Floats) -> Floats:
        """The least gap of each sphere of a whole batch. Every step asks this, so it is quick."""
        tank, (x, y, z) = self._tank, centres.transpose(2, 0, 1)
        if tank.plain:
            aside = np.minimum(np.minimum(x, tank.size[0] - x), np.minimum(y, tank.size[1] - y))
        else:
            aside = tank.clearance(centres)
        nearest = np.minimum(aside, z + tank.depth)
        if self._others:
            apart = centres[:, :, None] - self._others.centres[:, None]
            nearest = np.minimum(nearest, (lengths(apart) - self._others.radii).min(axis=2))
        gaps: Floats = np.minimum(nearest - radii, -z)
        return gaps

    def nearest(self, centres: Floats, radii: Floats, rows: Ints) -> tuple[Floats, Floats]:
        """The least gap of some `rows` of the batch, and the unit vector that widens it."""
        each = np.arange(len(rows))
        distance, normal = self._tank.distance(centres)
        gaps = [distance - radii, -centres[..., 2]]
        ways = [normal, np.broadcast_to(DOWN, centres.shape)]
        if self._others:
            apart = centres[:, :, None] - self._others.centres[rows, None]
            between = lengths(apart)
            gaps.append((between - self._others.radii - radii[:, None]).reshape(len(rows), -1))
            ways.append((apart / (between[..., None] + 1e-12)).reshape(len(rows), -1, 3))
        gap = np.concatenate(gaps, axis=1)
        least = gap.argmin(axis=1)
        return gap[each, least], np.concatenate(ways, axis=1)[each, least]


def lengths(vectors: Floats) -> Floats:
    size: Floats = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return size
