"""Fitting a few physical parameters to swims that were measured."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError, unknown
from neuromast_core.seeds import stream
from seamour_gait.learn.posterior import posterior_moments
from seamour_gait.learn.trials import Trial
from seamour_gait.method.cycles import per_cycle
from seamour_gait.method.robot import Robot
from seamour_gait.sim.coefficients import Coefficients, coefficients
from seamour_gait.sim.swimmer import sinking, steps_in, swim, swims_at_once

BOUNDS = {
    # From a plate in steady flow to one that reverses within a few chords (Keulegan and Carpenter).
    "flipper_drag": (1.0, 4.0),
    # From a clean hull to one that is flooded, has open joints, and tows an antenna to the surface.
    "surge_drag": (0.1, 2.0),
    # N, up to 2% of its weight.
    "net_weight": (-4.7, 4.7),
    "trim_deg": (-20.0, 20.0),
    # m, up to a quarter of the hull's half height.
    "buoyancy_height": (0.001, 0.02),
    # m/s. A heavy robot is let go before its stroke begins, and sinks at up to about this speed.
    "release_sink": (0.0, 0.1),
    # A leaky plate, to one that claps against a wall and drags its vortices along.
    "flipper_added_mass": (0.5, 3.0),
    # N·m/rad: the paper's 5 N on the tip bends it by 50° to 1°.
    "hinge_stiffness": (0.5, 25.0),
    # m, up to the hull's own radius.
    "tail_radius": (0.02, 0.125),
}
"""Those that are positive throughout are searched on a log scale."""
DEFAULT_FIT = ("flipper_drag", "surge_drag", "net_weight", "buoyancy_height", "release_sink")
MOST_FITTED = 6

# What counts as one unit of error: m/s forward and up, and degrees a cycle. Pitch was tracked at
# 3 Hz only, and the paper's own figures for it disagree by up to 25°.
TOLERANCE = np.array([0.03, 0.03, 10.0])
PRIOR = 2.0  # units of error for a parameter that strays from its bounds' middle by their width
ON_BOUND = 1.25  # deviations from it; a posterior that falls away exponentially from a bound has 1


@dataclass(frozen=True)
class Fit:
    robot: Robot
    values: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    """One standard deviation either side."""
    on_bounds: list[str]


def predict(robots: Sequence[Robot], trials: Sequence[Trial]) -> Floats:
    """The trials' cycles one after another, [robots, cycles, 3]."""
    models = np.concatenate([coefficients(robot) for robot in robots])
    start = sinking(models, np.array([robot.physics.release_sink for robot in robots]))
    longest = {trial.knots: trial for trial in sorted(trials, key=lambda each: len(each.cycles))}
    swum = {knots: _cycles(models, start, trial) for knots, trial in longest.items()}
    return np.hstack([swum[trial.knots][:, : len(trial.cycles)] for trial in trials])


def _cycles(models: Coefficients, start: Floats, trial: Trial) -> Floats:
    period, count, beats = trial.stroke.period, len(trial.cycles), trial.stroke.beats()
    steps = steps_in(period, models)
    size, marks = swims_at_once(steps * count), []
    for first in range(0, len(models), size):
        part = slice(first, first + size)
        swims = swim(models[part], beats, count * period, period / steps, start[part])
        marks.append(swims.pose(slice(None, None, steps))[..., [0, 2, 4]])
    return per_cycle(np.concatenate(marks), period)


def fit(
    robot: Robot, trials: Sequence[Trial], names: Sequence[str] = DEFAULT_FIT, seed: int = 0
) -> Fit:
    """The mean of the posterior within the bounds, by adaptive importance sampling.

    Level strokes say almost nothing of some parameters, such as the height of the buoyancy. The
    least-squares point then lands anywhere, often on a bound, and the mean does not.
    """
    check_names(names)
    measured = np.vstack([trial.cycles for trial in trials])
    known = np.isfinite(measured)

    def log_posterior(points: Floats) -> Floats:
        robots = [robot.with_physics(**_values(names, point)) for point in points]
        errors = (predict(robots, trials) - measured) / TOLERANCE
        residuals = np.hstack([np.nan_to_num(errors[:, known], nan=1e3), PRIOR * (points - 0.5)])
        # Quadratic in small errors and linear in large ones, such as a tracker's slips.
        losses: Floats = np.sum(np.sqrt(1 + residuals**2) - 1, axis=1)
        return -losses

    mean, spread = posterior_moments(log_posterior, len(names), stream(seed, "calibration"))
    values = {name: float(f"{value:.4g}") for name, value in _values(names, mean).items()}
    low, high = (_values(names, np.clip(mean + side * spread, 0, 1)) for side in (-1, 1))
    room = np.minimum(mean, 1 - mean)
    return Fit(
        robot.with_physics(**values),
        values,
        {name: (low[name], high[name]) for name in names},
        [name for name, pressed in zip(names, room < ON_BOUND * spread, strict=True) if pressed],
    )


def check_names(names: Sequence[str]) -> None:
    for name in names:
        if name not in BOUNDS:
            raise unknown("parameter", name, BOUNDS)
    if not 1 <= len(set(names)) == len(names) <= MOST_FITTED:
        raise InputError(
            f"fit from 1 to {MOST_FITTED} different parameters; a few swims cannot tell more apart"
        )


def _values(names: Sequence[str], point: Floats) -> dict[str, float]:
    """From fractions of the way between the bounds."""
    values = {}
    for name, fraction in zip(names, point.tolist(), strict=True):
        low, high = BOUNDS[name]
        values[name] = low * (high / low) ** fraction if low > 0 else low + (high - low) * fraction
    return values
