"""Swims to calibrate on: the paper's tables, or a lab's own tracks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.tables import Usage
from seamour_gait.learn.timing import check_start, modelled
from seamour_gait.method.cycles import per_cycle
from seamour_gait.method.pool import MEASURED
from seamour_gait.method.strokes import Limits, Stroke
from tank_trials.tracking.tracker_table import read_sightings
from tank_trials.tracking.view import View

LONGEST_GAP = 0.5  # s across which a track is interpolated
OVERHANG = 0.1  # s by which a track may fall short of a cycle's end: a frame or two
MOST_CYCLES = 20
MOST_TRIALS = 500
MOST_STROKES = 20  # each is held out in turn, so the work goes as their square
FASTEST = 3.0  # m/s, ten times the paper's robot
SLOWEST = 0.03  # m/s at which a swim shows which way the robot faced


@dataclass(frozen=True)
class Filming:
    """What the tracks leave unsaid."""

    choices: Sequence[str] = ()
    axes: str | None = None
    point: str | None = None
    fps: float | None = None
    scale: float | None = None


AS_WRITTEN = Filming()


@dataclass(frozen=True)
class Trial:
    """One stroke, swum from rest and level."""

    name: str
    stroke: Stroke
    cycles: Floats
    """As `per_cycle` gives them; NaN for a pitch that was not tracked."""
    usage: Usage | None = None
    """Of a lab's own track."""
    mirrored: bool = False
    """Whether the robot faced the track's −x."""

    @property
    def knots(self) -> str:
        """The same for the trials of one stroke, whatever each calls it."""
        return repr(sorted(self.stroke.joints.items()))


def paper_trials() -> list[Trial]:
    return [Trial(name, Stroke.load(name), np.array(cycles)) for name, cycles in MEASURED.items()]


def tracked_trials(
    texts: Sequence[str], limits: Limits, filming: Filming = AS_WRITTEN
) -> list[Trial]:
    if len(texts) > MOST_TRIALS:
        raise InputError(f"{len(texts):,} trials are more than the limit of {MOST_TRIALS}")
    trials = [tracked_trial(text, limits, filming) for text in texts]
    if (strokes := len({trial.knots for trial in trials})) > MOST_STROKES:
        raise InputError(f"{strokes} different strokes are more than the limit of {MOST_STROKES}")
    return trials


def tracked_trial(text: str, limits: Limits, filming: Filming = AS_WRITTEN) -> Trial:
    """From `STROKE=TRACK`, a side view; or `STROKE=TRACK@T`, if the stroke began at T s."""
    if not (given := re.fullmatch(r"([^=]+)=(.+?)(?:@(-?[0-9]+\.?[0-9]*))?", text)):
        raise InputError(f"--trial {text}: write it as STROKE=TRACK.csv")
    name, file, start = given.groups()
    stroke = Stroke.load_within(name, limits)
    seen = read_sightings(
        Path(file).expanduser(), View(filming.scale), point=filming.point, fps=filming.fps,
        choices=filming.choices, axes=filming.axes, side=True,
    )  # fmt: skip
    if not (rising := np.diff(seen.lines) > 0).all():
        line = seen.lines[rising.argmin()]
        raise InputError(f"{file}, line {line}: the time does not rise; keep one trial in a file")
    time, (forward, up) = seen.time - float(start or 0), seen.points.T
    count = int((time[-1] + OVERHANG) // stroke.period)
    if not 1 <= count <= MOST_CYCLES:
        raise InputError(
            f"{file} ends {time[-1]:g} s after the stroke's start, and must hold 1 to "
            f"{MOST_CYCLES} cycles of {stroke.period:g} s; name any other unit in its heading, as "
            f"'t (ms)', or give the start in s, as in --trial {name}={file}@{seen.time[0]:.2f}"
        )
    if time[0] > LONGEST_GAP / 2:
        raise InputError(
            f"{file} begins {time[0]:g} s after the stroke; track it from rest, or if the stroke "
            f"began with its first row, give --trial {name}={file}@{seen.time[0]:.2f}"
        )
    marks = np.arange(count + 1) * stroke.period
    sampled = np.full((len(marks), 3), np.nan)
    for index, (label, values) in enumerate({"x": forward, "z": up, "pitch": seen.pitch}.items()):
        if values is not None:
            sampled[:, index] = _at(marks, time, values, f"{file}: {label}")
    cycles = per_cycle(sampled, stroke.period)
    if np.abs(cycles[:, :2]).max() > FASTEST:
        raise InputError(f"{file} moves at over {FASTEST:g} m/s; correct its unit, or --scale")

    # The camera may stand on either side of the pool.
    model = modelled(stroke)
    speeds = np.array([cycles[:, 0].mean(), model[-1, 1] / model[-1, 0]])
    mirrored = bool(speeds.prod() < 0 and np.abs(speeds).min() > SLOWEST)
    if mirrored:
        forward, cycles = -forward, cycles * [-1, 1, 1]
    if start is None:
        check_start(time, forward, model, stroke.period, f"{name}={file}")
    return Trial(Path(name).stem, stroke, cycles, seen.usage, mirrored)


def _at(marks: Floats, time: Floats, values: Floats, place: str) -> Floats:
    time, values = time[np.isfinite(values)], values[np.isfinite(values)]
    for mark in marks:
        if np.abs(time - mark).min(initial=np.inf) > LONGEST_GAP / 2:
            raise InputError(f"{place} is missing around {mark:g} s, where a cycle begins or ends")
    return np.interp(marks, time, values)
