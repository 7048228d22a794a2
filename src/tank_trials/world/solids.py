"""All that can stop a sphere: the tank, other bodies, and the surface, which stops its centre."""

from collections.abc import Sequence

import numpy as np

from neuromast_core.arrays import Floats, Ints
from neuromast_core.tank import Tank
from tank_trials.world.body import Shape

FACES = np.vstack([np.eye(3), -np.eye(3)])
"""The inward normals of the box around the water. The last is the surface's."""
SOLID = np.array([1.0, 1, 1, 1, 1, 0])


class Solids:
    """Centres are [rows, spheres, 3]. Gaps are in m, and negative for an overlap."""

    def __init__(self, tank: Tank, bodies: Sequence[Shape]) -> None:
        self._tank, self.others = tank, None
        self._faces = np.array([0, 0, tank.depth, *tank.size, 0])
        if bodies:
            centres, radii = zip(*bodies, strict=True)
            self.others = Shape(np.concatenate(centres, axis=1), np.concatenate(radii))

    def into_box(self, shape: Shape) -> Floats | None:
        """The shift [batch, 3] that puts one sphere within an empty box; None for anything else.

        A box is convex, so where the sphere came from does not matter.
        """
        if len(shape.radii) > 1 or not self._tank.plain:
            return None
        room = (self._faces - SOLID * shape.radii)[:, None]
        centres = shape.centres[:, 0].T.copy()  # NumPy is quickest with the batch contiguous
        shift: Floats = np.minimum(np.maximum(centres, -room[:3]), room[3:]) - centres
        return shift.T

    def from_bodies(self, centres: Floats, radii: Floats) -> Floats:
        """The least gap between each sphere of a whole batch and any other body."""
        assert self.others
        apart = centres[None] - self.others.centres.swapaxes(0, 1)[:, :, None]
        gaps: Floats = (lengths(apart) - self.others.radii[:, None, None]).min(axis=0) - radii
        return gaps

    def clearance(self, centres: Floats, radii: Floats) -> Floats:
        """The least gap between each sphere of a whole batch and anything."""
        gaps: Floats = self._from_faces(centres, radii).min(axis=2)
        if not self._tank.plain:
            gaps = np.minimum(gaps, self._tank.clearance(centres) - radii)
        return np.minimum(gaps, self.from_bodies(centres, radii)) if self.others else gaps

    def nearest(self, centres: Floats, radii: Floats, rows: Ints) -> tuple[Floats, Floats]:
        """The least gap of some `rows` of the batch, and the unit vector that widens it."""
        each = np.arange(len(rows))
        gaps = self._from_faces(centres, radii).min(axis=1)
        face = gaps.argmin(axis=1)
        gap, away = gaps[each, face], FACES[face]

        def take_if_nearer(gaps: Floats, ways: Floats) -> None:
            least = gaps.reshape(len(rows), -1).argmin(axis=1)
            found = gaps.reshape(len(rows), -1)[each, least]
            nearer = found < gap
            gap[nearer] = found[nearer]
            away[nearer] = ways.reshape(len(rows), -1, 3)[each, least][nearer]

        if not self._tank.plain:
            distance, normal = self._tank.distance(centres)
            take_if_nearer(distance - radii, normal)
        if self.others:
            apart = centres[:, :, None] - self.others.centres[rows, None]
            between = lengths(apart)
            ways = apart / (between[..., None] + 1e-12)
            take_if_nearer(between - self.others.radii - radii[:, None], ways)
        return gap, away

    def _from_faces(self, centres: Floats, radii: Floats) -> Floats:
        gaps: Floats = centres @ FACES.T + (self._faces - SOLID * radii[:, None])
        return gaps


def lengths(vectors: Floats) -> Floats:
    size: Floats = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return size
