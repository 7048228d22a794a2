"""How near an estimator comes to the truth."""

from collections.abc import Sequence

import numpy as np

from neuromast_core.arrays import Floats
from whisker_perception.method.estimates import Estimate, Estimator
from whisker_perception.method.layout import ALONG_TIME
from whisker_perception.method.recording import Recording, free_stream, positions, with_source

BOX = np.array([0.02, 0.06])  # m to each side of the truth: the paper's "2 cm × 6 cm"
HOP = 3  # s between windows


def accuracy(estimate: Estimate, truth: Floats) -> dict[str, float]:
    error = np.abs(estimate.position - truth)
    return {
        "mae_x_m": float(error[:, 0].mean()),
        "mae_y_m": float(error[:, 1].mean()),
        "coverage90": float(estimate.holds(truth).mean()),
        "within_2x6_cm": float((error <= BOX).all(axis=1).mean()),
    }


def correlation(outputs: Floats, targets: Floats) -> float | None:
    """The paper's R, equation 8. None if either never varies."""
    varied = len(targets) > 1 and np.ptp(outputs) > 0 and np.ptp(targets) > 0
    return float(np.corrcoef(outputs, targets)[0, 1]) if varied else None


def estimates(estimator: Estimator, recordings: Sequence[Recording]) -> list[Estimate]:
    """Of each recording's windows."""
    return [estimator.estimate(each.windows(ALONG_TIME, HOP)) for each in recordings]


def score(estimator: Estimator, recordings: Sequence[Recording]) -> dict[str, float | None]:
    """A window in which it feels no wake, or is in doubt, is still scored by its position."""
    scores: dict[str, float | None] = {}
    if sourced := with_source(recordings):
        each = estimates(estimator, sourced)
        truth = np.repeat(positions(sourced), [len(part.wake) for part in each], axis=0)
        pooled = Estimate._make(map(np.concatenate, zip(*each, strict=True)))
        scores |= {"windows": len(truth), "unanswered": float((~pooled.known).mean())}
        if pooled.known.any():
            answered, truth = Estimate._make(p[pooled.known] for p in pooled), truth[pooled.known]
            scores |= accuracy(answered, truth) | {"detected": float(answered.wake.mean())}
            scores["turned_down"] = float(answered.doubt.astype(bool).mean())
            for axis, name in enumerate("xy"):
                scores[f"r_{name}"] = correlation(answered.position[:, axis], truth[:, axis])
    if free := free_stream(recordings):
        alarms = np.concatenate([part.wake for part in estimates(estimator, free)])
        scores["false_alarms"] = float(alarms.mean())
    return scores
