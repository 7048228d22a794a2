"""The paper's analytic readouts: a linear fit of the flow along the swimmer's recent path.

In the current body frame, a past sample at (x, y) and time t deviates from the current one by
a·x + b·y + c·t. The lateral difference is then 2ℓ·b. The spatial fit leaves out c.
"""

from dataclasses import dataclass

import numpy as np

from flow_observer.method.history import History
from flow_observer.method.swimmer import ARM, STEP, Vectors, left_and_right
from neuromast_core.arrays import Ints
from neuromast_core.kernels import kernel

FEWEST_SAMPLES = 4
ILL_CONDITIONED = 1e-6  # the normal matrix's determinant over the product of its diagonal


@dataclass(frozen=True)
class Ridge:
    with_time: bool
    penalty: float
    """D², on each coefficient."""

    def __call__(self, history: History) -> Vectors:
        """What to add to the centre flow for the left and right, [batch, 2]."""
        slope: Vectors = np.zeros(len(history.count), complex)
        _lateral_slope(
            history.flow, history.goal, history.facing, history.count, history.newest,
            self.with_time, self.penalty, slope,
        )  # fmt: skip
        return left_and_right(np.zeros_like(slope), slope * (2 * ARM))


# Each has the better penalty of 0.1 and 1 in closed loop, in the cylinder's wake at Re 175.
RIDGES = {
    "spatial_ridge": Ridge(with_time=False, penalty=1.0),
    "spacetime_ridge": Ridge(with_time=True, penalty=0.1),
}


@kernel()
def _lateral_slope(
    flows: Vectors,
    goals: Vectors,
    facings: Vectors,
    count: Ints,
    newest: int,
    with_time: bool,
    penalty: float,
    slope: Vectors,
) -> None:
    for b in range(len(count)):
        xx = yy = tt = penalty
        xy = xt = yt = 0.0
        along_x = along_y = along_t = 0j
        for lag in range(1, count[b]):
            then = newest - lag
            turned = facings[b, then] * facings[b, newest].conjugate()
            # The target stands still, so the goal tells where the swimmer was.
            place = goals[b, newest] - goals[b, then] * turned
            change = flows[b, then] * turned - flows[b, newest]
            x, y, t = place.real, place.imag, -lag * STEP * with_time
            xx, yy, tt = xx + x * x, yy + y * y, tt + t * t
            xy, xt, yt = xy + x * y, xt + x * t, yt + y * t
            along_x += x * change
            along_y += y * change
            along_t += t * change
        # The middle row of the normal matrix's adjugate.
        by_x, by_y, by_t = xt * yt - xy * tt, xx * tt - xt * xt, xy * xt - xx * yt
        determinant = xy * by_x + yy * by_y + yt * by_t
        if count[b] >= FEWEST_SAMPLES and determinant > ILL_CONDITIONED * xx * yy * tt:
            slope[b] = (by_x * along_x + by_y * along_y + by_t * along_t) / determinant
