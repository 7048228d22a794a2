"""A node's frames, tracked on a thread of their own. They are never put on the graph."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from threading import Event
from time import time_ns
from typing import Any, Generic, TypeVar

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image

from neuromast_core.errors import InputError
from neuromast_core.video.camera import Camera
from neuromast_core.video.image_topic import BACKLOG, ImageTopic
from neuromast_core.video.video_file import Frame, Needs, VideoFile
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import SECOND, nanoseconds

SILENCE = SECOND  # without a frame, after which that is a fault, or a video is over
OLDEST = 10 * SECOND  # a first stamp further from now is of another clock
LOOK_PERIOD = 0.05  # s between looks for a topic's driver
# A frame overflows a socket's buffer, so best effort loses many. But it is all that some offer.
IMAGE_QOS = QoSProfile(depth=BACKLOG, reliability=ReliabilityPolicy.BEST_AVAILABLE)

Found = TypeVar("Found")


class Feed(Generic[Found]):
    """`source` is a camera's number, an image topic, or a file, which is played in real time."""

    def __init__(
        self,
        node: TrialNode[Any],
        source: int | str | Path,
        needs: Needs,
        rate: float | None,
        track: Callable[[float, Frame], Found],
    ) -> None:
        self._node, self._track = node, track
        self.camera: Camera | ImageTopic | VideoFile
        if isinstance(source, Path):
            self.camera = VideoFile(source, needs, rate)
        elif isinstance(source, int):
            self.camera = Camera(source, needs, rate)
        else:
            self.camera = images = ImageTopic(node.resolve_topic_name(source), rate)
            node.every(LOOK_PERIOD, lambda: self._subscribe(images))
        self._subscribed = False
        self._tracked: SimpleQueue[tuple[int, Found]] = SimpleQueue()
        self._thread, self._stop = ThreadPoolExecutor(1), Event()
        self._tracking: Future[None] | None = None
        self._heard = 0

    def take(self, now: int) -> list[tuple[int, Found]]:
        """What was found since the last call, by stamp. The first call starts the frames."""
        if self._tracking is None:
            self._tracking, self._heard = self._thread.submit(self._run), now
        if found := [self._tracked.get() for _ in range(self._tracked.qsize())]:
            self._heard = now
        return found

    def silence(self, now: int) -> str:
        """The fault, if frames have stopped. The end of a file finishes the node instead."""
        if self._tracking is None or now - self._heard <= SILENCE:
            return ""
        if self._tracking.done() and self._tracking.result() is None and not self.camera.live:
            self._node.finished = True
            return ""
        return f"{self.camera.name} gives no frames"

    def close(self) -> None:
        self._stop.set()
        if isinstance(self.camera, ImageTopic):
            self.camera.close()  # which ends the thread's wait; a device must outlast the thread
        self._thread.shutdown()
        self.camera.close()

    def _subscribe(self, images: ImageTopic) -> None:
        """Once its driver is found, since the best available reliability is settled only then."""
        found = () if self._subscribed else self._node.get_publishers_info_by_topic(images.name)
        if any(each.topic_type == "sensor_msgs/msg/Image" for each in found):
            self._node.create_subscription(Image, images.name, images.put, IMAGE_QOS)
            self._subscribed = True

    def _run(self) -> None:
        start, last, live = time_ns(), None, self.camera.live
        for time, frame in self.camera.frames():
            stamp = nanoseconds(time) + (0 if live else start)
            if last is None and live:
                check_clock(f"{self.camera.name} stamps its frames", stamp, time_ns())
            if self._stop.wait(0 if live else max(stamp - time_ns(), 0) / SECOND):
                return
            if last is None or stamp > last:  # a driver may give a frame twice
                self._tracked.put((stamp, self._track(time, frame)))
                last = stamp


def check_clock(subject: str, stamp: int, now: int) -> None:
    if abs(stamp - now) > OLDEST:
        raise InputError(
            f"{subject} by another clock, {(stamp - now) / SECOND:+,.0f} s from this host's"
        )
