"""How well a swim kept its depth and heading, or its course."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neuromast_core.arrays import Floats

NEAR = 0.3  # m from a waypoint, within which a swim is scored as having passed it
AVERAGING = 3.0  # s of the heading, which is a cycle of the paper's strokes


def holding(track: Floats, period: float) -> Floats:
    """m RMS from the first depth, degrees RMS from the first heading, and m/s along it, [3, ...].

    `track` is x, y, z and the unwrapped heading every `period` s, [moments, ..., 4].
    """
    x, y, z, turned = np.moveaxis(track - track[0], -1, 0)
    mean = sliding_window_view(turned, round(AVERAGING / period), axis=0).mean(axis=-1)
    ahead = ((x[-1] + 1j * y[-1]) * np.exp(-1j * track[0, ..., 3])).real
    off = np.angle(np.exp(1j * mean), deg=True)
    return np.array([rms(z), rms(off), ahead / (period * (len(track) - 1))])


def rms(values: Floats) -> Floats:
    """Along the first axis."""
    root: Floats = np.sqrt(np.square(values).mean(axis=0))
    return root


def misses(path: Floats, waypoints: Floats) -> Floats:
    """m by which a path [moments, 3] missed each waypoint, taking them in order.

    Each is sought from where the path came `NEAR` the one before, until it leaves this one.
    """
    gaps, start = [], 0
    for waypoint in waypoints:
        distance = np.linalg.norm(path[start:] - waypoint, axis=1)
        near = distance <= NEAR
        first = int(near.argmax())
        stay = int(np.append(near[first:], False).argmin())
        gaps.append(distance[first : first + stay if stay else None].min())
        start += first
    return np.array(gaps)
