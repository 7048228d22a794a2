"""The node that is the tunnel, the cylinder, the head and its camera."""

import numpy as np
from nav_msgs.msg import Odometry

from neuromast.msg import WhiskerDeflections
from tank_trials.graph.cadence import Cadence
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import SECOND, nanoseconds, stamped
from whisker_perception.method.frame_batches import BATCH_PERIOD, packed
from whisker_perception.method.layout import RATE
from whisker_perception.sim.settings import PlantSettings
from whisker_perception.sim.tunnel import Tunnel
from whisker_perception.sim.wakes import Playback, scenario_wake, whole_cycles

FRAMES = round(BATCH_PERIOD * RATE)
AGES = np.arange(FRAMES)[::-1] / RATE
BATCH_NS = nanoseconds(BATCH_PERIOD)


class PlantNode(TrialNode[PlantSettings]):
    def setup(self) -> None:
        self._field = scenario_wake(self.settings.flow) if self.settings.source else None
        self._deflections, self._truths = self.output("deflections"), self.output("ground_truth")
        self._truth = Odometry(child_frame_id=self.frame("cylinder"))
        self._truth.header.frame_id = "tank"
        self.reset()
        self._tunnel.deflections(FRAMES)  # so that the kernel is loaded before the trial begins
        self.follow_time(self._tick, BATCH_PERIOD / 4)

    def reset(self) -> None:
        rng, wake = self.random(), None
        if self._field:
            loop = whole_cycles(self._field.file)
            wake = Playback(self._field, rng.uniform(0, loop), mirrored=False, loop=loop)
        self._tunnel = Tunnel(self.settings, wake, rng)
        self._batches: Cadence | None = None
        self._elapsed = 0

    def _tick(self, now: int) -> None:
        self._batches = self._batches or self.cadence(BATCH_NS, now)
        for stamp in self._batches.due(now):
            self._elapsed += BATCH_NS
            self._publish(stamp)

    def _publish(self, stamp: int) -> None:
        message = WhiskerDeflections(**packed(AGES, self._tunnel.deflections(FRAMES)))
        message.header.frame_id = self.frame()
        self._deflections.publish(stamped(message, stamp))
        if cylinder := self._tunnel.cylinder:
            place, (x, y) = self._truth.pose.pose.position, self.settings.origin
            place.x = x + cylinder.along
            place.y = y + float(cylinder.across(np.array(self._elapsed / SECOND)))
            self._truths.publish(stamped(self._truth, stamp))
