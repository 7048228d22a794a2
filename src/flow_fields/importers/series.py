"""Joins the frames of any files into one stored field."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from flow_fields.field_file import UNEVENNESS, check_size, free_space, writing_field
from flow_fields.importers.frames import Frame
from flow_fields.importers.scaling import Scaling
from neuromast_core.arrays import Floats
from neuromast_core.columns import Usage
from neuromast_core.errors import InputError
from neuromast_core.extras import require
from neuromast_core.files import check_new, natural_order
from neuromast_core.terminal import Advance, unseen
from neuromast_core.unit_names import PIXELS

FASTEST = 1500.0  # m/s, the speed of sound in water
NETCDF = (".nc", ".nc4", ".cdf", ".netcdf")
VTK = (".vtk", ".vtm", ".vtkhdf", *(f".{p}vt{kind}" for p in ("", "p") for kind in "irsup"))
UNREAD = (".vc7", ".im7", ".set", ".plt", ".xls", ".npz")


@dataclass(frozen=True)
class ImportOptions:
    scaling: Scaling = field(default_factory=Scaling)
    plane: str | None = None
    """Of a volume, as `z=0.3`."""
    columns: Sequence[str] = ()
    flip_y: bool = False
    fill: bool = False
    """Give each masked vector the value of the nearest sound one."""
    choices: Sequence[str] = ()
    """Of a table's columns, each as `NAME=HEADER`."""
    array: str | None = None
    """The velocity's name in a VTK file."""
    axes: str | None = None
    """The file's axes that are the field's x and y, as `x,-z`."""

    def signed_axes(self) -> dict[str, int]:
        """The sign of each of `axes`, in order; none if the user has not said."""
        if self.axes and self.flip_y:
            raise InputError("--flip-y is --axes x,-y; give only one of them")
        if self.axes is None:
            return {}
        words = re.findall(r"([+-]?)([xyz])", text := self.axes.lower().replace(" ", ""))
        signs = {axis: -1 if sign == "-" else 1 for sign, axis in words}
        if len(signs) != 2 or not re.fullmatch(r"[+-]?[xyz],[+-]?[xyz]", text):
            raise InputError(f"--axes {self.axes}: give two of the file's axes, as in x,-y")
        return signs


def import_field(
    paths: Sequence[Path],
    out: Path,
    options: ImportOptions,
    advance: Advance = unseen,
    account: Callable[[Usage], None] = lambda _: None,
) -> list[str]:
    """Store the files' frames at `out`. Returns notes on whatever was assumed.

    `account` is told what was used of each table.
    """
    check_new(out)
    paths = sorted(paths, key=natural_order)
    for path in paths:
        if not (path.is_file() or Path(str(path).rpartition(":")[0]).is_file()):  # book:sheet
            fix = f"name the files in it, as in {path}/*.txt" if path.is_dir() else "check the name"
            raise InputError(f"{path} is not a file; {fix}")
    notes, filled, sound = dict.fromkeys(_gaps(paths)), 0, False
    with ExitStack() as stack:
        first, index = None, 0
        for done, path in enumerate(paths):
            with _blaming(path):
                for part, raw in enumerate(_read(path, options), 1):
                    frame, assumed = _in_si(_turned(raw, options), index, options)
                    notes |= dict.fromkeys(filter(None, (*frame.notes, assumed)))
                    if raw.usage:
                        account(raw.usage)
                    if first is None:
                        _check_room(out, frame, len(paths) * raw.among)
                        first, about = frame, {"program": raw.program, "source": path.name}
                        writer = stack.enter_context(
                            writing_field(out, frame.x, frame.y, kind=raw.kind, attributes=about)
                        )
                    elif not (_alike(frame.x, first.x) and _alike(frame.y, first.y)):
                        raise InputError(f"its grid is not that of {paths[0]}; import it by itself")
                    filled += _fill(frame.velocity) if options.fill else 0
                    sound |= bool(np.isfinite(frame.velocity).all(axis=0).any())
                    writer.append((frame.time or 0) - (first.time or 0), *frame.velocity)
                    index += 1
                    advance((done + part / raw.among) / len(paths))
        if not sound:
            raise InputError(f"{paths[0]} has no vector that is not masked; check its flags")
        writer.attributes["filled_vectors"] = filled
    return list(notes)


