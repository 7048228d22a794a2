"""The statistics of a round jet where it crosses a plane."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from neuromast_core.arrays import Floats

SLOWEST = 1e-2  # m/s; with less at its centre, the jet has not reached the plane


class RadialProfile(NamedTuple):
    """The upward speed over time and round the axis, in rings one cell wide."""

    radius: Floats
    mean: Floats
    rms: Floats


def radial_profile(x: Floats, y: Floats, upflow: Iterable[Floats]) -> RadialProfile:
    """From frames [y, x] of a jet with its axis at x = y = 0, out to the nearest wall."""
    radius = np.hypot(*np.meshgrid(x, y))
    sums = np.zeros((3, *radius.shape))
    for w in upflow:
        sums += [np.ones_like(w), w, w**2]
    mean, square = sums[1:] / sums[0]

    inside = radius < min(x[-1], y[-1])
    rings = (radius[inside] / (x[1] - x[0])).astype(int)
    radius, mean, variance = (
        np.bincount(rings, value[inside]) / np.bincount(rings)
        for value in (radius, mean, np.maximum(square - mean**2, 0))
    )
    return RadialProfile(radius, mean, np.sqrt(variance))


def profile_figures(x: Floats, y: Floats, upflow: Iterable[Floats]) -> dict[str, float | None]:
    """The centre's speed, the radius at half that speed, and the centre's RMS over its mean."""
    radius, mean, rms = radial_profile(x, y, upflow)
    centre, outer = float(mean[0]), int(np.argmax(mean < mean[0] / 2))
    if centre < SLOWEST or not outer:
        return {"centre_speed": centre, "half_width": None, "turbulence": None}
    either_side = [outer, outer - 1]
    return {
        "centre_speed": centre,
        "half_width": float(np.interp(centre / 2, mean[either_side], radius[either_side])),
        "turbulence": float(rms[0] / centre),
    }
