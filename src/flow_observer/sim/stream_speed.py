"""The speed U of the open stream, measured in a user's field."""

from typing import NamedTuple

import numpy as np

from flow_fields.field_file import FieldFile
from flow_observer.sim.recorded_wake import FieldUnits, spanned
from flow_observer.sim.water import KEEP_OUT, REGION
from neuromast_core.errors import InputError

SIDES = (3.0, 4.0)  # D from the body's axis, between which the water is clear of its wake
TOLERANCE = 0.05  # of U; as much as the swimmer is slower than the stream
MOST_FRAMES = 50


class StreamSpeed(NamedTuple):
    """m/s along x, over the most upstream line that missions use.

    A body slows the water ahead of it and hurries the water beside it, so U lies between these.
    """

    across: float
    at_sides: float

    @classmethod
    def of(cls, file: FieldFile, diameter: float, body: tuple[float, float]) -> "StreamSpeed":
        x, y, _ = spanned(file, FieldUnits(diameter, 1.0, body))
        column, rows = np.abs(x - REGION.left).argmin(), np.abs(y) <= SIDES[1]
        frames = range(0, len(file.time), len(file.time) // MOST_FRAMES + 1)
        u = np.ma.masked_invalid([file.frame(index)[rows, column, 0] for index in frames])
        u[np.ma.getmaskarray(u) & (np.hypot(x[column], y[rows]) <= KEEP_OUT)] = 0  # the body
        sides = u[:, np.abs(y[rows]) >= SIDES[0]]
        if not sides.count():
            raise InputError(
                f"{file.path} has no vectors {SIDES[0]:g} to {SIDES[1]:g} D to either side of the "
                f"body at x = {x[column]:.3g} D, where the stream's speed is measured"
            )
        measured = cls(float(u.mean()), float(sides.mean()))
        if min(measured) <= 0:
            raise InputError(
                f"the stream must run along +x, and in {file.path} its velocity along x is "
                f"{measured.speed:.3g} m/s; export the field with the stream that way"
            )
        return measured

    @property
    def speed(self) -> float:
        return (self.across + self.at_sides) / 2

    def check(self, given: float, key: str) -> None:
        """The swimmer's speed follows U, so with a wrong one the task is easier or harder."""
        if not (1 - TOLERANCE) * min(self) <= given <= (1 + TOLERANCE) * max(self):
            raise InputError(
                f"{key} is {given:g} m/s, but the stream in the field measures {self.speed:.3g}; "
                "give that, or check the scales with which the field was imported"
            )
