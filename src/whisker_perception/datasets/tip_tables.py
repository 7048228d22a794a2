"""Tables of the tips' coordinates, with a row a frame."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.files import written_whole
from neuromast_core.tables import Column, Table, read_table
from neuromast_core.unit_names import METRES, PIXELS, SECONDS
from whisker_perception.layout import WHISKERS
from whisker_perception.settings import TrackerSettings, Upstream

LEAST_LIKELIHOOD = 0.6  # of a point that DeepLabCut placed, its own default cut-off
_TIP = r"(?:tip|whisker|w)?[\s_.-]*"


@dataclass(frozen=True)
class Camerawork:
    """What a table may leave unsaid."""

    rate: float | None = None
    """Hz, for a table without times."""
    scale: float | None = None
    """m a pixel, for a table in pixels."""
    upstream: Upstream = "up"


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


def read_along(path: Path, camera: Camerawork) -> tuple[Floats, Floats]:
    """The times in s, and the tips' y in m, [frames, whiskers]."""
    table = read_table(path)
    return _times(table, camera.rate), _coordinates(table, 1, camera)


def read_rest(path: Path) -> Floats:
    """The tips' mean (x, y) in m, [whiskers, 2], from a table in lengths."""
    table, camera = read_table(path), Camerawork()
    return np.stack([mean_place(_coordinates(table, axis, camera), path) for axis in (0, 1)], 1)


def mean_place(coordinates: Floats, source: object) -> Floats:
    if (unseen := np.flatnonzero(np.isnan(coordinates).all(axis=0))).size:
        raise InputError(
            f"{source}: tip {unseen[0] + 1} is never seen, so it has no rest position; "
            "record the free stream with every tip in view"
        )
    place: Floats = np.nanmean(coordinates, axis=0)
    return place


def _times(table: Table, rate: float | None) -> Floats:
    if column := table.find("time", "t", "timestamp"):
        time = table.numbers(column, required=True) * table.factor(column, SECONDS, "s")
    elif rate is None:
        raise InputError(f"{table.path} has no column named time; add one, or give --rate")
    elif column := table.find("frame", "coords"):
        time = table.numbers(column, required=True) / rate
    else:
        time = np.arange(len(table)) / rate
    if (stalled := np.flatnonzero(np.diff(time) <= 0)).size:
        raise InputError(
            f"{table.path}, line {table.lines[stalled[0] + 1]}: time does not advance; "
            "keep one recording to a file, in order, with enough decimals"
        )
    return time


def _coordinates(table: Table, axis: int, camera: Camerawork) -> Floats:
    """Lengths are along the head's axes already. Pixels are the image's, with y down."""
    columns = _tip_columns(table, "xy"[axis])
    if all(column.unit in METRES for column in columns):
        factors = np.array([METRES[column.unit] for column in columns])
    elif camera.scale is None or any(column.unit not in ("", *PIXELS) for column in columns):
        raise InputError(
            f"{table.path}: give every tip's column a length unit, as in 'y1 [mm]', "
            "or --scale if they are in pixels"
        )
    else:
        lens = TrackerSettings(scale=camera.scale, upstream=camera.upstream)
        in_image = int(np.flatnonzero(lens.to_head()[:, axis])[0])
        columns, factors = _tip_columns(table, "xy"[in_image]), lens.to_head()[in_image, axis]
    values: Floats = np.column_stack([table.numbers(column) for column in columns]) * factors
    doubts = [table.numbers(column) for column in table.columns if column.name == "likelihood"]
    if len(doubts) == WHISKERS:
        values[np.column_stack(doubts) < LEAST_LIKELIHOOD] = np.nan
    return values


def _tip_columns(table: Table, axis: str) -> list[Column]:
    """Named as `y1` or `tip1_y`; or all `y` and in order, as DeepLabCut's are."""
    pattern = re.compile(rf"{axis}[\s_.-]*{_TIP}(\d+)|{_TIP}(\d+)[\s_.-]*{axis}")
    numbered = [
        (int(match[1] or match[2]), column)
        for column in table.columns
        if (match := pattern.fullmatch(column.name))
    ] or list(enumerate((column for column in table.columns if column.name == axis), 1))
    numbered.sort(key=lambda pair: pair[0])
    numbers = [number for number, _ in numbered]
    if numbers not in (list(range(WHISKERS)), list(range(1, WHISKERS + 1))):
        raise InputError(
            f"{table.path} has {axis} columns for {len(numbers)} whiskers, and the head has "
            f"{WHISKERS}; name them {axis}1 to {axis}{WHISKERS}, and leave a lost one's empty"
        )
    return [column for _, column in numbered]
