"""How well a fit predicts a stroke that it has not seen, beside simpler predictors."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.terminal import Advance
from neuromast_core.workers import Workers
from seamour_gait.learn.calibration import fit, predict
from seamour_gait.learn.trials import Trial
from seamour_gait.method.cycles import cycle_metrics
from seamour_gait.method.pool import MEASURED, SIMULATED
from seamour_gait.method.robot import Robot
from seamour_gait.method.strokes import Stroke
from seamour_gait.sim.summary import summarise

# Three times the RMS errors of the fit to the paper's trials, or a little less.
WORST_VELOCITY, WORST_PITCH = 0.1, 25.0  # m/s, and degrees a cycle


def rms(errors: Floats) -> dict[str, float | None]:
    """Of [cycles, 3]: the (x, z) velocity vector in m/s, and a cycle's pitch in degrees."""
    pitch = errors[np.isfinite(errors[:, 2]), 2]
    return {
        "velocity_m_s": float(np.sqrt((errors[:, :2] ** 2).sum(axis=1).mean())),
        "pitch_deg": float(np.sqrt((pitch**2).mean())) if len(pitch) else None,
    }


def calibrate(
    robot: Robot,
    trials: Sequence[Trial],
    names: Sequence[str],
    seed: int,
    ours: Stroke,
    workers: Workers,
    advance: Advance,
) -> dict[str, Any]:
    """Fit all the trials; and, if they are of several strokes, all but each stroke in turn."""
    # By their knots, so that one stroke under two names is never on both sides of a fold.
    names_by_knots = {trial.knots: trial.name for trial in trials}
    jobs = {"all": partial(_fold, robot, trials, trials, names, seed, ours)}
    for index, knots in enumerate(names_by_knots if len(names_by_knots) > 1 else ()):
        unseen = [trial for trial in trials if trial.knots == knots]
        seen = [trial for trial in trials if trial.knots != knots]
        jobs[str(index)] = partial(_fold, robot, seen, unseen, names, seed, ours)
    results: dict[str, Any] = {}
    for key, result in workers.finish(jobs):
        results[key] = result
        advance(len(results) / len(jobs))
    errors = {key: np.array(results[key].pop("errors"), float) for key in jobs}
    folds = [key for key in jobs if key != "all"]
    return {
        "fit": results["all"],
        "folds": [
            {"held_out": name} | results[key]
            for key, name in zip(folds, names_by_knots.values(), strict=False)
        ],
        "held_out": rms(np.vstack([errors[key] for key in folds])) if folds else None,
        "unfitted": rms(predict([robot], trials)[0] - np.vstack([t.cycles for t in trials])),
    }


def check_fit(robot: Robot, trials: Sequence[Trial]) -> None:
    """Refuses a lab's track that the fitted robot cannot swim."""
    ends = np.cumsum([len(trial.cycles) for trial in trials])[:-1]
    for trial, swum in zip(trials, np.split(predict([robot], trials)[0], ends), strict=True):
        velocity, pitch = (error or 0 for error in rms(swum - trial.cycles).values())
        if trial.usage and not (velocity <= WORST_VELOCITY and pitch <= WORST_PITCH):
            raise InputError(
                f"even the fitted model is {velocity:.2f} m/s{f' and {pitch:.0f}°' * bool(pitch)} "
                f"a cycle from {trial.usage.file}, so no model is written; check that it is stroke "
                f"{trial.name}, its units and which way is up, and that --fit frees enough"
            )


def describe(result: dict[str, Any], stroke: str) -> str:
    """The result of `calibrate`, for people."""

    def error(figures: dict[str, Any]) -> str:
        pitch = "" if figures["pitch_deg"] is None else f" and {figures['pitch_deg']:.1f}°"
        return f"{figures['velocity_m_s']:.4f} m/s{pitch}"

    lines = ["RMS errors of each cycle's velocity and pitch:"]
    for fold in (*result["folds"], result["fit"]):
        title = f"Predicting {fold['held_out']}" if "held_out" in fold else "Fitted on all"
        values = (
            f"{name} {value:g}" + " (on its bound)" * (name in fold["on_bounds"])
            for name, value in fold["parameters"].items()
        )
        lines += [
            f"{title}: {error(fold)}",
            f"  {', '.join(values)}",
            f"  {stroke} goes {fold['gain']:.2f}× as far as characteristic, and ends "
            f"{fold['up_m']:+.2f} m up, with the nose at {fold['nose_up_deg']:+.0f}°",
        ]
    if result["held_out"]:
        lines.append(f"All predictions: {error(result['held_out'])}")
    lines.append(f"Before this fit: {error(result['unfitted'])}")
    lines += [f"By {label}: {value:.4f} m/s" for label, value in result["baselines"].items()]
    return "\n".join(lines)


def _fold(
    robot: Robot,
    seen: Sequence[Trial],
    scored: Sequence[Trial],
    names: Sequence[str],
    seed: int,
    ours: Stroke,
) -> dict[str, Any]:
    fitted = fit(robot, seen, names, seed)
    predicted = predict([fitted.robot], scored)[0]
    errors = predicted - np.vstack([trial.cycles for trial in scored])
    swim = summarise(fitted.robot, ours).metrics
    usual = summarise(fitted.robot, Stroke.load("characteristic")).metrics
    return rms(errors) | {
        "parameters": fitted.values,
        "intervals": fitted.intervals,
        "on_bounds": fitted.on_bounds,
        "predicted": cycle_metrics(predicted),
        "gain": swim["forward_m"] / usual["forward_m"],
        "up_m": swim["up_m"],
        "nose_up_deg": swim["nose_up_deg"],
        "errors": errors.tolist(),
    }


def paper_baselines() -> dict[str, float | None]:
    """m/s, of what can be had from the paper's own tables, with each stroke held out in turn."""
    errors: dict[str, list[Floats]] = {}
    for name in MEASURED:
        real, model = np.array(MEASURED[name]), np.array(SIMULATED[name])
        others = [other for other in MEASURED if other != name]
        others_real = np.vstack([MEASURED[other] for other in others])
        others_model = np.vstack([SIMULATED[other] for other in others])
        numbers = np.concatenate([np.arange(len(MEASURED[other])) for other in others])
        lines = [np.polyfit(x, y, 1) for x, y in zip(others_model.T, others_real.T, strict=True)]
        same_cycle = [numbers == cycle for cycle in range(len(real))]
        usual = np.array([others_real[rows].mean(axis=0) for rows in same_cycle])
        usual_model = np.array([others_model[rows].mean(axis=0) for rows in same_cycle])
        for label, predicted in {
            "the paper's model": model,
            "the mean of the other strokes": usual,
            "the paper's model plus its mean error": model + usual - usual_model,
            "the paper's model through a line on each axis": np.column_stack(
                [np.polyval(line, x) for line, x in zip(lines, model.T, strict=True)]
            ),
        }.items():
            errors.setdefault(label, []).append(predicted - real)
    return {label: rms(np.vstack(each))["velocity_m_s"] for label, each in errors.items()}
