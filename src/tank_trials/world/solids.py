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
        self._tank, self.others = tank, None
        if bodies:
            centres, radii = zip(*bodies, strict=True)
            self.others = Shape(np.concatenate(centres, axis=1), np.concatenate(radii))

    def into_box(self, shape: Shape) -> Floats | None:
        """The shift [batch, 3] that puts one sphere within an empty box; None for anything else.

        A box is convex, so where the sphere came from does not matter.
        """
        if len(shape.radii) > 1 or not self._tank.plain:
            return None
        (length, width), (radius,) = self._tank.size, shape.radii
        low = np.array([[radius], [radius], [radius - self._tank.depth]])
        high = np.array([[length - radius], [width - radius], [0]])
        centres = shape.centres[:, 0].T.copy()  # NumPy is quickest with the batch contiguous
        shift: Floats = np.minimum(np.maximum(centres, low), high) - centres
        return shift.T

    def from_bodies(self, centres: Floats, radii: Floats) -> Floats:
        """The least gap between each sphere of a whole batch and any other body."""
        assert self.others
        apart = centres[None] - self.others.centres.swapaxes(0, 1)[:, :, None]
        gaps: Floats = (lengths(apart) - self.others.radii[:, None, None]).min(axis=0) - radii
        return gaps

    def clearance(self, centres: Floats, radii: Floats) -> Floats:
        """The least gap between each sphere of a whole batch and anything."""
        tank, (x, y, z) = self._tank, centres.transpose(2, 0, 1)
        if tank.plain:
            aside = np.minimum(np.minimum(x, tank.size[0] - x), np.minimum(y, tank.size[1] - y))
        else:
            aside = tank.clearance(centres)
        gaps: Floats = np.minimum(np.minimum(aside, z + tank.depth) - radii, -z)
        return np.minimum(gaps, self.from_bodies(centres, radii)) if self.others else gaps

    def nearest(self, centres: Floats, radii: Floats, rows: Ints) -> tuple[Floats, Floats]:
        """The least gap of some `rows` of the batch, and the unit vector that widens it."""
        each = np.arange(len(rows))
        distance, normal = self._tank.distance(centres)
        gaps = [distance - radii, -centres[..., 2]]
        ways = [normal, np.broadcast_to(DOWN, centres.shape)]
        if self.others:
            apart = centres[:, :, None] - self.others.centres[rows, None]
            between = lengths(apart)
            gaps.append((between - self.others.radii - radii[:, None]).reshape(len(rows), -1))
            ways.append((apart / (between[..., None] + 1e-12)).reshape(len(rows), -1, 3))
        gap = np.concatenate(gaps, axis=1)
        least = gap.argmin(axis=1)
        return gap[each, least], np.concatenate(ways, axis=1)[each, least]


def lengths(vectors: Floats) -> Floats:
    size: Floats = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return size
