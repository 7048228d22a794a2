"""A folder of recordings, with a list of where the source stood in each."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.files import write_text
from neuromast_core.tables import Table, read_table
from neuromast_core.terminal import Advance, unseen
from neuromast_core.unit_names import METRES, name_and_unit
from whisker_perception.datasets.bags import read_deflections
from whisker_perception.datasets.tip_tables import Camerawork, Told, mean_place, read_along, untold
from whisker_perception.method.layout import ALONG_TIME, LONGEST, RATE, SLOWEST_RATE
from whisker_perception.method.recording import Recording
from whisker_perception.method.resampling import evenly_sampled

LIST = "positions.csv"
LIST_NAMES = ("file", "x", "y", "topic")  # with any other, `--column` is for the recordings
NO_SOURCE = "none"
TABLES, BAGS = (".csv", ".tsv", ".txt", ".xlsx", ".h5"), (".mcap", ".db3")
MOST_LISTED, LONGEST_IN_ALL = 500, 4 * 3600  # recordings, and s
NOTABLE_LOSS = 0.01  # of a whisker's samples

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    path: Path
    position: tuple[float, float] | None
    topic: str | None = None

    @property
    def is_table(self) -> bool:
        return self.path.suffix.lower() in TABLES


def write_list(folder: Path, entries: list[Entry]) -> None:
    lines = ["file,x [m],y [m]"]
    for entry in entries:
        lines.append(",".join(map(str, [entry.path.name, *(entry.position or [NO_SOURCE] * 2)])))
    write_text(folder / LIST, "\n".join(lines) + "\n")


def read_folder(
    folder: Path, camera: Camerawork, advance: Advance = unseen, told: Told = untold
) -> list[Recording]:
    """Bags hold deflections. Tables hold coordinates, so they need one of the free stream too."""
    own = [c for c in camera.choices if name_and_unit(c.partition("=")[0])[0] in LIST_NAMES]
    camera = replace(camera, choices=[choice for choice in camera.choices if choice not in own])
    entries = read_list(folder, own, told)
    tables = [entry for entry in entries if entry.is_table]
    if camera.choices and not tables:
        raise InputError(f"{folder / LIST} lists no table; leave out --column {camera.choices[0]}")
    resting = [entry for entry in tables if entry.position is None]
    if tables and not resting:
        raise InputError(
            f"{folder / LIST} lists no table of the free stream, which gives the tips' rest "
            f"positions; add one, with '{NO_SOURCE}' for its x and y"
        )
    samples = {}
    for done, entry in enumerate(entries, 1):
        if entry.is_table:
            samples[entry] = _sampled(entry.path, *read_along(entry.path, camera, told))
        else:
            samples[entry] = _sampled(entry.path, *read_deflections(entry.path, entry.topic))
        if sum(map(len, samples.values())) > LONGEST_IN_ALL * RATE:
            raise InputError(
                f"the first {done} recordings of {folder / LIST} last over {LONGEST_IN_ALL:,} s, "
                "which is the most for one folder; list fewer"
            )
        advance(done / len(entries))
    if tables:
        rest = mean_place(np.concatenate([samples[entry] for entry in resting]), resting[0].path)
        for entry in tables:
            samples[entry] = rest - samples[entry]
    return [Recording(entry.path.name, entry.position, samples[entry]) for entry in entries]


def read_list(folder: Path, choices: Sequence[str], told: Told) -> list[Entry]:
    if not (folder / LIST).is_file():
        raise InputError(
            f"there is no {folder / LIST}; list the recordings in it, under file, x [cm] and y [cm]"
        )
    table = read_table(folder / LIST, choices)
    if len(table) > MOST_LISTED:
        raise InputError(f"{table.path} has {len(table):,} recordings; list up to {MOST_LISTED}")
    names = table.text(table.column("file", "recording", "name", "filename", "bag"))
    topics = table.text(topic) if (topic := table.find("topic")) else [""] * len(table)
    free = table.text(table.column("x")).str.lower() == NO_SOURCE
    places = np.column_stack([_metres(table, axis) for axis in "xy"])
    entries: list[Entry] = []
    for line, name, named, place, is_free in zip(
        table.lines, names, topics, places, free, strict=True
    ):
        where = f"{table.path}, line {line}"
        if not (name and (folder / name).exists()):
            raise InputError(f"{where}: there is no recording '{name}' in {folder}")
        if not (np.isnan(place).all() if is_free else np.isfinite(place).all()):
            raise InputError(
                f"{where}: {name} has no position; give its x and y, "
                f"or '{NO_SOURCE}' for both if there was no source"
            )
        entry = Entry(folder / name, None if is_free else tuple(place.tolist()), named or None)
        if any((entry.path, entry.topic) == (other.path, other.topic) for other in entries):
            raise InputError(f"{where}: {name} is listed twice; keep one line")
        entries.append(entry)
    _refuse_unlisted(folder, entries)
    sound = table.sound()
    told(table.usage(int((~sound).sum())))
    return list(compress(entries, sound))


def _metres(table: Table, axis: str) -> Floats:
    column = table.column(axis)
    if table.unit(column, METRES) not in METRES:
        raise InputError(f"{table.path}: give the column {axis} its unit, as in '{axis} [cm]'")
    return table.numbers(column) * table.factor(column, METRES, "")


def _refuse_unlisted(folder: Path, entries: list[Entry]) -> None:
    for path in sorted(folder.iterdir()):
        is_bag = (path / "bag").is_dir() or (path / "metadata.yaml").is_file()
        # A .txt file that is not listed is more often notes than a recording.
        is_recording = is_bag or path.suffix.lower() in (".csv", ".tsv", *BAGS)
        listed = path.name == LIST or any(entry.path.is_relative_to(path) for entry in entries)
        if is_recording and not listed and not path.name.startswith("."):
            raise InputError(f"{path} has no position; list it in {LIST}, or move it elsewhere")


def _sampled(path: Path, time: Floats, values: Floats) -> Floats:
    period = float(np.median(np.diff(time))) if len(time) > 1 else 0.0
    length = float(time[-1] - time[0]) + period if len(time) else 0.0
    if period > 1.01 / SLOWEST_RATE:
        raise InputError(
            f"{path} has {1 / period:.3g} frames a second, and {SLOWEST_RATE} are needed; "
            "if its times are not in seconds, give their unit, as in 'time [ms]'"
        )
    if round(length, 3) < ALONG_TIME:
        raise InputError(
            f"{path} lasts {length:.4g} s, less than one window of {ALONG_TIME} s; "
            "record for longer, or leave it out"
        )
    if length > LONGEST:
        raise InputError(f"{path} spans {length:,.0f} s, more than {LONGEST:,}; split it")
    samples = evenly_sampled(time, values)
    lost = np.isnan(samples).mean(axis=0)
    if lost.min() > 0.5:
        raise InputError(f"{path}: every tip is missing most of the time; track it again")
    if lost.max() > NOTABLE_LOSS:
        shares = (f"{n} ({share:.0%})" for n, share in enumerate(lost, 1) if share > NOTABLE_LOSS)
        log.warning("%s: going on without the missing samples of tip %s.", path, ", ".join(shares))
    return samples
