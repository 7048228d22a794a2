"""What every reader gives: frames on a grid, still in the file's own units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flow_fields.field_file import Kind, check_size
from neuromast_core.arrays import Floats
from neuromast_core.columns import Usage
from neuromast_core.errors import InputError

SPARSEST = 0.1  # of a grid's nodes with a vector; below it, the points are taken as scattered
# By axis, what the velocity along it is called. The last two are ParaView's `U:0` and `Velocity:0`.
COMPONENTS = {
    axis: (
        *(name, f"v{axis}", f"u{axis}"),
        *(form.format(each) for each in (name, axis) for form in ("velocity {}", "{} velocity")),
        *(f"u {index}", f"velocity {index}"),
    )
    for index, (name, axis) in enumerate(zip("uvw", "xyz", strict=True))
}


@dataclass(frozen=True)
class Frame:
    program: str
    x: Floats
    y: Floats
    velocity: Floats
    """[2 or 3, y, x], NaN where the program flagged a vector."""
    length_unit: str
    """In lower case, and empty if the file does not say."""
    speed_unit: str
    time: float | None = None
    time_unit: str = "s"
    pair_dt: float | None = None
    """s between the two images that a displacement was measured over."""
    kind: Kind = "imported"
    among: int = 1
    """The number of frames in its file."""
    notes: Sequence[str] = ()
    """Choices that the reader made, for the user to see."""
    axes: str = "xy"
    """The file's names for what are here x and y."""
    mirrored: bool = False
    """Its program's y runs down the image while its x runs right, or the reverse of both."""
    usage: Usage | None = None
    """Of the table that it was read from."""


def on_grid(x: Floats, y: Floats, components: Floats) -> tuple[Floats, Floats, Floats]:
    """Axes and [c, y, x] from vectors [c, n] in any order. A node that has none is masked."""
    (x_axis, i), (y_axis, j) = (np.unique(place, return_inverse=True) for place in (x, y))
    if len(x) < SPARSEST * len(x_axis) * len(y_axis):
        raise InputError("the vectors are scattered; export them on a regular grid")
    check_size(len(x_axis) * len(y_axis))
    node = j * len(x_axis) + i
    repeats = np.bincount(node)[node] > 1
    if repeats.any():
        first = repeats.argmax()
        raise InputError(
            f"x = {x[first]:g}, y = {y[first]:g} has more than one vector; "
            "export one plane at one time in each file"
        )
    velocity = np.full((len(components), len(y_axis), len(x_axis)), np.nan)
    velocity[:, j, i] = components
    return x_axis, y_axis, velocity


def shared_unit(units: dict[str, str]) -> str:
    """The unit of quantities, by name, that must have the same one. `m s-1` is m/s."""
    per_second = r"[ .·*]s(\^|\*\*)?[-−]1$| per second$"
    units = {name: re.sub(per_second, "/s", unit) for name, unit in units.items()}
    stated = set(units.values()) - {""}
    if len(stated) > 1:
        listed = ", ".join(f"{name} in {unit}" for name, unit in units.items() if unit)
        raise InputError(f"the units differ ({listed}); export them alike")
    return stated.pop() if stated else ""
