"""A stored field as the water of a mission: in memory, and in units of D and U."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from flow_fields.field_file import FieldFile
from flow_fields.interpolation import add_samples
from flow_observer.method.swimmer import ARM, TIME_LIMIT, Vectors
from flow_observer.sim.water import KEEP_OUT, REGION, SMALLEST_REGION, Box
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError

LONGEST = 60.0  # D/U of a recording that are used, as in the paper
MAX_BYTES = 2 * 2**30


class FieldUnits(NamedTuple):
    """How to read a field that is in SI."""

    diameter: float
    """m, D."""
    stream: float
    """m/s, U."""
    body: tuple[float, float] = (0.0, 0.0)
    """m, the body's centre in the file."""


class Coverage:
    """The part of a field that missions use. A field that does not cover them is refused."""

    def __init__(self, file: FieldFile, si: FieldUnits | None) -> None:
        if file.units == "SI" and si is None:
            raise InputError(
                f"{file.path} is in metres and seconds; give the body's --diameter and, unless it "
                "is at the origin, the --body's centre"
            )
        self.units = units = si if si and file.units == "SI" else FieldUnits(1.0, 1.0)
        x, y, self.region = spanned(file, units)
        time = (file.time - file.time[0]) * units.stream / units.diameter
        if time[-1] < TIME_LIMIT - 1e-6:
            raise InputError(
                f"{file.path} does not cover the missions: it lasts {time[-1]:.3g} D/U, and one "
                f"may take {TIME_LIMIT:g}; use a longer recording"
            )
        felt = self.region.grown(ARM)
        self.columns, self.rows = _span(x, *felt[:2]), _span(y, *felt[2:])
        self.x, self.y, self.time = x[self.columns], y[self.rows], time[_span(time, 0, LONGEST)]
        self.shape = (len(self.time), len(self.y), len(self.x), 3)
        self.size = 4 * math.prod(self.shape)
        """Bytes of memory."""
        check_size(self.size, file.path, "10 vectors a diameter, every 0.05 D/U, are enough")


def spanned(file: FieldFile, units: FieldUnits) -> tuple[Floats, Floats, Box]:
    """A field's x and y in D from the body, and the region in which swimmers must then stay."""
    x, y = (file.x - units.body[0]) / units.diameter, (file.y - units.body[1]) / units.diameter
    extent = Box(x[0], x[-1], y[0], y[-1])
    region = REGION.within(extent.grown(-ARM))
    if region.within(SMALLEST_REGION) != SMALLEST_REGION:
        raise InputError(
            f"{file.path} does not cover the missions: it spans {extent}, and they need "
            f"{SMALLEST_REGION.grown(ARM)}; use a larger field, or check the body's size and place"
        )
    return x, y, region


def check_size(size: int, what: object, remedy: str) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{what} would take {size / 2**30:.1f} GB of memory, and the limit is "
            f"{MAX_BYTES / 2**30:g}; {remedy}"
        )


class RecordedWake:
    """Linear between nodes and frames. Beyond its edges, the outermost vectors hold."""

    def __init__(self, path: Path, si: FieldUnits | None = None) -> None:
        with FieldFile(path) as file:
            used = Coverage(file, si)
            self._frames = np.empty(used.shape, np.float32)
            for index, frame in enumerate(self._frames):
                np.divide(file.frame(index)[used.rows, used.columns], used.units.stream, out=frame)
            if file.attributes["masked_vectors"]:
                self._fill_body(path, used.x + 1j * used.y[:, None])
        self.region, self.duration = used.region, float(used.time[-1])
        self._time, self._numbers = used.time, np.arange(len(used.time), dtype=float)
        self._low, self._high = np.array([[used.x[0], used.y[0]], [used.x[-1], used.y[-1]]])
        self._spacing = np.array([used.x[1] - used.x[0], used.y[1] - used.y[0]])

    def flow(self, points: Vectors, time: Floats) -> Vectors:
        position = np.interp(time, self._time, self._numbers)
        before = np.minimum(position.astype(np.int32), len(self._time) - 2)
        places = np.empty((points.size, 2))
        places[:, 0] = points.real.clip(self._low[0], self._high[0]).ravel()
        places[:, 1] = points.imag.clip(self._low[1], self._high[1]).ravel()
        velocity = np.zeros((points.size, 3))
        add_samples(
            velocity,
            places,
            np.arange(len(points), dtype=np.int32).repeat(points.shape[1]),
            self._frames,
            np.column_stack([before, before + 1]),
            position - before,
            self._low[None],
            self._spacing,
            0.0,
        )
        return (velocity[:, 0] + 1j * velocity[:, 1]).reshape(points.shape)

    def _fill_body(self, path: Path, nodes: Vectors) -> None:
        """PIV masks the body, where no swimmer goes. Anywhere else the flow must be known."""
        masked = np.isnan(self._frames[..., 0])
        if count := int(masked[:, np.abs(nodes) > KEEP_OUT].sum()):
            raise InputError(
                f"{path} does not cover the missions: {count:,} vectors in open water are masked; "
                f"fill them with: neuromast flow import {path} --fill --out NEW.nc"
            )
        self._frames[masked] = 0


def _span(axis: Floats, low: float, high: float) -> slice:
    """The nodes from the last at or before `low` to the first at or after `high`."""
    first = max(int(np.searchsorted(axis, low, side="right")) - 1, 0)
    return slice(first, int(np.searchsorted(axis, high)) + 1)
