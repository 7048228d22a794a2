"""A recorded trial's episodes, judged by position where that is known and by lift always."""

from dataclasses import dataclass

import numpy as np

from carl_nav.method.episodes import Episodes, Scoring, contrast, jet_distances
from carl_nav.method.pitot import BACK, FRONT
from neuromast_core.arrays import Flags, Floats, Ints

BASELINE_TIME = 30.0  # s; far longer than a lift, and far shorter than the weather or a drift
DIVE_TIME = 3.0  # s after a stop in open water, in which it may have floated up by itself
SINKING_TIME = 3.0  # s after a lift, in which another is taken for the same jet's
MAD_TO_RMS = 1.4826  # for a normal distribution


@dataclass(frozen=True)
class Traces:
    """One robot, on the stamps of its wall contact messages. What is not known is NaN."""

    time: Floats
    touching: Flags
    thrusting: Flags
    dynamic_pressure: Floats
    depth: Floats
    position: Floats


@dataclass(frozen=True)
class Scores:
    """One value an episode."""

    start: Floats
    end: Floats
    encountered: Flags
    lift: Floats
    """m, the greatest rise."""
    closest: Floats
    """m from the nearest jet; NaN unless position is known throughout."""


def score(traces: Traces, centres: Floats, scoring: Scoring, period: float) -> Scores:
    episodes = Episodes.between_contacts(traces.touching[None])
    # Readings overlap, and the paper looked for an encounter only once a decision.
    decisions = np.diff((traces.time - traces.time[0] + 1e-4) // period, prepend=-1) > 0
    contrasts = np.where(decisions, contrast(traces.dynamic_pressure), 0)
    distance = jet_distances(traces.position, centres).min(axis=1, initial=np.inf)
    untracked = episodes.highest(~np.isfinite(distance) * 1.0) > 0
    return Scores(
        start=traces.time[episodes.first - 1],
        end=traces.time[episodes.last],
        encountered=episodes.highest(contrasts) > scoring.encounter,
        lift=episodes.highest(rise(traces)),
        closest=np.where(untracked, np.nan, episodes.lowest(distance)),
    )


def rise(traces: Traces) -> Floats:
    """m above the depth that the robot is holding, which is the median of its recent depths."""
    stopped_at = np.where(traces.thrusting | traces.touching, -np.inf, traces.time)
    floating = traces.time - np.maximum.accumulate(stopped_at) < DIVE_TIME
    known = np.isfinite(traces.depth) & ~floating
    if not known.any():
        return np.full_like(traces.depth, np.nan)
    time, depth = traces.time[known], traces.depth[known]
    spans = max(round((time[-1] - time[0]) / BASELINE_TIME), 1)
    parts = np.array_split(np.arange(len(time)), min(spans, len(time)))
    held = [np.median(depth[part]) for part in parts]
    baseline = np.interp(traces.time, [time[part].mean() for part in parts], held)
    return np.where(known, baseline - traces.depth, np.nan)


def lifts(traces: Traces, height: float) -> Ints:
    """The number of the lift that holds it at least `height` m up in each sample, or else −1."""
    lifted, numbers = rise(traces) >= height, np.full(len(traces.time), -1)
    numbers[lifted] = np.cumsum(np.diff(traces.time[lifted], prepend=-np.inf) > SINKING_TIME)
    return numbers


def swimming_noise(traces: Traces) -> float | None:
    """Pa RMS a pair, from the median spread, which the jets raise only a little."""
    pressure = traces.dynamic_pressure[traces.thrusting & ~traces.touching]
    difference = pressure[:, FRONT] - pressure[:, BACK]
    difference = difference[np.isfinite(difference)]
    if not len(difference):
        return None
    return float(MAD_TO_RMS * np.median(np.abs(difference)) / np.sqrt(2))
