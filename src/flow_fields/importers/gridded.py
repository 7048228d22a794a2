"""Planes and volumes with named axes: NetCDF, and whatever can be shown as it."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr

from flow_fields.field_file import FIELD_VERSION, VERSION_KEY, Kind, check_size
from flow_fields.importers.frames import Frame, shared_unit
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.files import check_version

# By the upward axis: the axes that become x, y and z. Each is a rotation, never a mirror image.
AXES = {"z": ("x", "y", "z"), "x": ("y", "z", "x"), "y": ("z", "x", "y")}
ALONG = {"x": "u", "y": "v", "z": "w"}
UNWRITTEN = 9.9e36  # NetCDF fills with 9.97e36 where a variable names no fill value of its own
ROUNDING = 1e-5  # of a height that is typed as it was shown
VECTORS_AT_ONCE = 1_000_000  # each read takes xarray milliseconds, so frames are read together


def read_netcdf(path: Path, plane: str | None) -> Iterator[Frame]:
    try:
        dataset = xr.open_dataset(
            path,
            decode_times=False,
            decode_timedelta=False,
            cache=False,
            create_default_indexes=False,  # which would read each axis before its size is checked
        )
    except (OSError, ValueError, IndexError, TypeError):
        raise InputError("it is not a whole NetCDF file; export it again") from None
    with dataset:
        if VERSION_KEY in dataset.attrs:
            check_version(path, int(dataset.attrs[VERSION_KEY]), FIELD_VERSION)
        yield from read_dataset(dataset, "NetCDF", plane)


def read_dataset(dataset: xr.Dataset, program: str, plane: str | None) -> Iterator[Frame]:
    """One plane at each time. Nothing else of the dataset is read."""
    dataset = _with_usual_names(dataset)
    for axis in ALONG:
        check_size(dataset.sizes.get(axis, 1))
    up, layer, notes = _plane(dataset, plane)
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
    vectors, count = planes.sizes[x] * planes.sizes[y], planes.sizes.get("time", 1)
    check_size(vectors, count)
    if not vectors * count:
        raise InputError("it has no vectors; export it again")

    timed = "time" in planes.coords and _unit(planes["time"]) not in ("frame", "frames", "")
    times = _values(planes["time"]).ravel().tolist() if timed else [None] * count
    kind: Kind = "jet" if dataset.attrs.get("kind") == "jet" else "imported"
    frame = partial(
        Frame,
        program,
        _values(planes[x]),
        _values(planes[y]),
        length_unit=shared_unit({name: _unit(planes[name]) for name in (x, y)}),
        speed_unit=shared_unit({name: _unit(planes[name]) for name in names}),
        time_unit=_unit(planes["time"]) if timed else "s",
        kind=kind,
        among=count,
        notes=notes,
        axes=x + y,
    )
    at_once = max(VECTORS_AT_ONCE // vectors, 1)
    for start in range(0, count, at_once):
        part = slice(start, start + at_once)
        block = np.empty((len(times[part]), len(names), planes.sizes[y], planes.sizes[x]))
        for component, name in enumerate(names):
            variable = planes[name].isel(time=part, missing_dims="ignore")
            block[:, component] = _values(variable.compute().transpose(..., y, x))
        block[block > UNWRITTEN] = np.nan
        for time, velocity in zip(times[part], block, strict=True):
            yield frame(velocity, time=time)


def _with_usual_names(dataset: xr.Dataset) -> xr.Dataset:
    present = {str(name) for name in (*dataset.variables, *dataset.dims)}
    usual = {name: "time" if name == "t" else name.lower() for name in present}
    wanted = {"time", *ALONG, *ALONG.values()} - present
    return dataset.rename({old: new for old, new in usual.items() if new in wanted})


def _plane(dataset: xr.Dataset, plane: str | None) -> tuple[str, dict[str, int], list[str]]:
    """The upward axis, the layer to take along it, and a note of where that is."""
    if plane is None:
        if dataset.sizes.get("z", 1) == 1:
            return "z", {}, []
        axes = [axis for axis in "xyz" if axis in dataset.dims]
        up = next((axis for axis in axes if dataset.sizes[axis] == 1), "z")
        raise InputError(
            f"it is a volume ({', '.join(_span(dataset[axis]) for axis in axes)}); choose the "
            f"horizontal plane, as in --plane {up}={float(dataset[up].mean()):.6g}"
        )
    match = re.fullmatch(r"([xyz])=([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)", plane.lower())
    if not match:
        raise InputError(f"--plane {plane}: give the upward axis and a height, as in z=0.3")
    up, height = match[1], float(match[2])
    if up not in dataset.dims:
        raise InputError(f"it has no axis {up}; leave out --plane")
    heights = _values(dataset[up])
    reach = np.abs(np.diff(heights)).max(initial=0) / 2 + ROUNDING * np.abs(heights).max()
    if not heights.min() - reach <= height <= heights.max() + reach:
        raise InputError(f"--plane {plane} is outside the volume ({_span(dataset[up])})")
    index = int(np.abs(heights - height).argmin())
    return up, {up: index}, [f"the plane is the nearest layer, {up} = {heights[index]:.6g}"]


def _span(axis: xr.DataArray) -> str:
    return f"{axis.name} {float(axis.min()):.4g} to {float(axis.max()):.4g}"


def _values(variable: xr.DataArray) -> Floats:
    if variable.dtype.kind not in "fiu":
        raise InputError(f"{variable.name} does not hold real numbers; export it as numbers")
    return np.asarray(variable, float)


def _unit(variable: xr.DataArray) -> str:
    """`seconds since` a date are seconds."""
    return str(variable.attrs.get("units", "")).lower().split(" since ")[0].strip()
