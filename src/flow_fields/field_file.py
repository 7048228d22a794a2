"""The stored form of a field: NetCDF with `u`, `v` and `w` over `time`, `y` and `x`."""

import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

import h5py
import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.files import check_version, existing_folder, written_whole

FIELD_VERSION = 1
VERSION_KEY = "neuromast_field_version"
COMPONENTS = ("u", "v", "w")
UNEVENNESS = 0.05  # of the spacing; text exports round their coordinates
MAX_VECTORS = 10_000_000  # in a frame
MAX_FRAMES = 1_000_000

Units = Literal["SI", "D"]
"""Metres and seconds, or a body's diameter D and the stream's speed U."""
Kind = Literal["jet", "wake", "imported"]
"""A `jet` is a single one with its axis at x = y = 0, and a `wake` has its body there."""
Attribute = str | int | float

UNIT_NAMES = {
    "SI": {"length": "m", "time": "s", "speed": "m/s"},
    "D": {"length": "D", "time": "D/U", "speed": "U"},
}


class FieldWriter:
    """Takes frames in order of time, and holds none of them. `writing_field` makes one."""

    def __init__(self, file: Any) -> None:
        self._file, self._variables = file, [file[name] for name in COMPONENTS]
        self._shape = self._variables[0].shape[1:]
        self._times: list[float] = []
        self._masked, self._peak_speed, self._peak_w, self._has_w = 0, 0.0, 0.0, False
        self.attributes: dict[str, Attribute] = {}
        """Stored with the field. More may be added until it is closed."""

    def append(self, time: float, u: Floats, v: Floats, w: Floats | None = None) -> None:
        """One frame, each component [y, x]. Without `w`, it is stored as unknown, not as zero.

        A vector with a component that is not finite is masked as a whole.
        """
        index = len(self._times)
        check_size(u.size, index + 1)
        if not (last := self._times[-1] if index else -np.inf) < time < np.inf:
            raise InputError(f"times must increase, but {time:g} follows {last:g}")
        if index and self._has_w != (w is not None):
            raise InputError("some frames have a third velocity component and others do not")
        velocity = np.array([u, v] if w is None else [u, v, w], np.float32)
        if velocity.shape[1:] != self._shape:
            raise ValueError(f"a component must be [y, x], {self._shape}, not {velocity.shape[1:]}")
        masked = ~np.isfinite(velocity).all(axis=0)
        velocity[:, masked] = np.nan

        # A frame is one chunk, so it can skip h5py's indexing, which takes far longer than writing.
        for variable in self._variables:
            variable.id.set_extent((index + 1, *self._shape))
        for variable, component in zip(self._variables, velocity, strict=False):
            variable.id.write_direct_chunk((index, 0, 0), component.tobytes())
        self._times.append(time)
        self._has_w = w is not None
        self._masked += int(masked.sum())
        self._peak_speed = _highest(np.linalg.norm(velocity, axis=0), self._peak_speed)
        self._peak_w = _highest(np.abs(velocity[2:]), self._peak_w)

    def finish(self) -> dict[str, Attribute]:
        """Write the times, and give what a reader would otherwise have to scan every frame for."""
        if not self._times:
            raise InputError("a field needs at least one frame")
        self._file["time"].resize(len(self._times), axis=0)
        self._file["time"][:] = self._times
        return {
            "components": "uvw" if self._has_w else "uv",
            "masked_vectors": self._masked,
            "peak_speed": self._peak_speed,
            "peak_w": self._peak_w,
        }


@contextmanager
def writing_field(
    path: Path,
    x: Floats,
    y: Floats,
    *,
    kind: Kind,
    units: Units = "SI",
    attributes: Mapping[str, Attribute] | None = None,
) -> Iterator[FieldWriter]:
    """Write a field over evenly spaced, rising `x` and `y`. It appears if the block succeeds."""
    import h5netcdf  # readers do without it

    check_size(len(y) * len(x))
    axes = {"y": _even_axis("y", y), "x": _even_axis("x", x)}
    names = UNIT_NAMES[units]
    with written_whole(path) as draft:
        with h5netcdf.File(draft, "w") as file:
            file.dimensions = {"time": None, "y": len(y), "x": len(x)}
            time = file.create_variable("time", ("time",), "f8", chunks=(512,))
            time.attrs["units"] = names["time"]
            for name, axis in axes.items():
                file.create_variable(name, (name,), data=axis).attrs["units"] = names["length"]
            for name in COMPONENTS:
                file.create_variable(
                    name, ("time", "y", "x"), "f4", chunks=(1, len(y), len(x)), fillvalue=np.nan
                ).attrs["units"] = names["speed"]
        with h5py.File(draft, "r+") as file:  # h5netcdf takes milliseconds to add a frame
            writer = FieldWriter(file)
            writer.attributes.update(attributes or {})
            yield writer
            own = {VERSION_KEY: FIELD_VERSION, "kind": kind, "units": units} | writer.finish()
        with h5netcdf.File(draft, "a") as file:
            for key, value in (writer.attributes | own).items():
                file.attrs[key] = int(value) if isinstance(value, bool) else value


