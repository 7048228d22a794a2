"""A stored field set in a tank: once over all of it, or once at each jet.

A field is one plane, so it is the same at every depth. One without w neither rises nor sinks.
"""

import numpy as np

from flow_fields.field_file import FieldFile
from flow_fields.flow import Flow
from flow_fields.stored import StoredField
from neuromast_core.arrays import Floats

FADE = 0.05  # of a copy's shorter side


class FieldOverTank(Flow):
    """The field with its x = y = 0 at `origin` in the tank, and its first frame at time zero.

    The caller has checked that it reaches to within a cell of every wall. In that last cell, and
    for a probe that pokes past a wall, the flow is that of the outermost nodes. A single frame
    is a steady flow.
    """

    def __init__(self, file: FieldFile, origin: Floats, *, loop: bool) -> None:
        self._field = StoredField(file, loop=loop or len(file.time) == 1)
        self._origin, self._start, self._nodes = origin, file.time[0], file.bounds

    def velocity(self, points: Floats, time: Floats | float) -> Floats:
        within = np.clip(points[..., :2] - self._origin, *self._nodes)
        return _known(self._field.velocity(within, self._start + time), self._field.file)


class CopiesAtJets(Flow):
    """The sum of looped copies of one jet, each at another part of the loop.

    A copy is what its jet adds to the water, so it fades out at its edges, and adds nothing beyond
    them. `origins` is [jets, 2] in metres, or [batch, jets, 2] for points [..., batch, 3].
    """

    def __init__(self, file: FieldFile, origins: Floats, rng: np.random.Generator) -> None:
        self._field = StoredField(file, loop=True)
        self._origins = np.moveaxis(origins, -2, 0)
        jets = len(self._origins)
        self._offsets = (rng.uniform() + np.arange(jets) / jets) * self._field.period
        self._fade = FADE * min(len(file.x), len(file.y))

    def velocity(self, points: Floats, time: Floats | float) -> Floats:
        velocity = np.zeros(points.shape)
        level = np.ascontiguousarray(points[..., :2], float)
        for origin, offset in zip(self._origins, self._offsets, strict=True):
            self._field.add_copy(velocity, level, time + offset, origin, self._fade)
        return _known(velocity, self._field.file)


def _known(velocity: Floats, file: FieldFile) -> Floats:
    if "w" not in file.components:
        velocity[..., 2] = 0
    return velocity
