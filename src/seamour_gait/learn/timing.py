"""When a tracked stroke began, from the surge that each beat of the flippers gives."""

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from seamour_gait.method.robot import Robot
from seamour_gait.method.strokes import Stroke
from seamour_gait.sim.summary import summarise

SLACK = 0.3  # s by which a start may be out: real servos lag, and so does whoever cuts a video
STEP = 0.02  # s
FEWEST_SAMPLES = 6  # a cycle, to show its surge
MOST_SAMPLES = 400
CLEARLY = 0.7  # of the error with no shift, that a shift must get below


def modelled(stroke: Stroke) -> Floats:
    """t and x of the shipped model for four cycles from rest, [rows, 2]."""
    return summarise(Robot.load("seamour"), stroke, duration=4 * stroke.period).track[:, :2]


def check_start(time: Floats, forward: Floats, model: Floats, period: float, trial: str) -> None:
    """Refuses a track whose stroke clearly did not begin at time zero."""
    if np.median(np.diff(time)) > period / FEWEST_SAMPLES:
        return
    start = stroke_start(time, forward, model, period)
    if start < min(time[0], 0) - SLACK:
        raise InputError(
            f"--trial {trial}: the robot is already swimming when the track begins; track it from "
            f"rest, or if the stroke did begin at 0, say so by --trial {trial}@0"
        )
    if abs(start) > SLACK:
        raise InputError(
            f"--trial {trial}: the stroke seems to begin at {start:.2f} s, not at 0; give its "
            f"time, as in --trial {trial}@{start:.2f}"
        )


def stroke_start(time: Floats, forward: Floats, model: Floats, period: float) -> float:
    """s. The model's path is slid along the track; its size, and how it gathers speed, are free."""
    moved = np.abs(forward - np.median(forward[:3])) > 0.1 * abs(np.ptp(forward))
    under_way = time[(np.cumsum(~moved[::-1])[::-1] == 0).argmax()]
    rows = np.flatnonzero((time > under_way - 2 * period) & (time < under_way + period))
    rows = rows[:: len(rows) // MOST_SAMPLES + 1]
    if len(rows) < FEWEST_SAMPLES:
        return 0.0
    time, forward = time[rows], forward[rows]

    def error(start: float) -> float:
        age = np.maximum(time - start, 0)
        gathered = age + period * np.expm1(-age / period)
        shapes = np.column_stack([np.ones(len(age)), np.interp(age, *model.T), gathered])
        weights = np.linalg.lstsq(shapes, forward, rcond=None)[0]
        return float(np.abs(shapes @ weights - forward).mean()) if weights[1] > 0 else np.inf

    best = min(np.arange(under_way - 3 * period, under_way, STEP), key=error)
    return float(best) if error(best) < CLEARLY * error(0) else 0.0