def _read(path: Path, options: ImportOptions) -> Iterator[Frame]:
    """Each reader's libraries take a second to import, so only the one needed is."""
    suffix = path.suffix.lower()
    if suffix in UNREAD:
        raise InputError(f"{suffix} files are not read; export it as text, NetCDF or VTK")
    if suffix == ".pvd":
        raise InputError("it only lists other files; give those, with --dt")
    is_table = suffix not in (*NETCDF, *VTK, ".mat")
    if options.plane and suffix not in (*NETCDF, *VTK):
        raise InputError("it is a plane already; leave out --plane")
    if options.array and suffix not in VTK:
        raise InputError("it is no VTK file; leave out --array")
    if (options.columns or options.choices) and not is_table:
        fix = "name its velocity with --array" if suffix in VTK else "leave out --column"
        raise InputError(f"it is no table, and has no columns; {fix}")
    if is_table:
        from flow_fields.importers.piv_text import read_piv_table
        from neuromast_core.tables import read_table

        axes = "".join(options.signed_axes()) or "xy"
        return iter([read_piv_table(read_table(path), options.columns, options.choices, axes)])
    if suffix in VTK:
        require("vtk")
        from flow_fields.importers.vtk import read_vtk

        return read_vtk(path, options.plane, options.array)
    if suffix in NETCDF:
        from flow_fields.importers.gridded import read_netcdf

        return read_netcdf(path, options.plane)
    from flow_fields.importers.pivlab import read_pivlab

    return read_pivlab(path)


def _turned(frame: Frame, options: ImportOptions) -> Frame:
    """With the axes that the user stated, or else with y running up the image."""
    notes = list(frame.notes)
    if not (signs := options.signed_axes()):
        signs = dict(
            zip(frame.axes, (1, -1 if options.flip_y or frame.mirrored else 1), strict=True)
        )
        if frame.mirrored and not options.flip_y:
            notes.append(
                "y and v were reversed, since PIVlab's y runs down the image unless it is set "
                "otherwise; to keep them, give --axes x,y"
            )
        elif frame.program == "table" and frame.length_unit in PIXELS and not options.flip_y:
            notes.append("y was taken to run up the image; if it runs down, give --axes x,-y")
    if set(signs) != set(frame.axes):
        raise InputError(
            f"--axes {options.axes}: its plane lies over {' and '.join(frame.axes)}; "
            f"give those, as in --axes {','.join(frame.axes)}"
        )
    x, y, velocity = frame.x, frame.y, frame.velocity
    if "".join(signs) != frame.axes:
        x, y, velocity = y, x, velocity[[1, 0, 2][: len(velocity)]].swapaxes(1, 2)
    along_x, along_y = signs.values()
    if -1 in signs.values():
        velocity = velocity * np.array([along_x, along_y, 1])[: len(velocity), None, None]
    x, y = x * along_x + 0, y * along_y + 0  # which makes −0 plain zero
    return replace(frame, x=x, y=y, velocity=velocity, notes=notes)


def _in_si(frame: Frame, index: int, options: ImportOptions) -> tuple[Frame, str]:
    """The frame with rising axes in metres, and what had to be assumed."""
    length, (speed, assumed) = options.scaling.length(frame), options.scaling.speed(frame)
    x, y = frame.x * length, frame.y * length
    velocity = frame.velocity.take(y.argsort(), axis=1).take(x.argsort(), axis=2)
    velocity *= speed
    if (fastest := np.abs(velocity).max(where=np.isfinite(velocity), initial=0)) > FASTEST:
        raise InputError(
            f"it has a velocity of {fastest:.4g} m/s, faster than sound in water; check the scale, "
            "or if that number marks a missing vector, replace it with NaN"
        )
    time = options.scaling.time(frame, index)
    return replace(frame, x=np.sort(x), y=np.sort(y), velocity=velocity, time=time), assumed


def _check_room(out: Path, frame: Frame, frames: int) -> None:
    check_size(frame.velocity[0].size, frames)
    needed, free = 4 * frame.velocity.size * frames, free_space(out.parent)
    if needed > free:
        raise InputError(
            f"{frames:,} such frames need {needed / 1e9:,.1f} GB in {out.parent}, which has "
            f"{free / 1e9:,.1f} GB free; make room, or import fewer"
        )


def _fill(velocity: Floats) -> int:
    from scipy.ndimage import distance_transform_edt

    masked = ~np.isfinite(velocity).all(axis=0)
    if masked.all():
        raise InputError("a frame is wholly masked, so it cannot be filled; leave it out")
    nearest = distance_transform_edt(masked, return_distances=False, return_indices=True)
    j, i = np.asarray(nearest, np.intp)
    velocity[:] = velocity[:, j, i]
    return int(masked.sum())


def _alike(axis: Floats, other: Floats) -> bool:
    tolerance = UNEVENNESS * (other[1] - other[0])
    return axis.shape == other.shape and bool(np.abs(axis - other).max() <= tolerance)


def _gaps(paths: Sequence[Path]) -> Iterator[str]:
    """A note if the files are numbered, and the numbers skip."""
    numbers = [[number for number, _ in natural_order(path)] for path in paths]
    if len(paths) > 2 and len(set(map(len, numbers))) == 1:
        steps = np.diff(np.array(numbers, float), axis=0)
        uneven = (steps != steps[0]).any(axis=1)
        if uneven.any():
            name = paths[uneven.argmax() + 1].name
            yield f"the files are unevenly numbered near {name}; check that none is missing"


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        named = str(error).startswith(str(path))
        raise InputError(str(error) if named else f"{path}: {error}") from None
