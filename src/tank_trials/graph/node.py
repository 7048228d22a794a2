"""The base of every node in a trial."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, ClassVar, Generic, TypeVar, cast

import numpy as np
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from neuromast.msg import RollCall
from neuromast_core.errors import unknown
from neuromast_core.parameters import Parameters
from neuromast_core.seeds import stream
from tank_trials.graph.cadence import Cadence
from tank_trials.graph.joiner import Handler, Joiner
from tank_trials.graph.key import Key
from tank_trials.graph.deliveries import Deliveries
from tank_trials.graph.plan import CLOCK, NodePlan, plan_nodes, plan_topics
from tank_trials.runner.roll_call import Attendance, Roll
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.stamps import from_time, stamp_of
from tank_trials.graph.system import Topic
from tank_trials.graph.wiring import QOS, Output, message_class
from tank_trials.runs import Run

Settings = TypeVar("Settings", bound=Parameters)


@dataclass(frozen=True)
class Trial:
    """What the nodes in one process share."""

    run: Run
    scenario: Scenario
    context: Any
    deliveries: Deliveries
    lock_step: bool

    @cached_property
    def topics(self) -> dict[str, Topic]:
        return plan_topics(self.scenario)

    @cached_property
    def key(self) -> Key:
        return Key.of(self.scenario.hosts)

    @cached_property
    def roll(self) -> Roll:
        return Roll([node.full_name for node in plan_nodes(self.scenario)])


class TrialNode(Node, Generic[Settings]):  # type: ignore[misc]
    """An rclpy node that takes its topics, parameters and time from the trial.

    A subclass connects itself in `setup`, and keeps whatever depends on the past in `reset`.
    Topic names are those of the system's table, relative to the robot.
    """

    settings_model: ClassVar[type[Parameters] | None] = None
    """Set this in a replacement node whose parameters differ from its role's."""

    def __init__(self, trial: Trial, plan: NodePlan) -> None:
        super().__init__(
            plan.name,
            namespace=plan.namespace,
            context=trial.context,
            enable_rosout=False,
            start_parameter_services=not trial.lock_step,  # where no tool could ask
        )
        self.trial, self.plan, self.scenario = trial, plan, trial.scenario
        self.topics, self.key = trial.topics, trial.key
        self.closed = False
        self.finished = False
        """Set this to end the trial."""
        self._clock_stamp = 0
        self._outputs: dict[str, Output] = {}
        self._inputs: list[str] = []
        self.attendance = Attendance(self, trial.roll, self._outputs, self._inputs)
        self._declare_settings()
        self.setup()
        self.reset()
        self.attendance.begin()

    def setup(self) -> None:
        """Create outputs and listen to inputs."""

    def reset(self) -> None:
        """Start afresh. Called after `setup`, and whenever time jumps back."""

    def prepared(self) -> bool:
        """The trial does not begin until this is true."""
        return True

    def close(self) -> None:
        """Leave things safe. Called on every way out that runs any code."""

    def lingering(self) -> bool:
        """Whether it still has messages to wait for after `close`."""
        return False

    def release(self) -> None:
        """Give up files and devices, once it has stopped lingering."""

    @property
    def settings(self) -> Settings:
        return self.settings_of(self.plan.robots[0])

    def settings_of(self, robot: str) -> Settings:
        return cast("Settings", self.scenario.robots[robot].nodes[self.plan.role])

    def random(self, robot: str | None = None) -> np.random.Generator:
        """This role's own stream of the scenario's seed, from its start."""
        return stream(self.scenario.seed, f"{robot or self.plan.robots[0]}/{self.plan.role}")

    def now(self) -> int:
        """ns. Logic belongs on stamps; this is for noticing that they have stopped coming."""
        return self._clock_stamp if self.scenario.simulated else self.get_clock().now().nanoseconds

    def output(self, topic: str) -> Output:
        name = self.full_topic(topic)
        if name not in self._outputs:
            row = self.topics[name]
            publisher = self.create_publisher(message_class(row), name, QOS[row.qos])
            self._outputs[name] = Output(publisher, self.trial.deliveries)
        return self._outputs[name]

    def listen(self, topic: str, handler: Handler, *, raw: bool = False) -> None:
        """Take messages as they arrive. A node with state uses `join` instead."""
        name, deliveries = self.full_topic(topic), self.trial.deliveries

        def deliver(message: Any) -> None:
            if not self.closed or self.lingering():
                handler(message)
            deliveries.delivered()

        row = self.topics[name]
        self.create_subscription(message_class(row), name, deliver, QOS[row.qos], raw=raw)
        deliveries.subscribers[name] += 1
        self._inputs.append(name)

    def join(self, handlers: Mapping[str, Handler]) -> None:
        """Take the messages of these topics by stamp, and at equal stamps in the order given."""
        joiner = Joiner(list(handlers.values()), self.reset)

        def add(index: int, message: Any) -> None:
            joiner.add(index, stamp_of(message), message)

        for index, topic in enumerate(handlers):
            self.listen(topic, partial(add, index))

    def follow_time(self, tick: Callable[[int], None], period: float) -> None:
        """Call `tick(now)` on each /clock message, or every `period` seconds of real time."""
        latest = 0

        def advance() -> None:
            nonlocal latest
            now = self.now()
            if now < latest:
                self.reset()
            latest = now
            tick(now)

        def on_clock(message: Any) -> None:
            self._clock_stamp = from_time(message.clock)
            advance()

        def on_timer() -> None:
            # As with /clock, time begins when everyone is ready.
            if latest or not self.attendance.missing(RollCall.READY):
                advance()

        if self.scenario.simulated:
            self.listen(CLOCK.name, on_clock)
        else:
            self.every(period, on_timer)

    def cadence(self, period: int, now: int, delay: int = 0) -> Cadence:
        """Steps of `period` ns from the start of the trial, which is `now` on the wall clock."""
        return Cadence(period, (0 if self.scenario.simulated else now) + delay)

    def every(self, period: float, action: Callable[[], None]) -> None:
        """Call `action` every `period` seconds of real time, until the node closes."""
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(period, lambda: None if self.closed else action(), clock=steady)

    def call(self, client: Any, request: Any) -> Any:
        """Call a service of the trial without waiting; lock-step waits for it instead."""
        self.trial.deliveries.under_way += 1
        future = client.call_async(request)
        future.add_done_callback(lambda _: self.trial.deliveries.delivered())
        return future

    def full_topic(self, topic: str) -> str:
        name = topic if topic.startswith("/") else f"/{self.plan.robots[0]}/{topic}"
        if name not in self.topics:
            raise unknown("topic", name, self.topics)
        return name

    def sign_off(self) -> None:
        try:
            self.close()
        finally:
            self.closed = True
            self.attendance.announce(RollCall.GONE)

    def _declare_settings(self) -> None:
        """Show the settings to `ros2 param`, read-only: the run's scenario is their record."""
        for robot in self.plan.robots:
            settings = self.settings_of(robot)
            prefix = f"{robot}." if self.plan.namespace == "/" else ""
            for name, value in settings.model_dump(mode="json").items():
                meaning = type(settings).model_fields[name].description or ""
                self.declare_parameter(
                    prefix + name,
                    value if isinstance(value, bool | int | float | str) else json.dumps(value),
                    ParameterDescriptor(description=meaning, read_only=True),
                    ignore_override=True,
                )
