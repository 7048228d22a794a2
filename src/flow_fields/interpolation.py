"""The kernel that samples stored frames: linear in x, y and time."""

import numpy as np

from neuromast_core.arrays import Floats, Ints
from neuromast_core.kernels import kernel

ON_NODE = 1e-6  # of a step; a point this near a node takes nothing from a masked neighbour


@kernel(fastmath={"contract"})
def add_samples(
    velocity: Floats,
    points: Floats,
    moments: Ints,
    frames: Floats,
    slots: Ints,
    blend: Floats,
    corners: Floats,
    spacing: Floats,
    fade: float,
) -> int:
    """Add the field at `points` [n, 2] to `velocity` [n, 3], and count the points outside it.

    Point p is at moment m = moments[p], a fraction blend[m] of the way from frames[slots[m, 0]]
    to frames[slots[m, 1]], each [y, x, 3]. Points take turns through `corners` [k, 2] for where
    the first node lies. Over the last `fade` cells before an edge, the field falls to nothing.
    """
    last_x, last_y = frames.shape[2] - 1, frames.shape[1] - 1
    per_x, per_y = 1 / spacing[0], 1 / spacing[1]
    outside, corner = 0, -1
    for p in range(len(points)):
        corner = corner + 1 if corner + 1 < len(corners) else 0
        x = (points[p, 0] - corners[corner, 0]) * per_x
        y = (points[p, 1] - corners[corner, 1]) * per_y
        if not (-ON_NODE < x < last_x + ON_NODE / 2 and -ON_NODE < y < last_y + ON_NODE / 2):
            outside += 1
            continue
        weight = min(min(x, last_x - x, y, last_y - y) / fade, 1.0) if fade else 1.0

        # Unsigned indices spare Numba its check for negative ones.
        i, j = np.uint32(x + ON_NODE), np.uint32(y + ON_NODE)
        right, up = x - i, y - j
        i1, j1 = np.uint32(i + (right > ON_NODE)), np.uint32(j + (up > ON_NODE))
        moment = np.uint32(moments[p])
        for side in range(2):
            f = np.uint32(slots[moment, side])
            share = weight * (blend[moment] if side else 1 - blend[moment])
            for c in range(3):
                low = frames[f, j, i, c] + right * (frames[f, j, i1, c] - frames[f, j, i, c])
                high = frames[f, j1, i, c] + right * (frames[f, j1, i1, c] - frames[f, j1, i, c])
                velocity[p, c] += share * (low + up * (high - low))
    return outside
