"""Pressure logs and channel sweeps, from tables."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from carl_nav.method.pitot import PAIRS, PLAUSIBLE_PRESSURE, SENSORS
from neuromast_core.arrays import Flags, Floats, Ints
from neuromast_core.errors import InputError
from neuromast_core.tables import TIME_NAMES, Column, Table, Usage, read_table
from neuromast_core.unit_names import METRES, PASCALS, SECONDS

FASTEST_CHANNEL = 3.0  # m/s
MOST_SENSORS = 256
PRESSURE_NAMES = ("pressure", "press", "p", "fluid pressure")
DIFFERENCE_NAMES = ("δp", "delta p", "dynamic pressure", "pressure difference")
MOST_SUMMARIES = 6  # rows under a sweep
_PRESSURE = re.compile(r"^p\d*$|(?<![a-z])press")
_OTHER = re.compile(r"^ignore$|var|std|(?<![a-z])sd|temp|flag|status|valid")  # of a pressure
UNIT_IN_NAME = {"timeus": "us", "timems": "ms", "millis": "ms"}  # ArduPilot's and Arduino's

Readings = dict[str, tuple[Floats, Floats]]
"""By sensor: times in s, and absolute pressures in Pa."""


def read_pressure_log(path: Path, choices: Sequence[str] = ()) -> tuple[Readings, Usage]:
    """With a column a sensor, or with one of pressures beside one that names the sensor."""
    table = read_table(path, choices)
    clock = table.column(*TIME_NAMES, *UNIT_IN_NAME, "log time", prefer=SECONDS)
    time, sound = table.seconds(clock, UNIT_IN_NAME.get(clock.name, "s")), table.sound()
    if names := table.find("sensor", "i", "id", "instance"):
        pressure = _absolute(table, table.column(*PRESSURE_NAMES, prefer=PASCALS), sound)
        written = table.text(names)
        if (unnamed := (written == "").to_numpy()).any():
            raise InputError(f"{path}, line {table.lines[unnamed.argmax()]}: name its sensor")
        if (count := written.nunique()) > MOST_SENSORS:
            raise InputError(
                f"{path}, column {names.name}: it names {count:,} sensors, over the limit of "
                f"{MOST_SENSORS}; if it numbers the rows, give --column 'ignore={names.header}'"
            )
        labels = written.map({label: _sensor_name(label) for label in written.unique()}).to_numpy()
        rows = {name: labels == name for name in sorted(set(labels))}
        readings = {name: (time[own], pressure[own]) for name, own in rows.items()}
        return readings, table.usage(int(np.isnan(pressure).sum()))
    pressures = {name: _absolute(table, c, sound) for name, c in _by_sensor(table).items()}
    masked = int(np.isnan([*pressures.values()]).any(axis=0).sum())
    return {name: (time, values) for name, values in pressures.items()}, table.usage(masked)


def read_sweep(path: Path, choices: Sequence[str] = ()) -> tuple[Floats, Floats, Usage]:
    """The channel's speed in m/s, and exposed minus shielded pressure in Pa, by row."""
    table = read_table(path, choices)
    sound = table.sound()
    channel = table.column("speed", "u", "velocity", "channel speed", "flow speed")
    speeds = {f"{name}/s": factor for name, factor in METRES.items()}
    speed = table.numbers(channel) * table.factor(channel, speeds, "m/s")
    if np.nanmax(np.abs(speed[sound]), initial=0) > FASTEST_CHANNEL:
        raise InputError(
            f"{path}: speeds of over {FASTEST_CHANNEL:g} m/s are not a water channel's; "
            "give their unit in the header, as `speed (cm/s)`"
        )
    difference: Floats
    column = table.find("dp", *DIFFERENCE_NAMES, prefer=PASCALS)
    if (table.find("exposed") or table.find("shielded")) and not (column and column.chosen):
        exposed, shielded = (table.column(name) for name in ("exposed", "shielded"))
        difference = _absolute(table, exposed, sound) - _absolute(table, shielded, sound)
    else:
        column = column or table.column("dp")
        difference = table.numbers(column) * table.factor(column, PASCALS, "pa")
    whole = sound & np.isfinite(speed) & np.isfinite(difference)
    speed, difference = speed[whole], difference[whole]
    _refuse_means(table, table.lines[whole], np.column_stack([speed, difference]))
    return speed, difference, table.usage(int((~whole).sum()))


def _refuse_means(table: Table, lines: Ints, rows: Floats) -> None:
    """A mean that has no label. ΔP goes as the square of speed, so no reading lies there."""
    means = np.cumsum(rows, axis=0)[:-1] / np.arange(1, len(rows))[:, None]
    spans = (np.maximum.accumulate(rows) - np.minimum.accumulate(rows))[:-1]
    is_mean = (np.abs(rows[1:] - means) < 0.002 * spans).all(axis=1)
    is_mean &= spans[:, 0] > means[:, 0] / 2  # and not one speed's scatter
    if is_mean[-MOST_SUMMARIES:].any():
        line = lines[1:][is_mean][-1]
        raise InputError(
            f"{table.path}, line {line} is the mean of the rows above it; remove it, and any other "
            "summary"
        )


def _by_sensor(table: Table) -> dict[str, Column]:
    """CARL's sensors if it has any, or else the columns that were chosen or look like pressures."""
    named = [(_sensor_name(c.name if c.chosen else c.header, c.name), c) for c in table.columns]
    own = [(name, column) for sensor in SENSORS for name, column in named if name == sensor]
    likely = [c for c in table.columns if c.unit in PASCALS or _PRESSURE.search(c.name)]
    likely = [c for c in likely if c.name and not _OTHER.search(c.name)]
    likely = [c for c in likely if c.chosen] or likely
    found = own or [(column.name, column) for column in likely or [table.column("pressure")]]
    [(name, count)] = Counter(name for name, _ in found).most_common(1)
    if count > 1:
        number = next(column.index + 1 for own, column in found if own == name)
        raise InputError(
            f"{table.path} has {count} columns for '{name}'; give each its own name, or choose one "
            f"by its number, as in --column '{name}={number}'"
        )
    return dict(found)


def _sensor_name(heading: str, name: str | None = None) -> str:
    """`Left_Exposed`, and `exposed[1]` as `bag export` writes it, are both `left exposed`."""
    if match := re.fullmatch(r"(exposed|shielded)[\[._ ]*([0-3])\]?", heading.lower()):
        return f"{PAIRS[int(match[2])]} {match[1]}"
    return " ".join(re.split(r"[\s_-]+", (name or heading).lower()))


def _absolute(table: Table, column: Column, sound: Flags) -> Floats:
    """Pa. Near the surface, the size of an absolute pressure tells its unit."""
    values = np.where(sound, table.numbers(column), np.nan)
    if (values > 0).any():
        values[values <= 0] = np.nan  # what a logger writes for a failed reading
    if not np.isfinite(values).any():
        return values
    low, high = PLAUSIBLE_PRESSURE
    typical, stated = np.nanmedian(values), table.unit(column, PASCALS)
    for unit in [stated] if stated else PASCALS:
        if low < typical * (factor := table.factor(column, PASCALS, unit)) < high:
            return values * factor
    raise InputError(
        f"{table.path}, column {column.name}: {typical:g} {stated} is not an absolute pressure in "
        f"a tank, which is between {low / 1e3:g} and {high / 1e3:g} kPa; if another column is, "
        f"give --column 'ignore={column.header}'"
    )
