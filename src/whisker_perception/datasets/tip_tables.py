"""Tables of the tips' coordinates, with a row a frame."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.files import written_whole
from neuromast_core.points import LEAST_CONFIDENCE, Point, confident, points_in, seen
from neuromast_core.tables import FRAME_NAMES, TIME_NAMES, Table, Usage, read_table
from neuromast_core.unit_names import METRES, PIXELS
from whisker_perception.method.layout import WHISKERS
from whisker_perception.settings import TrackerSettings, Upstream

Told = Callable[[Usage], None]
"""Takes what was made of a table."""


@dataclass(frozen=True)
class Camerawork:
    """What a table may leave unsaid."""

    rate: float | None = None
    """Hz, for a table without times."""
    scale: float | None = None
    """m a pixel, for a table in pixels."""
    upstream: Upstream = "up"
    choices: Sequence[str] = ()
    """What `--column` was given."""


def untold(usage: Usage) -> None:
    """Nobody is there to read it."""


def write_tips(path: Path, time: Floats, tips: Floats, rest: Floats | None = None) -> None:
    """`tips` is [frames, whiskers, 2] in m. With their `rest` positions, deflections follow."""
    numbers = range(1, WHISKERS + 1)
    names = ["time [s]", *(f"{axis}{n} [mm]" for n in numbers for axis in "xy")]
    lengths = tips.reshape(len(time), -1)
    if rest is not None:
        names += [f"deflection{n} [mm]" for n in numbers]
        lengths = np.hstack([lengths, rest[:, 1] - tips[..., 1]])
    formats = ["%.6f"] + ["%.4f"] * lengths.shape[1]
    with written_whole(path) as draft:
        rows = np.column_stack([time, 1000 * lengths])
        np.savetxt(draft, rows, formats, ",", header=",".join(names), comments="")


def read_along(path: Path, camera: Camerawork, told: Told = untold) -> tuple[Floats, Floats]:
    """The times in s, and the tips' y in m, [frames, whiskers]."""
    table = read_table(path, camera.choices)
    time, along = _times(table, camera.rate), _coordinates(table, 1, camera)
    told(table.usage(int(np.isnan(along).any(axis=1).sum())))
    return time, along


def read_rest(path: Path, choices: Sequence[str] = (), told: Told = untold) -> Floats:
    """The tips' mean (x, y) in m, [whiskers, 2], from a table in lengths."""
    table = read_table(path, choices)
    x, y = (_coordinates(table, axis, Camerawork(), scalable=False) for axis in (0, 1))
    told(table.usage(int(np.isnan(x + y).any(axis=1).sum())))
    return np.column_stack([mean_place(x, path), mean_place(y, path)])


def mean_place(coordinates: Floats, source: object) -> Floats:
    if (unseen := np.flatnonzero(np.isnan(coordinates).all(axis=0))).size:
        raise InputError(
            f"{source}: tip {unseen[0] + 1} is never seen, so it has no rest position; "
            "record the free stream with every tip in view"
        )
    place: Floats = np.nanmean(coordinates, axis=0)
    return place


def _times(table: Table, rate: float | None) -> Floats:
    if column := table.find(*TIME_NAMES):
        time = table.seconds(column)
    elif rate is None:
        raise InputError(
            f"{table.path} has no column named time; give --rate, or --column 'time (s)=HEADER'"
        )
    elif column := table.find(*FRAME_NAMES):
        time = table.numbers(column, required=True) / rate
    else:
        time = table.counted_rows() / rate
    if (stalled := np.flatnonzero(np.diff(time) <= 0)).size:
        raise InputError(
            f"{table.path}, line {table.lines[stalled[0] + 1]}: time does not advance; "
            "keep one recording to a file, in order, with enough decimals"
        )
    return time


def _coordinates(table: Table, axis: int, camera: Camerawork, *, scalable: bool = True) -> Floats:
    """Lengths are along the head's axes already. Pixels are the image's, with y down."""
    tips = _tips(table, name := "xy"[axis])
    units = [table.unit(tip.columns[name], (*METRES, *PIXELS)) for tip in tips]
    if all(unit in METRES for unit in units):
        factors = np.array([METRES[unit] for unit in units])
    elif camera.scale is None or any(unit not in ("", *PIXELS) for unit in units):
        raise InputError(
            f"{table.path}: give every tip's column a length unit, as in 'y1 [mm]'"
            + ", or --scale if they are in pixels" * scalable
        )
    else:
        lens = TrackerSettings(scale=camera.scale, upstream=camera.upstream)
        in_image = int(np.flatnonzero(lens.to_head()[:, axis])[0])
        tips, factors = _tips(table, name := "xy"[in_image]), lens.to_head()[in_image, axis]
        units = ["px"] * WHISKERS
    values, sound = np.full((len(table), WHISKERS), np.nan), table.sound()
    for index, (tip, unit) in enumerate(zip(tips, units, strict=True)):
        places = {a: table.numbers(tip.columns[a]) for a in "xy" if a in tip.columns}
        sure = sound & confident(table, tip, LEAST_CONFIDENCE)
        if len(places) == 2 and (found := seen(np.column_stack([*places.values()]))).any():
            sure &= found
        values[sure, index] = places[name][sure]
        table.note(tip.columns[name], unit, f"{name}{index + 1}")
    values *= factors
    return values


def _tips(table: Table, axis: str) -> list[Point]:
    """By their numbers, as in `y1` or `tip1_y`; or, under headings that have none, in order."""
    points = [point for point in points_in(table) if axis in point.columns]
    numbered = [(int(n[0]), point) for point in points if (n := re.search(r"\d{1,9}", point.name))]
    numbers = sorted(number for number, _ in numbered)
    if numbers in (list(range(WHISKERS)), list(range(1, WHISKERS + 1))):
        return [point for _, point in sorted(numbered, key=lambda pair: pair[0])]
    headed = [point for point in points if point.columns[axis].name == axis]
    if len(headed) != WHISKERS:
        raise InputError(
            f"{table.path} has {axis} columns for {len(headed or numbered)} whiskers, and the head "
            f"has {WHISKERS}; name them {axis}1 to {axis}{WHISKERS}, in the file or by --column "
            f"{axis}1=HEADER, and leave a lost one's empty"
        )
    return headed
