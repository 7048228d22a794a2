"""The bright spots of a frame, to a fraction of a pixel."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from neuromast_core.arrays import Floats, Ints

Frame = NDArray[np.uint8]
"""Grey levels, [rows, columns]."""

FEWEST_PIXELS = 3  # fewer are a hot pixel
FAINTEST = 20  # grey levels above the background
THRESHOLD = 0.15  # of the way from the background to the brightest pixel


class Spots(NamedTuple):
    centres: Floats
    """(column, row), [spots, 2]. Pixel centres are whole numbers."""
    light: Floats
    """The grey levels above the threshold, summed."""


def suitable_threshold(frame: Frame) -> int:
    background = float(np.median(frame[::8, ::8]))
    return min(int(background + max(THRESHOLD * (frame.max() - background), FAINTEST)), 254)


def find_spots(frame: Frame, threshold: int) -> Spots:
    """Centroids of the light above `threshold`, which fades to nothing at a spot's edge."""
    # Few rows and columns hold any light, so the rest are dropped before anything is labelled.
    rows = _lit(frame.max(axis=1), threshold)
    strip = frame[rows]
    if np.count_nonzero(strip > threshold) > frame.size / 2:  # glare, or too low a threshold
        return Spots(np.empty((0, 2)), np.empty(0))
    columns = _lit(strip.max(axis=0), threshold)
    patch = strip[:, columns]
    labels = np.empty(patch.shape, np.int32)
    ndimage.label(patch > threshold, np.ones((3, 3), bool), output=labels)
    row, column = np.nonzero(labels)
    spot, excess = labels[row, column] - 1, patch[row, column] - float(threshold)
    light, *moments = (np.bincount(spot, excess * w) for w in (1, columns[column], rows[row]))
    kept = np.bincount(spot) >= FEWEST_PIXELS
    return Spots((np.array(moments) / light).T[kept], light[kept].astype(float))


def _lit(brightest: NDArray[np.uint8], threshold: int) -> Ints:
    """With a dark line after each lit run, which keeps spots apart."""
    lit = brightest > threshold
    return np.flatnonzero(np.append(True, lit[1:] | lit[:-1]))
