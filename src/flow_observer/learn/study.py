"""The paper's experiments and ours, as a list of jobs and the numbers made of their results."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from flow_observer.learn import paper
from flow_observer.learn.bootstrap import simultaneous_intervals
from flow_observer.learn.experiments import Experiments
from flow_observer.method.interfaces import INTERFACES
from flow_observer.sim.conditions import DEVELOPMENT, HELD_OUT, SOURCE, UNSEEN, Condition
from neuromast_core.arrays import Floats
from neuromast_core.jobs import Study
from neuromast_core.seeds import stream
from neuromast_core.terminal import Advance

STUDY_VERSION = 1
EVERYWHERE = ("direct", "current", "history", "best")
OBSERVERS = ("history", "best")
HARDEST = Condition("triangle", 240)
REPLACED = (*product(HELD_OUT, ("history", "full", "spatial_ridge")), (HARDEST, "history"))
COMPONENTS = ("mean", "difference")
PERTURBED = (SOURCE, *DEVELOPMENT)
TIMINGS = ("persistent", "resampled")
CONTRASTS = {  # weights of current, history, goal_yaw and full
    "FM − M": (0, 0, -1, 1),
    "FM − F": (0, -1, 0, 1),
    "FM − C": (-1, 0, 0, 1),
    "interaction": (1, -1, -1, 1),
}

Numbers = dict[str, Any]


def run_study(experiments: Experiments, study: Study, advance: Advance) -> Numbers:
    """Rates are fractions, and a contrast is [estimate, lower bound, upper bound]."""
    # In order of wake, since a worker keeps only the last in memory.
    planned = sorted(_plan(), key=lambda job: job[1])
    jobs = {str(job): partial(getattr(experiments, job[0]), *job[1:]) for job in planned}
    results = study.run(jobs, advance)

    def arrivals(*job: object) -> Floats:
        return np.array(results[str(job)], float)

    rng = stream(experiments.seed, "bootstrap")

    def interval(contrast: Floats) -> list[float]:
        return list(simultaneous_intervals(contrast[None], rng)[0].tolist())

    def loss(kind: str, name: str, to: str) -> list[float]:
        each = [arrivals("plain", c, to) - arrivals(kind, c, name) for c in UNSEEN]
        return interval(np.mean(each, axis=0))

    return {
        "version": STUDY_VERSION,
        "missions": experiments.missions,
        "seed": experiments.seed,
        "success": {
            str(c): {name: arrivals("plain", c, name).mean() for name in _interfaces(c)}
            for c in UNSEEN
        },
        "odometry": {
            str(c): {name: arrivals("odometry", c, name).mean() for name in OBSERVERS}
            for c in UNSEEN
        },
        "loss_to_direct": {name: loss("plain", name, "direct") for name in EVERYWHERE[1:]},
        "loss_to_odometry": {name: loss("odometry", name, name) for name in OBSERVERS},
        "reconstruction": {
            str(c): results[str(("reconstruction", c))] for c in (*HELD_OUT, HARDEST)
        },
        "replacement": {
            f"{c}, {name}": {"neither": arrivals("plain", c, name).mean()}
            | {part: arrivals("replaced", c, name, part).mean() for part in COMPONENTS}
            for c, name in REPLACED
        },
        "perturbation": {
            str(c): {
                timing: interval(
                    arrivals("perturbed", c, "common", timing)
                    - arrivals("perturbed", c, "differential", timing)
                )
                for timing in TIMINGS
            }
            for c in PERTURBED
        },
        "contrasts": _contrasts(partial(arrivals, "plain"), rng),
        "paper_percent": {
            "success": paper.SUCCESS,
            "replacement": paper.REPLACEMENT,
            "perturbation": paper.PERTURBATION,
            "contrasts": paper.CONTRASTS,
        },
    }


def _interfaces(condition: Condition) -> tuple[str, ...]:
    return tuple(INTERFACES) if condition in HELD_OUT else EVERYWHERE


def _plan() -> Iterator[tuple[Any, ...]]:
    """The method of `Experiments`, and then its arguments."""
    yield from (("plain", c, name) for c in UNSEEN for name in _interfaces(c))
    yield from product(["odometry"], UNSEEN, OBSERVERS)
    yield from product(["reconstruction"], (*HELD_OUT, HARDEST))
    yield from (("replaced", *which, part) for which in REPLACED for part in COMPONENTS)
    yield from product(["perturbed"], PERTURBED, ("common", "differential"), TIMINGS)


def _contrasts(arrivals: Callable[[Condition, str], Floats], rng: np.random.Generator) -> Numbers:
    """All eight intervals hold together."""
    readouts, weights = ("current", "history", "goal_yaw", "full"), np.array([*CONTRASTS.values()])
    rows = np.vstack([weights @ [arrivals(c, name) for name in readouts] for c in HELD_OUT])
    intervals = iter(simultaneous_intervals(rows, rng).tolist())
    return {str(c): {name: next(intervals) for name in CONTRASTS} for c in HELD_OUT}
