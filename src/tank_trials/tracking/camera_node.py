"""Overhead cameras' frames in; each robot's `pose` out."""

from pathlib import Path
from typing import TYPE_CHECKING

from neuromast_core.errors import InputError
from neuromast_core.extras import require
from tank_trials.graph.assignment import InTank
from tank_trials.graph.health import Health
from tank_trials.graph.node import TrialNode
from tank_trials.graph.pose import POSE, LocatorSettings
from tank_trials.tracking.feed import SILENCE, Feed
from tank_trials.tracking.pose_nodes import LEVEL, NO_HEADING, pose_message, turned

if TYPE_CHECKING:
    from tank_trials.tracking.overhead import Place

PERIOD = 0.01  # s between looks for tracked frames, which is the most that this adds to their age


class CameraNode(TrialNode[LocatorSettings]):
    """One serves all the robots, since a device can be opened only once."""

    supplied: InTank

    def setup(self) -> None:
        if self.settings.frames is None:
            raise InputError("locator: give one of camera, images, topic and simulated")
        require("camera", "cv2")
        from tank_trials.tracking.finders import NEEDS
        from tank_trials.tracking.overhead import Overhead

        cameras: dict[int | Path | str, dict[str, LocatorSettings]] = {}
        for robot in self.plan.robots:
            settings = self.settings_of(robot)
            assert settings.frames is not None
            cameras.setdefault(settings.frames, {})[robot] = settings
        self._feeds: list[Feed[dict[str, Place | str]]] = []
        for source, robots in cameras.items():
            name = f"camera {source}" if isinstance(source, int) else str(source)
            overhead = Overhead(name, robots, self.supplied.tank)
            rate = next(iter(robots.values())).rate
            self._feeds.append(Feed(self, source, NEEDS, rate, overhead.locate))
        self._poses = {robot: self.output(POSE.name, robot) for robot in self.plan.robots}
        self._health = Health(self)
        self._seen: dict[str, int] = {}
        self._faults: dict[str, str] = {}
        self.follow_time(self._tick, PERIOD)

    def release(self) -> None:
        for feed in self._feeds:
            feed.close()

    def _tick(self, now: int) -> None:
        for feed in self._feeds:
            for stamp, places in feed.take(now):
                for robot, place in places.items():
                    self._faults[robot] = place if isinstance(place, str) else ""
                    self._seen.setdefault(robot, now)
                    if not isinstance(place, str):
                        self._seen[robot] = now
                        self._publish(robot, stamp, place)
        faults = [fault for feed in self._feeds if (fault := feed.silence(now))]
        faults += [f"{robot or 'robot'}: {text}" for robot, text in self._faults.items() if text]
        unseen = [f"{r or 'robot'} is not seen" for r, t in self._seen.items() if now - t > SILENCE]
        self._health.report(now, "; ".join(faults or unseen), warning=not faults)

    def _publish(self, robot: str, stamp: int, place: "Place") -> None:
        position = place.x, place.y, -self.settings_of(robot).depth
        orientation = NO_HEADING if place.heading is None else turned(LEVEL, place.heading)
        self._poses[robot].publish(pose_message(stamp, position, orientation))
