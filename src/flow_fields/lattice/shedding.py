"""What the forces on a body say about its shedding. Forces are [samples, 2]: drag and lift."""

from itertools import pairwise

import numpy as np

from neuromast_core.arrays import Floats, Ints

CYCLES_COMPARED = 8
DRIFT = 0.005  # of the lift's amplitude and of the drag, between two halves of those cycles
FAINTEST_LIFT = 1e-3  # a coefficient below this is a steady wake
STEADY_SPAN = 60.0  # D/U for which it must stay so
PADDING = 2**18  # samples of the spectrum


def has_settled(forces: Floats, interval: float) -> bool:
    """Whether lift and drag have stopped drifting, or drift less than their cycles scatter."""
    span = round(STEADY_SPAN / interval)
    if len(forces) > span and np.ptp(forces[-span:, 1]) < 2 * FAINTEST_LIFT:
        return True
    starts = _cycle_starts(forces[:, 1])[-CYCLES_COMPARED - 1 :]
    if len(starts) <= CYCLES_COMPARED:
        return False
    cycles = np.array([(forces[a:b, 0].mean(), forces[a:b, 1].max()) for a, b in pairwise(starts)])
    early, late = cycles.reshape(2, -1, 2).mean(axis=1)
    # Second differences see the irregularity of a turbulent wake, but not a smooth approach.
    scatter = np.median(np.abs(np.diff(cycles, 2, axis=0)), axis=0) / 2
    return bool((np.abs(late - early) <= np.maximum(DRIFT * late, scatter)).all())


def coefficients(forces: Floats, interval: float) -> dict[str, float | None]:
    """Strouhal number, mean drag and RMS lift, over whole cycles. `interval` is in D/U.

    The Strouhal number is None if the record holds less than two cycles.
    """
    starts, strouhal = _cycle_starts(forces[:, 1]), None
    if len(starts) > 2 and forces[:, 1].std() > FAINTEST_LIFT:
        lift = (forces[:, 1] - forces[:, 1].mean()) * np.hanning(len(forces))
        size = max(PADDING, len(lift))
        strouhal = float(np.fft.rfftfreq(size, interval)[np.abs(np.fft.rfft(lift, size)).argmax()])
        forces = forces[starts[0] : starts[-1]]
    return {
        "strouhal": strouhal,
        "drag": float(forces[:, 0].mean()),
        "lift_rms": float(forces[:, 1].std()),
    }


def _cycle_starts(lift: Floats) -> Ints:
    """Where the lift rises through zero, having been clearly below it and going clearly above."""
    clear = np.flatnonzero(np.abs(lift) > 0.3 * lift[len(lift) // 2 :].std())
    before_rise = clear[:-1][np.diff(np.sign(lift[clear])) > 0]
    positive = np.flatnonzero(lift > 0)
    starts: Ints = positive[np.searchsorted(positive, before_rise)]
    return starts
