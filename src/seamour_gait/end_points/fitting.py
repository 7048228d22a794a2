"""From a table of pulses and the angles that they gave, to each servo's calibration."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError, unknown
from neuromast_core.parameters import validated
from neuromast_core.tables import Column, Table, Usage, read_table
from neuromast_core.unit_names import RADIANS, SECONDS
from seamour_gait.joints import JOINTS
from seamour_gait.method.servo_calibration import Servo

DEGREES = {unit: np.degrees(size) for unit, size in RADIANS.items()}
STEEPEST = 100.0  # µs a degree; a servo has about 10
LARGEST_MISFIT = 3.0  # degrees; about what a protractor and a servo's dead band allow


def read_servos(
    path: Path, speed: float | None, choices: Sequence[str] = ()
) -> tuple[dict[str, Servo], Usage]:
    """By joint. The shortest and longest pulse of each are its end points.

    `speed`, in °/s under load, serves where the table has no column for it.
    """
    table = read_table(path, choices)
    sound = table.sound()
    names = table.text(table.column("joint", "servo"))
    joints = np.array([re.sub(r"[\s-]+", "_", name.lower()) for name in names])
    for line, joint in zip(table.lines, joints, strict=True):
        if joint not in JOINTS:
            raise InputError(f"{path}, line {line}: {unknown('joint', joint, JOINTS)}")
    channels = table.numbers(table.column("channel"), required=True)
    pulses = _numbers(table, table.column("pulse", "pulse width", "width"), SECONDS, "us") * 1e6
    angles = _numbers(table, table.column("angle"), DEGREES, "deg")
    if column := table.find("speed", "max speed"):
        if speed:
            raise InputError(f"{path} has its own column '{column.header}', so leave out --speed")
        speeds = _numbers(table, column, {f"{u}/s": f for u, f in DEGREES.items()}, "deg/s")
    elif speed:
        speeds = np.full(len(table), speed)
    else:
        raise InputError(f"{path} has no `speed` column; add one, or give --speed in °/s")
    servos = {
        joint: _fit(f"{path}: {joint}", channels[rows], pulses[rows], angles[rows], speeds[rows])
        for joint in JOINTS
        if (rows := sound & (joints == joint)).any()
    }
    if not servos:
        raise InputError(f"{path}: every row is marked as bad")
    return servos, table.usage(int((~sound).sum()))


def _fit(place: str, channels: Floats, pulses: Floats, angles: Floats, speeds: Floats) -> Servo:
    if np.ptp(channels):
        raise InputError(f"{place} is on channels {channels.min():g} and {channels.max():g}")
    if not np.ptp(pulses) or not np.ptp(angles):
        raise InputError(f"{place} needs a row at each end of its travel")
    if np.ptp(angles) < 2 * np.pi and np.ptp(pulses) > STEEPEST * np.ptp(angles):
        raise InputError(f"{place}: its angles look like radians; head them 'angle (rad)'")
    per_degree, neutral = np.polyfit(angles, pulses, 1)
    misfit = np.abs((pulses - neutral) / per_degree - angles)
    if misfit.max() > LARGEST_MISFIT:
        raise InputError(
            f"{place} is {misfit.max():.0f}° off a straight line at {pulses[misfit.argmax()]:g} "
            "µs; check that row, and that the servo was not against its stop"
        )
    figures = {
        "channel": channels[0],
        "neutral_us": neutral,
        "us_per_deg": per_degree,
        "min_us": pulses.min(),
        "max_us": pulses.max(),
        "max_speed_deg_s": speeds.min(),
    }
    return validated(Servo, {key: round(float(value), 3) for key, value in figures.items()}, place)


def _numbers(table: Table, column: Column, units: dict[str, float], usual: str) -> Floats:
    return table.numbers(column, required=True) * table.factor(column, units, usual)
