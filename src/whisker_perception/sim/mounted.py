"""The whisker head on a mount."""

import numpy as np

from neuromast.msg import WhiskerDeflections
from neuromast_core.arrays import Floats
from tank_trials.graph.stamps import stamped
from tank_trials.world.parts import Mounted
from tank_trials.world.sensor import Ride
from whisker_perception.method.frame_batches import BATCH_PERIOD, packed
from whisker_perception.method.layout import RATE
from whisker_perception.mounted import WhiskerMount
from whisker_perception.sim.whiskers import POINTS, SHADOWED, SWAPPED, Whiskers, rest_positions


class WhiskerHead:
    """A `Sensor`, whose samples must be the camera's frames."""

    def __init__(self, settings: WhiskerMount, batch: int, rng: np.random.Generator) -> None:
        self._whiskers = Whiskers(settings, batch, *rng.spawn(2))
        self._rest = rest_positions(settings.rest_speed)

    def read(self, ride: Ride) -> Floats:
        """m aft of each tip's rest position, [samples, batch, whiskers]."""
        flow = ride.relative_flow(POINTS.reshape(-1, 3))[..., SWAPPED]
        water = flow.reshape(*flow.shape[:2], *POINTS.shape) * SHADOWED
        water *= 1 + self._whiskers.vibrate(len(water))[..., None, None]
        return self._rest[:, 1] - self._whiskers.tips(water)[..., 1]


class MountedWhiskers(Mounted[WhiskerMount]):
    period, samples = BATCH_PERIOD, round(BATCH_PERIOD * RATE)

    def setup(self) -> None:
        self._output = self.output("deflections")

    def reset(self) -> None:
        self._head = WhiskerHead(self.settings, 1, self.random())

    def publish(self, stamp: int, ride: Ride) -> None:
        ages = ride.times[-1] - ride.times
        message = WhiskerDeflections(**packed(ages, self._head.read(ride)[:, 0]))
        message.header.frame_id = self.frame(self.name)
        self._output.publish(stamped(message, stamp))
