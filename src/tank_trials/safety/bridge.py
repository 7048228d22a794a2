"""The `external` backend: between a lab's own drivers and a robot's topics."""

import time
from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar, TypeVar

from geometry_msgs.msg import TwistStamped
from rclpy.duration import Duration

from neuromast_core.parameters import Parameters
from tank_trials.graph.external import Awaited
from tank_trials.graph.health import Health
from tank_trials.graph.joiner import Handler
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import SECOND, stamp_of, stamped
from tank_trials.graph.system import Topic
from tank_trials.graph.wiring import ANY_PUBLISHER, message_class
from tank_trials.safety.guard import TwistBridgeSettings
from tank_trials.safety.interlock import Interlock
from tank_trials.safety.publishers import SolePublisher

PERIOD = 0.02  # s between plain commands
WATCH_PERIOD = 0.5  # s
SILENCE = 2  # s without a message, or between a stamp and the clock, that is a driver's fault
PARTING = Duration(seconds=0.5)  # for a driver to acknowledge the last command

Settings = TypeVar("Settings", bound=Parameters)
TwistSettings = TypeVar("TwistSettings", bound=TwistBridgeSettings)
Sensors = Mapping[str, tuple[str, Handler]]
"""By topic: its type, and what takes its messages."""


class Bridge(TrialNode[Settings]):
    """Gives drivers a steady plain command, which is rest unless the interlock has another.

    The plain topic is outside the table and under `driver/`, so that no recording holds it.
    Any fault of a driver disarms the robot.
    """

    command: ClassVar[Topic]
    interlock: Interlock

    def plain(self, now: int) -> Any:
        """The command for the driver."""
        raise NotImplementedError

    def sample(self, now: int) -> None:
        """Publish whatever is due on the robot's topics."""

    def connect(self, sensors: Sensors, optional: Sensors | None = None) -> None:
        """A subclass ends its `setup` with this."""
        rows, resolved = {}, self.resolve_topic_name
        for topic, (kind, handler) in {**sensors, **(optional or {})}.items():
            name = resolved(topic)
            rows[name] = row = Topic(topic, kind, "driver", None, "sensor", "")
            hear = partial(self._hear, name, handler)
            self.create_subscription(message_class(row), topic, hear, ANY_PUBLISHER)
        self._needed, topic = list(map(resolved, sensors)), self.command.name
        self._plain = self.create_publisher(message_class(self.command), topic, 1)
        self._sole = SolePublisher(self, topic, self.get_fully_qualified_name())
        offered, spare = {resolved(topic): self.command}, rows.keys() - self._needed
        self._drivers = Awaited(self, rows, offered, drivers=True, optional=spare)
        self._health, self._fault, self._now = Health(self), "", 0
        self._heard = dict.fromkeys(self._needed, time.monotonic())
        self.every(PERIOD, self._tick)
        self.every(WATCH_PERIOD, self._watch)

    def prepared(self) -> bool:
        return self._drivers.met()

    def reset(self) -> None:
        self.interlock.disarm("time jumped back")
        self._stamps: dict[str, int] = {}

    def close(self) -> None:
        self.interlock.disarm()
        self.send(self.now())

    def release(self) -> None:
        self._plain.wait_for_all_acked(PARTING)

    def send(self, now: int) -> None:
        self._plain.publish(stamped(self.plain(now), now))

    def _hear(self, topic: str, handler: Handler, message: Any) -> None:
        stamp = stamp_of(message)
        if stamp > self._stamps.get(topic, 0) and abs(self.now() - stamp) < SILENCE * SECOND:
            self._stamps[topic], self._heard[topic] = stamp, time.monotonic()
            if self.started() and not self.closed:
                handler(message)

    def _tick(self) -> None:
        before, self._now = self._now, self.now()
        if self._now < before:
            self.reset()
        fault = self._sole.intrusion() or self._fault
        if fault:
            self.interlock.disarm(fault)
        self.send(self._now)
        if self.started():
            self.sample(self._now)
            self._health.report(self._now, fault)

    def _watch(self) -> None:
        if not self.started():
            self._heard = dict.fromkeys(self._needed, time.monotonic())
            return
        silent = [name for name in self._needed if time.monotonic() - self._heard[name] > SILENCE]
        self._fault = self._drivers.faults() or self._drivers.absent()
        if silent and not self._fault:
            self._fault = (
                f"nothing with a fresh stamp comes on {', '.join(silent)}; "
                "its driver must keep publishing, and stamp by this host's clock"
            )


class TwistBridge(Bridge[TwistSettings]):
    command = Topic("driver/cmd_vel", "geometry_msgs/msg/TwistStamped", "bridge", 50, "command", "")

    def setup(self) -> None:
        self.interlock = Interlock(self, self.robot, "drive", self.settings.watchdog)

    def plain(self, now: int) -> Any:
        plain = TwistStamped()
        plain.header.frame_id = self.frame()
        if allowed := self.interlock.command(now):
            plain.twist = allowed.twist
        return plain
