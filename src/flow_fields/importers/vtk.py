"""Binary legacy VTK on a regular grid, as FluidX3D writes its velocity.

VTK's own reader loads the whole volume, which a GPU makes larger than a laptop's memory. The data
are one big-endian array after a text header, so they are mapped instead.
"""

import re
from pathlib import Path

import numpy as np
import xarray as xr

from neuromast_core.errors import InputError

HEADER_BYTES = 2048
MAX_SIDE = 100_000
TYPES = {"float": ">f4", "double": ">f8"}
_HEADER = re.compile(
    r"# vtk DataFile[^\n]*\n(?P<title>[^\n]*)\nBINARY\s+DATASET STRUCTURED_POINTS\s(?P<grid>.*?)"
    r"POINT_DATA \d+\s+"
    r"(?:SCALARS \S+ (?P<scalars>\w+) ?(?P<count>\d*)\s+LOOKUP_TABLE \S+|VECTORS \S+ (?P<type>\w+))"
    r" *\r?\n",
    re.DOTALL,
)


def open_vtk(path: Path) -> xr.Dataset:
    with path.open("rb") as file:
        header = _HEADER.match(file.read(HEADER_BYTES).decode("latin-1"))
    if not header:
        raise InputError("it is not binary legacy VTK of STRUCTURED_POINTS, as FluidX3D writes")
    number = TYPES.get(header["scalars"] or header["type"])
    # FluidX3D's title is its name for the file, and its force field has three components too.
    title = header["title"]
    if not number or header["count"] not in (None, "3") or title.startswith("FluidX3D F-"):
        raise InputError("it does not hold velocity; FluidX3D writes that as u-*.vtk")
    size, origin, spacing = (
        _triple(header["grid"], key) for key in ("DIMENSIONS", "ORIGIN", "SPACING")
    )
    if not all(1 <= count <= MAX_SIDE for count in size):
        raise InputError(f"its DIMENSIONS must each be from 1 to {MAX_SIDE:,}; export it again")
    shape = (int(size[2]), int(size[1]), int(size[0]), 3)
    try:
        volume = np.memmap(path, number, "r", header.end(), shape)
    except (ValueError, OverflowError):
        raise InputError("it is shorter than its DIMENSIONS say; export it again") from None
    except OSError as error:
        raise InputError(
            f"it cannot be mapped ({error.strerror}); raise ulimit -v above its size"
        ) from None

    length, speed = "", ""
    if title.startswith("FluidX3D"):  # SI, unless its setup left the units alone
        length, speed = ("cells", "cells/step") if spacing[0] == 1 else ("m", "m/s")
    return xr.Dataset(
        {name: (tuple("zyx"), volume[..., i], {"units": speed}) for i, name in enumerate("uvw")},
        {
            axis: (axis, origin[i] + spacing[i] * np.arange(size[i]), {"units": length})
            for i, axis in enumerate("xyz")
        },
    )


def _triple(grid: str, key: str) -> list[float]:
    number = r"\s+([+-]?\d+\.?\d*(?:[eE][+-]?\d+)?)"
    if not (match := re.search(key + 3 * number, grid)):
        raise InputError(f"its header has no {key} with three numbers; export it again")
    return [float(value) for value in match.groups()]
