"""Camera frames in; deflections out. The frames themselves never go on the graph."""

from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from threading import Event
from time import time_ns

import numpy as np

from neuromast.msg import WhiskerDeflections
from neuromast_core.arrays import Floats
from tank_trials.graph.health import Health
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import SECOND, nanoseconds, stamped
from whisker_perception.datasets.tip_tables import read_rest
from whisker_perception.devices.camera import Camera
from whisker_perception.estimates import FEWEST_SEEN
from whisker_perception.frame_batches import BATCH_PERIOD, packed
from whisker_perception.settings import TrackerSettings
from whisker_perception.tracker import TipTracker

SILENCE = SECOND  # without a frame, after which that is a fault, or a video is over


class TrackerNode(TrialNode[TrackerSettings]):
    """A thread of its own waits for the frames and tracks them."""

    def setup(self) -> None:
        assert self.settings.rest
        self._rest = read_rest(self.settings.rest)
        self._camera = Camera(self.settings.camera, self.settings.rate)
        self._deflections, self._health = self.output("deflections"), Health(self)
        self._tracked: SimpleQueue[tuple[int, Floats]] = SimpleQueue()
        self._thread, self._stop = ThreadPoolExecutor(1), Event()
        self._tracking: Future[None] | None = None
        self._heard = 0
        self.follow_time(self._tick, BATCH_PERIOD)

    def release(self) -> None:
        self._stop.set()
        self._thread.shutdown()
        self._camera.close()

    def _track(self) -> None:
        tracker, start = TipTracker(self.settings, self._rest), time_ns()
        for time, frame in self._camera.frames():
            stamp = nanoseconds(time) + (0 if self._camera.live else start)
            if self._stop.wait(max(stamp - time_ns(), 0) / SECOND):
                return
            self._tracked.put((stamp, self._rest[:, 1] - tracker.update(frame, time)[:, 1]))

    def _tick(self, now: int) -> None:
        if self._tracking is None:
            self._tracking, self._heard = self._thread.submit(self._track), now
        if frames := [self._tracked.get() for _ in range(self._tracked.qsize())]:
            self._heard = now
            self._publish(*map(np.array, zip(*frames, strict=True)))
        elif now - self._heard > SILENCE:
            ended = self._tracking.done() and self._tracking.result() is None
            if ended and not self._camera.live:
                self.trial.run.update(outcome="completed")
                self.finished = True
            else:
                self._health.report(now, f"{self._camera.name} gives no frames")

    def _publish(self, stamps: Floats, deflection: Floats) -> None:
        stamp = int(stamps[-1])
        message = WhiskerDeflections(**packed((stamp - stamps) / SECOND, deflection))
        message.header.frame_id = f"{self.plan.robots[0]}/base_link"
        self._deflections.publish(stamped(message, stamp))
        seen = np.isfinite(deflection).any(axis=0)
        lost = ", ".join(map(str, np.flatnonzero(~seen) + 1))
        fault = f"tips not seen: {lost}" if lost else ""
        self._health.report(stamp, fault, warning=bool(seen.mean() >= FEWEST_SEEN))
