"""Planes and volumes with named axes: NetCDF, and whatever can be shown as it."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import xarray as xr

from flow_fields.field_file import FIELD_VERSION, VERSION_KEY, Kind
from flow_fields.importers.frames import MAX_VECTORS, Frame, shared_unit
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.files import check_version

# By the upward axis: the axes that become x, y and z. Each is a rotation, never a mirror image.
AXES = {"z": ("x", "y", "z"), "x": ("y", "z", "x"), "y": ("z", "x", "y")}
ALONG = {"x": "u", "y": "v", "z": "w"}


def read_netcdf(path: Path, plane: str | None) -> Iterator[Frame]:
    try:
        dataset = xr.open_dataset(path, decode_times=False, decode_timedelta=False, cache=False)
    except (OSError, ValueError, IndexError, TypeError):
        raise InputError("it is not a whole NetCDF file; export it again") from None
    with dataset:
        if VERSION_KEY in dataset.attrs:
            check_version(path, int(dataset.attrs[VERSION_KEY]), FIELD_VERSION)
        yield from read_dataset(dataset, "NetCDF", plane)


def read_dataset(dataset: xr.Dataset, program: str, plane: str | None) -> Iterator[Frame]:
    """One plane at each time. Nothing else of the dataset is read."""
    dataset = _with_usual_names(dataset)
    up, layer, note = _plane(dataset, plane)
    x, y, z = AXES[up]
    names = [ALONG[x], ALONG[y]]
    if absent := [name for name in (x, y, *names) if name not in dataset.variables]:
        raise InputError(
            f"it has no variable {absent[0]} (it has {', '.join(map(str, dataset.variables))}); "
            "a field is u, v and perhaps w over x, y and perhaps z and time"
        )
    if ALONG[z] in dataset and dataset.attrs.get("components") != "uv":
        names.append(ALONG[z])
    planes = dataset[names].isel(layer)
    planes = planes.squeeze([d for d, size in planes.sizes.items() if size == 1 and d != "time"])
    for name in names:
        if set(planes[name].dims) - {"time"} != {x, y}:
            raise InputError(f"{name} is over {planes[name].dims}; keep only time, {y} and {x}")
    if planes.sizes[x] * planes.sizes[y] > MAX_VECTORS:
        raise InputError(f"a frame has over {MAX_VECTORS:,} vectors; export it more coarsely")

    timed = "time" in planes.coords and _unit(planes["time"]) not in ("frame", "frames", "")
    kind: Kind = "jet" if dataset.attrs.get("kind") == "jet" else "imported"
    for index in range(planes.sizes.get("time", 1)):
        frame = planes.isel(time=index, missing_dims="ignore")
        yield Frame(
            program,
            _values(frame[x]),
            _values(frame[y]),
            np.array([_values(frame[name].transpose(y, x)) for name in names]),
            length_unit=shared_unit({name: _unit(frame[name]) for name in (x, y)}),
            speed_unit=shared_unit({name: _unit(frame[name]) for name in names}),
            time=float(frame["time"]) if timed else None,
            time_unit=_unit(frame["time"]) if timed else "s",
            kind=kind,
            note=note,
        )


def _with_usual_names(dataset: xr.Dataset) -> xr.Dataset:
    present = {str(name) for name in (*dataset.variables, *dataset.dims)}
    usual = {name: "time" if name == "t" else name.lower() for name in present}
    wanted = {"time", *ALONG, *ALONG.values()} - present
    return dataset.rename({old: new for old, new in usual.items() if new in wanted})


def _plane(dataset: xr.Dataset, plane: str | None) -> tuple[str, dict[str, int], str]:
    """The upward axis, the layer to take along it, and a note of where that is."""
    if plane is None:
        if dataset.sizes.get("z", 1) == 1:
            return "z", {}, ""
        spans = ", ".join(_span(dataset[axis]) for axis in "xyz" if axis in dataset.dims)
        raise InputError(
            f"it is a volume ({spans}); choose the horizontal plane, "
            f"as in --plane z={float(dataset['z'].mean()):.4g}"
        )
    match = re.fullmatch(r"([xyz])=([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)", plane.lower())
    if not match:
        raise InputError(f"--plane {plane}: give the upward axis and a height, as in z=0.3")
    up, height = match[1], float(match[2])
    if up not in dataset.dims:
        raise InputError(f"it has no axis {up}; leave out --plane")
    heights = _values(dataset[up])
    reach = np.abs(np.diff(heights)).max(initial=0) / 2
    if not heights.min() - reach <= height <= heights.max() + reach:
        raise InputError(f"--plane {plane} is outside the volume ({_span(dataset[up])})")
    index = int(np.abs(heights - height).argmin())
    return up, {up: index}, f"the plane is the nearest layer, {up} = {heights[index]:.6g}"


def _span(axis: xr.DataArray) -> str:
    return f"{axis.name} {float(axis.min()):.4g} to {float(axis.max()):.4g}"


def _values(variable: xr.DataArray) -> Floats:
    return np.asarray(variable, float)


def _unit(variable: xr.DataArray) -> str:
    """`m s-1` is m/s, and `seconds since` a date are seconds."""
    unit = str(variable.attrs.get("units", "")).lower().split(" since ")[0].strip()
    return re.sub(r"[ .]s(\^|\*\*)?-1$| per second$", "/s", unit)
