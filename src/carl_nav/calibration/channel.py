"""The pitot constant from a sweep of a water channel's speed: the paper's figure 1B."""

from dataclasses import dataclass

import numpy as np

from carl_nav.method.pitot import Probe, pitot_speed
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError

FEWEST_SPEEDS = 3
LARGEST_MISFIT = 0.1  # of the span of ΔP, RMS over the speeds


@dataclass(frozen=True)
class ChannelFit:
    probe: Probe
    offset: float
    """Pa that the pair reads in still water."""
    speeds: Floats
    """m/s, each of the channel's once."""
    measured: Floats
    """m/s that the fitted probe reads at each."""


def fit_channel(speed: Floats, difference: Floats, density: float) -> ChannelFit:
    """Least squares of ΔP = offset + ρU²/(2C²), over rows of U in m/s and ΔP in Pa."""
    speeds, group, counts = np.unique(speed, return_inverse=True, return_counts=True)
    if len(speeds) < FEWEST_SPEEDS:
        raise InputError(f"a sweep needs {FEWEST_SPEEDS} speeds, and this has {len(speeds)}")
    means = np.bincount(group, difference) / counts
    stagnation = density * speeds * np.abs(speeds) / 2
    gain, offset = np.polyfit(stagnation, means, 1)
    if gain <= 0 or not np.ptp(means):
        raise InputError("ΔP does not rise with speed; are exposed and shielded swapped?")
    misfit = means - offset - gain * stagnation
    if misfit.std() > LARGEST_MISFIT * np.ptp(means):
        worst = np.abs(misfit).argmax()
        raise InputError(
            f"ΔP does not follow the square of speed: at {speeds[worst]:g} m/s it is "
            f"{abs(misfit[worst]):.0f} Pa off the fit"
        )
    if not 0.1 <= 1 / gain <= 2:
        raise InputError(
            f"C² comes out as {1 / gain:.3g}, where a probe has 0.3 to 1; "
            "give each column's unit in the header, as `dp (mbar)`"
        )
    probe = Probe(coefficient_squared=round(1 / gain, 4), density=density)
    return ChannelFit(probe, float(offset), speeds, pitot_speed(means - offset, probe))
