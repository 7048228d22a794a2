"""Many wakes made from one recording, so that an observer cannot learn that one by heart."""

import numpy as np

from flow_observer.method.swimmer import TIME_LIMIT, Vectors
from flow_observer.sim.missions import draw_missions
from flow_observer.sim.water import Water
from neuromast_core.arrays import Floats, Ints

SLOT = 2 * TIME_LIMIT  # D/U from the start of one copy to the next
# Each factor is log-uniform between these.
STRENGTH = (0.8, 2.0)
SHORTENING = (0.8, 1.5)
NARROWING = (0.65, 1.4)
HASTE = (0.7, 1.1)
SECOND_COPY = (-0.3, 0.6)  # its weight is uniform between these, and none where that is negative


class StretchedWakes:
    """Wakes one after another in time, and a mission in each.

    Each is a blend of two copies of the recorded wake's disturbance, whose stream function is
    stretched and scaled. So it is still incompressible, though it solves no equation of motion.
    """

    def __init__(self, water: Water, count: int, rng: np.random.Generator) -> None:
        self.region, self.duration = water.region, count * SLOT
        self._first, self._second = _Copies(water, count, rng), _Copies(water, count, rng)
        self._weight = np.maximum(rng.uniform(*SECOND_COPY, count), 0)
        self.missions = draw_missions(count, SLOT, rng)._replace(time=np.arange(count) * SLOT)

    def flow(self, points: Vectors, time: Floats) -> Vectors:
        which, elapsed = (time // SLOT).astype(int), time % SLOT
        first = self._first.disturbance(points, which, elapsed)
        second = self._second.disturbance(points, which, elapsed)
        flow: Vectors = 1 + first + self._weight[which, None] * (second - first / 2)
        return flow


class _Copies:
    def __init__(self, water: Water, count: int, rng: np.random.Generator) -> None:
        low, high = np.log([STRENGTH, SHORTENING, NARROWING, HASTE]).T
        strength, along, across, haste = np.exp(rng.uniform(low, high, (count, len(low)))).T
        self._water, self._shapes = water, np.array([strength, along, across])
        self._rate = np.minimum(along * haste, water.duration / TIME_LIMIT)
        self._phase = rng.random(count) * (water.duration - self._rate * TIME_LIMIT)

    def disturbance(self, points: Vectors, which: Ints, elapsed: Floats) -> Vectors:
        strength, along, across = self._shapes[:, which, None]
        stretched = along * points.real + 1j * across * points.imag
        recorded = self._water.flow(stretched, self._phase[which] + self._rate[which] * elapsed) - 1
        disturbance: Vectors = strength * (recorded.real + 1j * along / across * recorded.imag)
        return disturbance
