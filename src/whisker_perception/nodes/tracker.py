"""Camera frames in; deflections out. It never puts the frames themselves on the graph."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from threading import Event
from time import time_ns

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image

from neuromast.msg import WhiskerDeflections
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from tank_trials.graph.external import Awaited
from tank_trials.graph.health import Health
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import SECOND, nanoseconds, stamped
from tank_trials.graph.system import EXTERNAL, Topic
from whisker_perception.datasets.tip_tables import read_rest
from whisker_perception.devices.camera import Camera
from whisker_perception.devices.image_topic import BACKLOG, ImageTopic
from whisker_perception.devices.video_file import VideoFile
from whisker_perception.method.estimates import FEWEST_SEEN
from whisker_perception.method.frame_batches import BATCH_PERIOD, packed
from whisker_perception.method.layout import SLOWEST_RATE
from whisker_perception.method.tracker import TipTracker
from whisker_perception.settings import TrackerSettings

SILENCE = SECOND  # without a frame, after which that is a fault, or a video is over
OLDEST = 10 * SECOND  # a first frame stamped further from now is stamped by another clock
SLOW = 0.9  # of the rate that it should have, below which a camera is reported
# A frame overflows a socket's buffer, so best effort loses many. But it is all that some offer.
IMAGE_QOS = QoSProfile(depth=BACKLOG, reliability=ReliabilityPolicy.BEST_AVAILABLE)
IMAGE = Topic("sensors/image", "sensor_msgs/msg/Image", "driver", None, "sensor", "")


class TrackerNode(TrialNode[TrackerSettings]):
    """A thread of its own waits for the frames and tracks them."""

    required = ("rest",)

    def setup(self) -> None:
        assert self.settings.rest
        self._rest = read_rest(self.settings.rest)
        self._camera = self._open()
        self._deflections, self._health = self.output("deflections"), Health(self)
        self._tracked: SimpleQueue[tuple[int, Floats]] = SimpleQueue()
        self._thread, self._stop = ThreadPoolExecutor(1), Event()
        self._tracking: Future[None] | None = None
        self._heard = 0
        self._counted: list[int] = []  # the stamps of the frames since its rate was last measured
        self._measured_rate: float | None = None
        self.follow_time(self._tick, BATCH_PERIOD)

    def prepared(self) -> bool:
        return self.backend != EXTERNAL or self._driver.met()

    def release(self) -> None:
        self._stop.set()
        if isinstance(self._camera, ImageTopic):
            self._camera.close()  # which ends the thread's wait; a device must outlast the thread
        self._thread.shutdown()
        self._camera.close()

    def _open(self) -> Camera | ImageTopic | VideoFile:
        if self.backend == EXTERNAL and self.settings.camera != 0:
            raise InputError("`external` tracks a topic; for tracker.camera, use `hardware`")
        if isinstance(self.settings.camera, Path):
            return VideoFile(self.settings.camera, self.settings.rate)
        if self.settings.topic is None and self.backend != EXTERNAL:
            return Camera(self.settings.camera, self.settings.rate)
        topic = self.resolve_topic_name(self.settings.topic or IMAGE.name)
        images = ImageTopic(topic, self.settings.rate)
        self._driver = Awaited(self, {topic: IMAGE}, {}, drivers=True)
        self._subscribed = False
        self.every(BATCH_PERIOD, lambda: self._subscribe(images))
        return images

    def _subscribe(self, images: ImageTopic) -> None:
        """Once its driver is found, since the best available reliability is settled only then."""
        if not self._subscribed and self.count_publishers(images.name):
            self.create_subscription(Image, images.name, images.put, IMAGE_QOS)
            self._subscribed = True

    def _track(self) -> None:
        tracker, start, last = TipTracker(self.settings, self._rest), time_ns(), None
        for time, frame in self._camera.frames():
            stamp = nanoseconds(time) + (0 if self._camera.live else start)
            if last is None and self._camera.live and abs(stamp - time_ns()) > OLDEST:
                raise InputError(
                    f"{self._camera.name} stamps its frames by another clock, "
                    f"{(stamp - time_ns()) / SECOND:+,.0f} s from this host's"
                )
            if self._stop.wait(0 if self._camera.live else max(stamp - time_ns(), 0) / SECOND):
                return
            if last is None or stamp > last:  # a driver may give a frame twice
                self._tracked.put((stamp, self._rest[:, 1] - tracker.update(frame, time)[:, 1]))
                last = stamp

    def _tick(self, now: int) -> None:
        if self._tracking is None:
            self._tracking, self._heard = self._thread.submit(self._track), now
        if frames := [self._tracked.get() for _ in range(self._tracked.qsize())]:
            self._heard = now
            self._publish(*map(np.array, zip(*frames, strict=True)))
        elif now - self._heard > SILENCE:
            ended = self._tracking.done() and self._tracking.result() is None
            if ended and not self._camera.live:
                self.finished = True
            else:
                self._health.report(now, f"{self._camera.name} gives no frames")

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
