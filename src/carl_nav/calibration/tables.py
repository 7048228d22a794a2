"""Pressure logs and channel sweeps, from tables."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from carl_nav.pitot import PAIRS, PLAUSIBLE_PRESSURE, SENSORS
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.tables import Column, Table, read_table
from neuromast_core.unit_names import METRES, PASCALS, SECONDS

FASTEST_CHANNEL = 3.0  # m/s
MOST_SENSORS = 256
TIME_NAMES = ("time", "t", "stamp", "timestamp", "header.stamp")
UNIT_IN_NAME = {"timeus": "us", "timems": "ms"}  # as ArduPilot's logs have it

Readings = dict[str, tuple[Floats, Floats]]
"""By sensor: times in s, and absolute pressures in Pa."""


def read_pressure_log(path: Path) -> Readings:
    """With a column a sensor, or with one of pressures beside one that names the sensor."""
    table = read_table(path)
    clock = table.column(*TIME_NAMES, *UNIT_IN_NAME)
    unit = UNIT_IN_NAME.get(clock.name, "s")
    time = table.numbers(clock, required=True) * table.factor(clock, SECONDS, unit)
    if names := table.find("sensor", "i", "id", "instance"):
        pressure = _absolute(table, table.column("pressure", "press", "p"))
        written = table.text(names)
        if (unnamed := (written == "").to_numpy()).any():
            raise InputError(f"{path}, line {table.lines[unnamed.argmax()]}: name its sensor")
        if (count := written.nunique()) > MOST_SENSORS:
            raise InputError(
                f"{path}, column {names.name}: it names {count:,} sensors, over the limit of "
                f"{MOST_SENSORS}; if it numbers the rows, remove it"
            )
        labels = written.map({label: _sensor_name(label) for label in written.unique()}).to_numpy()
        return {
            name: (time[labels == name], pressure[labels == name]) for name in sorted(set(labels))
        }
    return {name: (time, _absolute(table, column)) for name, column in _by_sensor(table).items()}


def read_sweep(path: Path) -> tuple[Floats, Floats]:
    """The channel's speed in m/s, and exposed minus shielded pressure in Pa, by row."""
    table = read_table(path)
    channel = table.column("speed", "u", "velocity", "channel speed", "flow speed")
    speeds = {f"{name}/s": factor for name, factor in METRES.items()}
    speed = table.numbers(channel) * table.factor(channel, speeds, "m/s")
    if np.nanmax(np.abs(speed), initial=0) > FASTEST_CHANNEL:
        raise InputError(
            f"{path}: speeds of over {FASTEST_CHANNEL:g} m/s are not a water channel's; "
            "give their unit in the header, as `speed (cm/s)`"
        )
    difference: Floats
    if table.find("exposed") or table.find("shielded"):
        exposed, shielded = (_absolute(table, table.column(n)) for n in ("exposed", "shielded"))
        difference = exposed - shielded
    else:
        column = table.column("dp", "δp", "delta p", "dynamic pressure", "pressure difference")
        difference = table.numbers(column) * table.factor(column, PASCALS, "pa")
    whole = np.isfinite(speed) & np.isfinite(difference)
    return speed[whole], difference[whole]


def _by_sensor(table: Table) -> dict[str, Column]:
    """CARL's sensors if it has any of them, or else whatever columns look like pressures."""
    named = [(_sensor_name(column.headings[-1], column.name), column) for column in table.columns]
    own = [(name, column) for sensor in SENSORS for name, column in named if name == sensor]
    likely = [c for c in table.columns if c.unit in PASCALS or re.match(r"p(\d*$|ress)", c.name)]
    found = own or [(column.name, column) for column in likely or [table.column("pressure")]]
    [(name, count)] = Counter(name for name, _ in found).most_common(1)
    if count > 1:
        raise InputError(f"{table.path} has {count} columns for '{name}'; give each its own name")
    return dict(found)


def _sensor_name(heading: str, name: str | None = None) -> str:
    """`Left_Exposed`, and `exposed[1]` as `bag export` writes it, are both `left exposed`."""
    if match := re.fullmatch(r"(exposed|shielded)[\[._ ]*([0-3])\]?", heading.lower()):
        return f"{PAIRS[int(match[2])]} {match[1]}"
    return " ".join(re.split(r"[\s_-]+", (name or heading).lower()))


def _absolute(table: Table, column: Column) -> Floats:
    """Pa. Near the surface, the size of an absolute pressure tells its unit."""
    values = table.numbers(column)
    if not np.isfinite(values).any():
        return values
    low, high = PLAUSIBLE_PRESSURE
    typical = np.nanmedian(values)
    factors = [table.factor(column, PASCALS, "pa")] if column.unit else PASCALS.values()
    for factor in factors:
        if low < typical * factor < high:
            return values * factor
    raise InputError(
        f"{table.path}, column {column.name}: {typical:g} {column.unit} is not an absolute "
        f"pressure in a tank, which is between {low / 1e3:g} and {high / 1e3:g} kPa"
    )
