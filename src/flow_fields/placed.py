"""A stored field set in a tank: once over all of it, or once at each jet."""

import numpy as np

from flow_fields.field_file import FieldFile
from flow_fields.stored import StoredField
from neuromast_core.arrays import Floats

FADE = 0.05  # of a copy's shorter side


class FieldOverTank:
    """The field with its x = y = 0 at `origin` in the tank, and its first frame at time zero.

    The caller has checked that it reaches to within a cell of every wall. In that last cell, and
    for a probe that pokes past a wall, the flow is that of the outermost nodes.
    """

    def __init__(self, file: FieldFile, origin: Floats, *, loop: bool) -> None:
        self._field, self._origin, self._start = StoredField(file, loop=loop), origin, file.time[0]
        self._nodes = file.bounds

    def velocity(self, points: Floats, time: Floats | float) -> Floats:
        return self._field.velocity(
            np.clip(points - self._origin, *self._nodes), self._start + time
        )


class CopiesAtJets:
    """The sum of looped copies of one jet, each at another part of the loop.

    A copy is what its jet adds to the water, so it fades out at its edges, and adds nothing beyond
    them. `origins` is [jets, 2] in metres, or [batch, jets, 2] for points [..., batch, 2].
    """

    def __init__(self, file: FieldFile, origins: Floats, rng: np.random.Generator) -> None:
        self._field = StoredField(file, loop=True)
        self._origins = np.moveaxis(origins, -2, 0)
        jets = len(self._origins)
        self._offsets = (rng.uniform() + np.arange(jets) / jets) * self._field.period
        self._fade = FADE * min(len(file.x), len(file.y))

    def velocity(self, points: Floats, time: Floats | float) -> Floats:
        velocity = np.zeros((*points.shape[:-1], 3))
        for origin, offset in zip(self._origins, self._offsets, strict=True):
            self._field.add_copy(velocity, points, time + offset, origin, self._fade)
        return velocity
