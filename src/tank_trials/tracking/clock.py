"""The wall contacts that a video and a run both show: their clocks' offset, and a check on it."""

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
AT_WALL = 0.15  # m: half a robot, and what a camera's perspective adds; less in a small tank
CONTACT_SLACK = 0.3  # s by which the clocks may differ
MOST_ASTRAY = 0.2  # of the contacts, which may be with something other than a wall


def find_offset(track: Series, contacts: Series, tank: tuple[float, float]) -> float:
    """s to add to the track's times. `contacts` is 1 in its first column while at a wall."""
    if contacts.time[-1] - contacts.time[0] > MAX_DURATION:
        raise InputError("the run's clock leaps too far to synchronise the video; give --offset")
    clearance = _clearance(track.values, tank)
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
            "is this run's video, and its scale and frame rate, or give --offset"
        )
    return float(contacts.time[0] - track.time[0] + lags[top].mean())


def check_contacts(track: Series, contacts: Series, tank: tuple[float, float]) -> None:
    """Refuses a track, on the run's clock, that is in open water when the robot felt a wall."""
    touching = contacts.values[:, 0] > 0.5
    began = contacts.time[touching & np.diff(touching, prepend=False)]
    around = [track.at(began + lag) for lag in np.linspace(-CONTACT_SLACK, CONTACT_SLACK, 7)]
    gaps = np.min([_clearance(positions, tank) for positions in around], axis=0)
    gaps = gaps[np.isfinite(gaps)]
    astray = gaps[gaps > min(AT_WALL, min(tank) / 8)]
    if len(astray) >= LEAST_CONTACTS and len(astray) > MOST_ASTRAY * len(gaps):
        raise InputError(
            f"at {len(astray)} of the {len(gaps)} wall contacts that the robot felt, the track is "
            f"in open water, up to {astray.max():.2f} m from a wall; check the scale, the origin, "
            "--axes and --offset, or give --no-check-walls if it really met things there"
        )


def _clearance(positions: Floats, tank: tuple[float, float]) -> Floats:
    """m to the nearest wall."""
    clearance: Floats = np.minimum(positions, np.array(tank) - positions).min(axis=1)
    return clearance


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
