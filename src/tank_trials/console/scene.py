"""A whole trial at one instant, as shapes, plots and the state of each robot."""

from collections import deque
from dataclasses import dataclass
from itertools import cycle
from pkgutil import resolve_name
from types import SimpleNamespace
from typing import Any

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from tank_trials.analysis.findings import TRUTH
from tank_trials.bags.decoding import leading_stamp
from tank_trials.console.drawing import Drawing, Plot
from tank_trials.console.history import History
from tank_trials.console.shapes import PALETTE, Lines, Shape
from tank_trials.graph.plan import DIAGNOSTICS, plan_topics
from tank_trials.graph.pose import POSE, heading_of
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.stamps import SECOND
from tank_trials.safety.guard import BY_HAND, GUARD_STATE

WINDOW = 20 * SECOND  # of plots and trails
WATER_PERIOD = SECOND // 2
LEAP = 0.25  # m in a frame: the robot was put back, so its trail begins again
GUARD_STATES = ("disarmed", "armed", "stopped")
UNHEARD = "not answering"
HEARTBEAT = 2.5  # s without a guard's line on /diagnostics, after which its state is unknown
MOST_NEWS = 10
WARN = 1  # diagnostic_msgs/DiagnosticStatus


@dataclass(frozen=True)
class Status:
    state: str
    """One of `GUARD_STATES`, or `UNHEARD`; empty if it has no guard, or before the trial begins."""
    reason: str
    activity: str
    ages: dict[str, float | None]
    """s by input; None if it has been silent so far."""
    faults: list[str]


