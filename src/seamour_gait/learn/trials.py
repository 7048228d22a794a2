"""Swims to calibrate on: the paper's tables, or a lab's own tracks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.tables import read_table
from neuromast_core.unit_names import METRES, RADIANS, SECONDS
from seamour_gait.cycles import per_cycle
from seamour_gait.pool import MEASURED
from seamour_gait.strokes import Limits, Stroke

LONGEST_GAP = 0.5  # s across which a track is interpolated
OVERHANG = 0.1  # s by which a track may fall short of a cycle's end: a frame or two
MOST_CYCLES = 20
MOST_TRIALS = 500
MOST_STROKES = 20  # each is held out in turn, so the work goes as their square
FASTEST = 3.0  # m/s, ten times the paper's robot


@dataclass(frozen=True)
class Trial:
    """One stroke, swum from rest and level."""

    name: str
    stroke: Stroke
    cycles: Floats
    """As `per_cycle` gives them; NaN for a pitch that was not tracked."""

    @property
    def knots(self) -> str:
        """The same for the trials of one stroke, whatever each calls it."""
        return repr(sorted(self.stroke.joints.items()))


def paper_trials() -> list[Trial]:
    return [Trial(name, Stroke.load(name), np.array(cycles)) for name, cycles in MEASURED.items()]


def tracked_trials(texts: Sequence[str], limits: Limits) -> list[Trial]:
    if len(texts) > MOST_TRIALS:
        raise InputError(f"{len(texts):,} trials are more than the limit of {MOST_TRIALS}")
    trials = [tracked_trial(text, limits) for text in texts]
    if (strokes := len({trial.knots for trial in trials})) > MOST_STROKES:
        raise InputError(f"{strokes} different strokes are more than the limit of {MOST_STROKES}")
    return trials


def tracked_trial(text: str, limits: Limits) -> Trial:
    """From `STROKE=TRACK`. The track has t, x, z and perhaps pitch, from the stroke's start."""
    name, equals, file = text.partition("=")
    if not (name and equals and file):
        raise InputError(f"--trial {text}: write it as STROKE=TRACK.csv")
    stroke, table = Stroke.load_within(name, limits), read_table(Path(file).expanduser())
    clock = table.column("t", "time")
    time = table.numbers(clock, required=True) * table.factor(clock, SECONDS, "s")
    if not (rising := np.diff(time) > 0).all():
        line = table.lines[rising.argmin() + 1]
        raise InputError(f"{file}, line {line}: the time does not rise; keep one trial in a file")
    count = int((time[-1] + OVERHANG) // stroke.period)
    if not 1 <= count <= MOST_CYCLES:
        raise InputError(
            f"{file} ends at {time[-1]:g} s, and must hold 1 to {MOST_CYCLES} cycles of "
            f"{stroke.period:g} s from t = 0; name any other unit in its heading, as 't (ms)'"
        )
    marks = np.arange(count + 1) * stroke.period
    axes = map(table.column, "xz")
    columns = [table.numbers(axis) * table.factor(axis, METRES, "m") for axis in axes]
    tilt = table.find("pitch") or table.find("nose_up")
    if tilt and np.isfinite(angles := table.numbers(tilt)).any():
        sign = 1 if tilt.name == "pitch" else -1
        columns.append(sign * angles * table.factor(tilt, RADIANS, "rad"))
        if np.nanmax(np.abs(columns[-1])) > np.pi:
            raise InputError(f"{file}: {tilt.name} looks like degrees; head it '{tilt.name} (deg)'")
    sampled = np.full((len(marks), 3), np.nan)
    for index, (label, values) in enumerate(zip(("x", "z", "pitch"), columns, strict=False)):
        sampled[:, index] = _at(marks, time, values, f"{file}: {label}")
    cycles = per_cycle(sampled, stroke.period)
    if np.abs(cycles[:, :2]).max() > FASTEST:
        raise InputError(f"{file} moves at over {FASTEST:g} m/s; name its unit, as 'x (mm)'")
    return Trial(Path(name).stem, stroke, cycles)


def _at(marks: Floats, time: Floats, values: Floats, place: str) -> Floats:
    time, values = time[np.isfinite(values)], values[np.isfinite(values)]
    for mark in marks:
        if np.abs(time - mark).min(initial=np.inf) > LONGEST_GAP / 2:
            raise InputError(f"{place} is missing around {mark:g} s, where a cycle begins or ends")
    return np.interp(marks, time, values)