class FieldFile:
    """A stored field, of which only the axes and attributes are read until a frame is asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise InputError(f"there is no field file {path}")
        try:
            self._file = h5py.File(path, rdcc_nbytes=0)
            self.attributes: dict[str, Any] = {
                key: _plain(value) for key, value in self._file.attrs.items() if key[0] != "_"
            }
            check_version(path, self.attributes[VERSION_KEY], FIELD_VERSION)
            self.kind: Kind = self.attributes["kind"]
            self.units: Units = self.attributes["units"]
            self.components: str = self.attributes["components"]
            self._variables = [self._file[name] for name in self.components]
            self.time, self.y, self.x = self._axes()
        except (OSError, KeyError):
            raise self._foreign() from None

    def frame(self, index: int) -> Floats:
        """[y, x, 3], NaN where masked or unknown."""
        velocity = np.full((len(self.y), len(self.x), 3), np.nan, np.float32)
        for component, variable in enumerate(self._variables):
            velocity[..., component] = variable[index]
        return velocity

    @property
    def checksum(self) -> str:
        """Of the axes and the first and last frames: enough to tell fields apart, at any size."""
        parts = (self.time, self.y, self.x, self.frame(0), self.frame(-1))
        return f"crc32-{zlib.crc32(b''.join(part.tobytes() for part in parts)):08x}"

    @property
    def bounds(self) -> Floats:
        """[[x, y] of the first node, [x, y] of the last]."""
        return np.array([[self.x[0], self.y[0]], [self.x[-1], self.y[-1]]])

    @property
    def spacing(self) -> Floats:
        return np.array([self.x[1] - self.x[0], self.y[1] - self.y[0]])

    @property
    def duration(self) -> float:
        return float(self.time[-1] - self.time[0])

    @property
    def extent(self) -> str:
        """For messages."""
        x, y, unit = self.x, self.y, UNIT_NAMES[self.units]["length"]
        return f"x {x[0]:.4g} to {x[-1]:.4g} {unit}, y {y[0]:.4g} to {y[-1]:.4g} {unit}"

    def _axes(self) -> tuple[Floats, Floats, Floats]:
        """Programs such as xarray keep the attributes of a field that they have rearranged."""
        time, y, x = (self._file[name] for name in ("time", "y", "x"))
        layouts = {(variable.shape, variable.dtype.kind) for variable in self._variables}
        if layouts != {((time.size, y.size, x.size), "f")}:
            raise self._foreign()
        if not (0 < time.size <= MAX_FRAMES and y.size * x.size <= MAX_VECTORS):
            raise self._foreign()
        time, y, x = (np.asarray(axis, float) for axis in (time, y, x))
        if not (_is_even(x) and _is_even(y) and (np.diff(time) > 0).all()):
            raise self._foreign()
        return time, y, x

    def _foreign(self) -> InputError:
        return InputError(
            f"{self.path} is not a stored field, or is damaged; "
            f"make one with: neuromast flow import {self.path} --out FIELD.nc"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()


def check_size(vectors: int, frames: int = 1) -> None:
    if vectors > MAX_VECTORS:
        raise InputError(f"a frame may have up to {MAX_VECTORS:,} vectors; export it more coarsely")
    if frames > MAX_FRAMES:
        raise InputError(f"a field may have up to {MAX_FRAMES:,} frames; export a part of it")


def free_space(folder: Path) -> int:
    """Bytes, on the disk where `folder` is or would be made."""
    return shutil.disk_usage(existing_folder(folder)).free


def _even_axis(name: str, axis: Floats) -> Floats:
    if len(axis) < 2:
        raise InputError(f"a field needs at least two points along {name}")
    if not _is_even(axis):
        raise InputError(f"{name} is not evenly spaced; export the field on a regular grid")
    return np.linspace(float(axis[0]), float(axis[-1]), len(axis))


def _is_even(axis: Floats) -> bool:
    """And rising."""
    if len(axis) < 2:
        return False
    even, spacing = np.linspace(float(axis[0]), float(axis[-1]), len(axis), retstep=True)
    return bool(spacing > 0 and np.abs(axis - even).max() <= UNEVENNESS * spacing)


def _highest(values: Floats, so_far: float) -> float:
    return float(np.fmax.reduce(values, axis=None, initial=so_far))


def _plain(attribute: Any) -> Any:
    """A Python value for an HDF5 attribute, which holds a number as an array of one."""
    values = np.asarray(attribute)
    value = values.item() if values.size == 1 else values.tolist()
    return value.decode(errors="replace") if isinstance(value, bytes) else value