class Scene:
    def __init__(self, scenario: Scenario, history: History) -> None:
        self.scenario, self.history = scenario, history
        self.drawings: dict[str, Drawing] = {}
        for (name, robot), colour in zip(scenario.robots.items(), cycle(PALETTE)):
            kind = resolve_name(robot.kind.drawing) if robot.kind.drawing else Drawing
            self.drawings[name] = kind(scenario, name, colour)
        table = plan_topics(scenario)
        self.inputs = [name for name, row in table.items() if row.rate and row.kind == "sensor"]
        drawn = {
            f"/{name}/{topic}"
            for name, drawing in self.drawings.items()
            for topic in (
                *drawing.topics,
                *(plot.topic for plot in drawing.plots),
                GUARD_STATE.name,
                POSE.name,
            )
        }
        wanted = drawn.union(self.inputs, [DIAGNOSTICS.name])
        self.topics = {name: row for name, row in table.items() if name in wanted}
        self.news: deque[str] = deque(maxlen=MOST_NEWS)
        """For the operator, from nodes."""
        self._diagnosed: dict[str, str] = {}
        self._surroundings: dict[str, Shape] = {}
        self._surroundings_at: int | None = None

    def hear(self, topic: str, payload: bytes) -> None:
        stamp = leading_stamp(payload)
        if topic == DIAGNOSTICS.name:  # which holds a stream for each node
            for status in self.history.decode(topic, payload).status[:1]:
                topic = f"{DIAGNOSTICS.name} {status.name}"
                self._diagnosed[topic] = status.hardware_id
                news = (pair.value for pair in status.values if pair.key == "news")
                self.news.extend(f"{status.hardware_id}: {text}" for text in news)
        self.history.add(topic, stamp, payload)

    def shapes(self, now: int) -> dict[str, Shape]:
        """By path. What has not changed is the same object as last time."""
        if self._surroundings_at != now // WATER_PERIOD:
            self._surroundings_at = now // WATER_PERIOD
            self._surroundings = self._draw_surroundings(now / SECOND)
        shapes = dict(self._surroundings)
        for name, drawing in self.drawings.items():
            own = drawing.shapes(self._latest(name, now))
            if len(trail := self._trail(name, now)) > 1:
                path = np.array([(p.x, p.y, p.z) for p in (pose.position for pose in trail)])
                leaps = np.flatnonzero(np.linalg.norm(np.diff(path, axis=0), axis=1) > LEAP)
                if len(path := path[leaps[-1] + 1 :] if len(leaps) else path) > 1:
                    own["trail"] = Lines.through(path, drawing.colour)
            shapes |= {f"/robots/{name}/{part}": shape for part, shape in own.items()}
        return shapes

    def series(self, name: str, plot: Plot, now: int) -> Floats:
        """[1 + lines, samples]: s before `now`, and then the values."""
        window = self.history.window(f"/{name}/{plot.topic}", now - WINDOW, now)
        rows = [[(stamp - now) / SECOND, *plot.values(m)] for stamp, m in window.items()]
        return np.array(rows, float).reshape(-1, 1 + len(plot.lines)).T

    def status(self, name: str, now: int) -> Status:
        prefix = f"/{name}/"
        guard = self.history.latest(prefix + GUARD_STATE.name, now)
        ages = {
            t.removeprefix(prefix): self.history.age(t, now)
            for t in self.inputs
            if t.startswith(prefix)
        }
        state, reason = (GUARD_STATES[guard.state], guard.reason) if guard else ("", "")
        activity = self.drawings[name].activity(self._latest(name, now))
        if (self.history.age(f"{DIAGNOSTICS.name} {prefix}guard", now) or 0) > HEARTBEAT:
            state, reason, activity = UNHEARD, "silent", ""
        elif reason == BY_HAND:
            activity = reason
        return Status(state, reason, activity, ages, self.faults(name, now))

    def faults(self, name: str, now: int) -> list[str]:
        """Of a robot's nodes; or with no name, of the trial's own checks."""
        streams = (topic for topic, robot in self._diagnosed.items() if robot == name)
        arrays = filter(None, (self.history.latest(topic, now) for topic in streams))
        return [array.status[0].message for array in arrays if _level(array.status[0]) >= WARN]

    def _latest(self, name: str, now: int) -> dict[str, Any]:
        latest = {t: self.history.latest(f"/{name}/{t}", now) for t in self.drawings[name].topics}
        if not latest.get(TRUTH) and (seen := self._seen(name, now)):
            latest[TRUTH] = _as_truth(seen)
        return {topic: message for topic, message in latest.items() if message}

    def _seen(self, name: str, now: int) -> Any | None:
        """Its `pose`. The truth of a robot that does not swim is its target's, so not of those."""
        swims = name in self.scenario.guarded
        return self.history.latest(f"/{name}/{POSE.name}", now) if swims else None

    def _trail(self, name: str, now: int) -> list[Any]:
        if truth := self.history.window(f"/{name}/{TRUTH}", now - WINDOW, now):
            return [message.pose.pose for message in truth.values()]
        seen = self.history.window(f"/{name}/{POSE.name}", now - WINDOW, now)
        return [message.pose for message in seen.values()]

    def _draw_surroundings(self, time: float) -> dict[str, Shape]:
        shapes: dict[str, Shape] = {}
        for drawing in self.drawings.values():
            try:
                shapes = drawing.surroundings(time) | shapes
            except InputError:  # the field of an old run may be gone; its robots can still be shown
                drawing.modelled = False
        return {f"/surroundings/{part}": shape for part, shape in shapes.items()}


def _as_truth(seen: Any) -> Any:
    """With as much of an `Odometry` as a drawing needs."""
    unturned = SimpleNamespace(x=0.0, y=0.0, z=0.0, w=1.0)
    orientation = unturned if heading_of(seen) is None else seen.pose.orientation
    pose = SimpleNamespace(position=seen.pose.position, orientation=orientation)
    return SimpleNamespace(header=seen.header, pose=SimpleNamespace(pose=pose))


def _level(status: Any) -> int:
    """rclpy gives a byte as bytes, and rosbags as a number."""
    return ord(status.level) if isinstance(status.level, bytes) else int(status.level)
