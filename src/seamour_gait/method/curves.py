"""PCHIP curves with a batch axis.

They equal SciPy's, which takes one set of knots at a time and would cost more than a swim does.
"""

import numpy as np

from neuromast_core.arrays import Floats


class Curves:
    """Fritsch and Butland's monotone cubics: no overshoot, and a continuous first derivative."""

    def __init__(self, times: Floats, values: Floats) -> None:
        """Both are [curves, knots], and each row of `times` rises."""
        self.times, self._spans = times, np.diff(times)
        secants = np.diff(values) / self._spans
        slopes = _slopes(self._spans, secants)
        first, last = slopes[:, :-1], slopes[:, 1:]
        square = (3 * secants - 2 * first - last) / self._spans
        cube = (first + last - 2 * secants) / self._spans**2
        self._pieces = np.stack([times[:, :-1], values[:, :-1], first, square, cube])

    def at(self, time: Floats) -> tuple[Floats, Floats]:
        """Values and their rates, [curves, times]."""
        curves, pieces = self._spans.shape
        passed = time >= self.times.T[1:-1, :, None]
        index = np.arange(curves)[:, None] * pieces + passed.sum(axis=0, dtype=np.int32)
        start, value, slope, square, cube = self._pieces.reshape(5, -1).take(index, axis=1)
        t = time - start
        rate = slope + t * (2 * square + 3 * t * cube)
        return value + t * (slope + t * (square + t * cube)), rate

    def fastest(self) -> tuple[Floats, Floats]:
        """Each curve's greatest absolute rate, exactly, and when it is reached."""
        start, _, slope, square, cube = self._pieces
        vertex = np.divide(-square, 3 * cube, out=np.zeros_like(cube), where=cube != 0)
        t = np.stack([np.zeros_like(start), np.clip(vertex, 0, self._spans), self._spans])
        speed = np.hstack([*np.abs(slope + t * (2 * square + 3 * t * cube))])
        where = np.arange(len(speed)), speed.argmax(axis=1)
        return speed[where], np.hstack([*(start + t)])[where]


def _slopes(spans: Floats, secants: Floats) -> Floats:
    if secants.shape[1] == 1:
        return np.hstack([secants, secants])
    before, after = secants[:, :-1], secants[:, 1:]
    early, late = 2 * spans[:, 1:] + spans[:, :-1], spans[:, 1:] + 2 * spans[:, :-1]
    harmonic_mean = np.divide(
        (early + late) * before * after,
        early * after + late * before,
        out=np.zeros_like(before),
        where=before * after > 0,
    )
    ends = _end_slope(spans, secants), _end_slope(spans[:, ::-1], secants[:, ::-1])
    return np.column_stack([ends[0], harmonic_mean, ends[1]])


def _end_slope(spans: Floats, secants: Floats) -> Floats:
    """Of the parabola through the first three knots, limited so as not to overshoot."""
    near, far, secant = spans[:, 0], spans[:, 1], secants[:, 0]
    slope = ((2 * near + far) * secant - near * secants[:, 1]) / (near + far)
    limited: Floats = np.clip(slope, np.minimum(3 * secant, 0), np.maximum(3 * secant, 0))
    return limited
