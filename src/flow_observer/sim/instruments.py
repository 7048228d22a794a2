"""What a real swimmer would have in place of ambient flow: relative readings, and odometry."""

from collections import deque

import numpy as np

from flow_observer.method.compensation import Odometry, Probed
from flow_observer.method.swimmer import PROBES, STEP, Vectors, keep_rows
from flow_observer.sim.plant import Plant
from neuromast_core.arrays import Flags


class Instruments:
    """Odometry has white noise on its velocity, whose sum is the drift of its position.

    It comes `delay` steps late. Until it catches up, it repeats its first reading.
    """

    def __init__(self, plant: Plant, delay: int) -> None:
        self._plant = plant
        self._drift = np.zeros_like(plant.position)
        self._under_way: deque[Odometry] = deque(maxlen=delay + 1)

    def read(self, probe_noise: Vectors, odometry_noise: Vectors) -> tuple[Probed, Odometry]:
        """Once a step, with noise in U of [batch, 3] and [batch]."""
        plant = self._plant
        own = plant.velocity[:, None] + 1j * plant.yaw_rate[:, None] * PROBES
        self._drift = self._drift + STEP * odometry_noise * plant.facing
        position, velocity = plant.position + self._drift, plant.velocity + odometry_noise
        self._under_way.append(Odometry(position, plant.facing, velocity))
        return Probed(plant.flow - own + probe_noise, plant.yaw_rate), self._under_way[0]

    def keep(self, rows: Flags) -> None:
        keep_rows(self, rows)
