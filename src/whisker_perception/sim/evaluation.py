"""Scoring estimators on the same recordings: as they were trained, and under stress."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.terminal import Advance, unseen
from neuromast_core.threads import one_thread
from whisker_perception.method.estimates import Estimate, Estimator
from whisker_perception.method.follower import follow
from whisker_perception.method.layout import ALONG_TIME, WHISKERS
from whisker_perception.method.recording import Recording, positions
from whisker_perception.method.scores import accuracy, score
from whisker_perception.settings import UPDATE_PERIOD, EstimatorSettings
from whisker_perception.sim.campaign import Campaign
from whisker_perception.sim.settings import CYLINDER_DIAMETER, STREAM_SPEED
from whisker_perception.sim.whiskers import rest_positions

FASTER = 1.1 * STREAM_SPEED
DRIFT = 0.005  # m/s of the moving source
POSITIONS_A_FREE, POSITIONS_A_FASTER, POSITIONS_A_MOVING = 6, 2, 6  # for one recording of each


@dataclass(frozen=True)
class Trials:
    recordings: Sequence[Recording]
    stresses: Mapping[str, Sequence[Recording]]
    moving: Sequence[tuple[Recording, Floats]] = ()


def recorded_trials(recordings: Sequence[Recording], stress: bool) -> Trials:
    """The recordings take turns at which whisker they lose."""
    if not stress:
        return Trials(recordings, {})
    lost = [each.without(n % WHISKERS) for n, each in enumerate(recordings)]
    return Trials(recordings, {"lost_whisker": lost})


def simulated_trials(
    campaign: Campaign, count: int, stress: bool, advance: Advance = unseen
) -> Trials:
    share = 0.6 if stress else 1.0
    free = -(-count // POSITIONS_A_FREE)
    trials = recorded_trials(campaign.record(count, free, lambda f: advance(share * f)), stress)
    if not stress:
        return trials
    fewer, fewer_free = (-(-number // POSITIONS_A_FASTER) for number in (count, free))
    retared = campaign.record(fewer, fewer_free, lambda f: advance(share + 0.3 * f), speed=FASTER)
    bent = (rest_positions(STREAM_SPEED) - rest_positions(FASTER))[:, 1]
    faster = [replace(each, deflection=each.deflection + bent) for each in retared]
    starts = campaign.positions(-(-count // POSITIONS_A_MOVING))
    return Trials(
        trials.recordings,
        {**trials.stresses, "faster_stream": faster, "faster_stream_new_rest": retared},
        [campaign.moving(f"moving_{n}", start, DRIFT) for n, start in enumerate(starts)],
    )


@one_thread()
def evaluate(estimator: Estimator, trials: Trials, advance: Advance = unseen) -> dict[str, Any]:
    result: dict[str, Any] = score(estimator, trials.recordings)
    for done, (name, recordings) in enumerate(trials.stresses.items(), 1):
        advance(done / (len(trials.stresses) + 2))
        result[name] = score(estimator, recordings)
    if trials.moving:
        result["moving"] = _following(estimator, trials.moving)
    return result


def _following(
    estimator: Estimator, moving: Sequence[tuple[Recording, Floats]]
) -> dict[str, float]:
    """Against where the source is at that moment, from when the first window is full."""
    recordings, paths = zip(*moving, strict=True)
    deflections = np.array([each.deflection for each in recordings])
    first = ALONG_TIME // UPDATE_PERIOD - 1
    followed = follow(estimator, EstimatorSettings(), deflections)
    found = Estimate._make(np.concatenate(part[first:]) for part in followed)
    x = np.array(paths).T[first:]
    truth = np.column_stack([x.ravel(), np.tile(positions(recordings)[:, 1], len(x))])
    across = np.abs(found.position - truth)[:, 0]
    return accuracy(found, truth) | {
        "worst_x_m": float(across.max()),
        "within_diameter": float((across <= CYLINDER_DIAMETER).mean()),
    }


def described(name: str, scores: Mapping[str, Any]) -> str:
    """A line for the scores, and one for each stress."""
    phrases: dict[str, Callable[[float], str]] = {
        "mae_x_m": lambda value: f"off by {100 * value:.2f} cm across",
        "mae_y_m": lambda value: f"{100 * value:.2f} cm along",
        "within_2x6_cm": "{:.0%} within 2 × 6 cm".format,
        "coverage90": "{:.0%} in the 90% region".format,
        "within_diameter": "{:.1%} within a diameter across".format,
        "worst_x_m": lambda value: f"{100 * value:.1f} cm at worst",
        "false_alarms": "{:.0%} false alarms".format,
        "turned_down": lambda value: f"{value:.1%} turned down" if value else "",
        "unanswered": lambda value: f"{value:.0%} unanswered" if value else "",
    }
    said = filter(None, (phrase(scores[key]) for key, phrase in phrases.items() if key in scores))
    stresses = (
        described("  " + key.replace("_", " "), value)
        for key, value in scores.items()
        if isinstance(value, dict)
    )
    return "\n".join([f"{name}: {', '.join(said)}", *stresses])
