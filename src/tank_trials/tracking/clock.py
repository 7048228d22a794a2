"""The offset between a video's clock and a run's, from the wall contacts that both show."""

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from tank_trials.analysis.findings import Series
from tank_trials.graph.scenario import MAX_DURATION

STEP = 0.05  # s
NEAR = 0.02  # m beyond its closest approaches, within which the robot is taken to be at a wall
LEAST_CONTACTS = 3
LEAST_MATCH = 0.5  # time at a wall in both, over time at a wall in either
RIVAL_DISTANCE = 3.0  # s from the best offset at which another is a different answer
RIVAL_MATCH = 0.8  # of the best match


def find_offset(track: Series, contacts: Series, tank: tuple[float, float]) -> float:
    """s to add to the track's times. `contacts` is 1 in its first column while at a wall."""
    if contacts.time[-1] - contacts.time[0] > MAX_DURATION:
        raise InputError("the run's clock leaps too far to synchronise the video; give --offset")
    clearance = np.minimum(track.values, np.array(tank) - track.values).min(axis=1)
    near = clearance < np.quantile(clearance, 0.02) + NEAR
    seen, filmed = _on_grid(Series(track.time, near[:, None] * 1.0))
    felt, recorded = _on_grid(contacts)
    if min(np.count_nonzero(np.diff(s) > 0) for s in (seen, felt)) < LEAST_CONTACTS:
        raise InputError(
            f"fewer than {LEAST_CONTACTS} wall contacts cannot synchronise the video; give --offset"
        )

    both = _overlap(felt, seen)
    either = _overlap(felt, filmed) + _overlap(recorded, seen) - both
    enough = _overlap(recorded, filmed) >= min(filmed.sum(), recorded.sum()) / 2
    match = np.where(enough, both / np.maximum(either, 1), 0)
    lags = np.arange(1 - len(seen), len(felt)) * STEP
    # Contacts that look longer than they felt give a flat top, whose middle is the answer.
    best = np.abs(lags - lags[match.argmax()]) < RIVAL_DISTANCE
    top = best & (match >= 0.98 * match.max())
    if match.max() < LEAST_MATCH or match[~best].max(initial=0) > RIVAL_MATCH * match.max():
        raise InputError(
            "the track's wall contacts do not match the run's at any one offset; check that it "
            "is this run's video and its frame rate, or give --offset"
        )
    return float(contacts.time[0] - track.time[0] + lags[top].mean())


def _overlap(fixed: Floats, moving: Floats) -> Floats:
    """The ones that coincide at each lag. Importing `scipy.signal` would take longer than this."""
    lags = len(fixed) + len(moving) - 1
    size = 1 << lags.bit_length()
    product = np.fft.rfft(fixed, size) * np.fft.rfft(moving[::-1], size)
    return np.fft.irfft(product, size)[:lags].round()


def _on_grid(series: Series) -> tuple[Floats, Floats]:
    """1 where it is at a wall, and 1 where that is known."""
    values = series.at(np.arange(series.time[0], series.time[-1], STEP))[:, 0]
    return (values > 0.5) * 1.0, np.isfinite(values) * 1.0
