"""Camera frames in; deflections out. It never puts the frames themselves on the graph."""

from pathlib import Path

import numpy as np

from neuromast.msg import WhiskerDeflections
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from tank_trials.graph.external import Awaited
from tank_trials.graph.health import Health
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import SECOND, stamped
from tank_trials.graph.system import EXTERNAL, Topic
from tank_trials.tracking.feed import Feed
from whisker_perception.datasets.tip_tables import read_rest
from whisker_perception.devices.camera import NEEDS
from whisker_perception.method.estimates import FEWEST_SEEN
from whisker_perception.method.frame_batches import BATCH_PERIOD, packed
from whisker_perception.method.layout import SLOWEST_RATE
from whisker_perception.method.tracker import TipTracker
from whisker_perception.settings import TrackerSettings

SLOW = 0.9  # of the rate that it should have, below which a camera is reported
IMAGE = Topic("sensors/image", "sensor_msgs/msg/Image", "driver", None, "sensor", "")


class TrackerNode(TrialNode[TrackerSettings]):
    required = ("rest",)

    def setup(self) -> None:
        settings = self.settings
        assert settings.rest
        rest = read_rest(settings.rest)
        tracker = TipTracker(settings, rest)
        self._feed = Feed(
            self,
            self._source(),
            NEEDS,
            settings.rate,
            lambda time, frame: rest[:, 1] - tracker.update(frame, time)[:, 1],
        )
        self._camera = self._feed.camera
        self._driver = Awaited(self, {self._camera.name: IMAGE}, {}, drivers=True)
        self._deflections, self._health = self.output("deflections"), Health(self)
        self._counted: list[int] = []  # the stamps of the frames since its rate was last measured
        self._measured_rate: float | None = None
        self.follow_time(self._tick, BATCH_PERIOD)

    def prepared(self) -> bool:
        return self.backend != EXTERNAL or self._driver.met()

    def release(self) -> None:
        self._feed.close()

    def _source(self) -> int | str | Path:
        camera, topic = self.settings.camera, self.settings.topic
        if self.backend != EXTERNAL:
            return camera if isinstance(camera, Path) else topic or camera
        if camera != 0:
            raise InputError("`external` tracks a topic; for tracker.camera, use `hardware`")
        return topic or IMAGE.name

    def _tick(self, now: int) -> None:
        if frames := self._feed.take(now):
            self._publish(*map(np.array, zip(*frames, strict=True)))
        elif fault := self._feed.silence(now):
            self._health.report(now, fault)

    def _publish(self, stamps: Floats, deflection: Floats) -> None:
        stamp = int(stamps[-1])
        message = WhiskerDeflections(**packed((stamp - stamps) / SECOND, deflection))
        message.header.frame_id = self.frame()
        self._deflections.publish(stamped(message, stamp))
        seen = np.isfinite(deflection).any(axis=0)
        lost = ", ".join(map(str, np.flatnonzero(~seen) + 1))
        faults = [f"tips not seen: {lost}"] if lost else []
        usable = bool(seen.mean() >= FEWEST_SEEN)
        # Dim light, a busy bus or a busy host slows a camera, whatever its driver says.
        rate, due = self._measure_rate(stamps), self._camera.rate or SLOWEST_RATE
        if self._camera.live and rate is not None and rate < SLOW * due:
            faults.append(f"{rate:.0f} frames a second come from {self._camera.name}, not {due:g}")
            usable &= rate >= SLOW * SLOWEST_RATE
        self._health.report(stamp, "; ".join(faults), warning=usable)

    def _measure_rate(self, stamps: Floats) -> float | None:
        """Hz, over the last whole second."""
        self._counted += stamps.tolist()
        if (span := self._counted[-1] - self._counted[0]) >= SECOND:
            self._measured_rate = (len(self._counted) - 1) * SECOND / span
            del self._counted[:-1]
        return self._measured_rate
