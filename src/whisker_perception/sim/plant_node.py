"""The tunnel, the cylinder, the head and its camera, as the world's node runs them."""

import numpy as np

from neuromast.msg import WhiskerDeflections
from tank_trials.graph.stamps import SECOND, nanoseconds, stamped
from tank_trials.world.parts import Simulated
from tank_trials.world.surroundings import Surroundings
from tank_trials.world.truth import Truth
from whisker_perception.method.frame_batches import BATCH_PERIOD, packed
from whisker_perception.method.layout import RATE
from whisker_perception.sim.settings import PlantSettings
from whisker_perception.sim.tunnel import Tunnel
from whisker_perception.sim.wakes import Playback, scenario_wake, whole_cycles

FRAMES = round(BATCH_PERIOD * RATE)
AGES = np.arange(FRAMES)[::-1] / RATE
BATCH_NS = nanoseconds(BATCH_PERIOD)


class Head(Simulated[PlantSettings]):
    period = BATCH_PERIOD

    def setup(self) -> None:
        self._field = scenario_wake(self.settings.flow) if self.settings.source else None
        self._deflections, self._truths = self.output("deflections"), self.output("ground_truth")
        self._truth = Truth(self.frame("cylinder"))

    def reset(self, surroundings: Surroundings) -> None:
        rng, wake = self.random(), None
        if self._field:
            loop = whole_cycles(self._field.file)
            wake = Playback(self._field, rng.uniform(0, loop), mirrored=False, loop=loop)
        self._tunnel, self._elapsed = Tunnel(self.settings, wake, rng), 0

    def step(self, stamp: int) -> None:
        self._elapsed += BATCH_NS
        message = WhiskerDeflections(**packed(AGES, self._tunnel.deflections(FRAMES)))
        message.header.frame_id = self.frame()
        self._deflections.publish(stamped(message, stamp))
        if cylinder := self._tunnel.cylinder:
            x, y = self.settings.origin
            across = float(cylinder.across(np.array(self._elapsed / SECOND)))
            self._truths.publish(self._truth.at(stamp, (x + cylinder.along, y + across, 0.0)))
