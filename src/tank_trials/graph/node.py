"""The base of every node, whether it runs in a trial or alone."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any, Generic, TypeVar, cast

import numpy as np
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from neuromast_core.errors import InputError, unknown
from neuromast_core.parameters import Parameters
from neuromast_core.seeds import stream
from tank_trials.graph.assignment import Assignable, Assignment, Supplied
from tank_trials.graph.cadence import Cadence
from tank_trials.graph.joiner import Handler, Joiner
from tank_trials.graph.plan import CLOCK, name_in
from tank_trials.graph.stamps import from_time, stamp_of
from tank_trials.graph.system import Topic
from tank_trials.graph.tuning import Tuning
from tank_trials.graph.wiring import QOS, Output, message_class, qos_for_any

Settings = TypeVar("Settings", bound=Parameters)


class TrialNode(Node, Assignable, Generic[Settings]):  # type: ignore[misc]
    """An rclpy node that needs its parameters and its topics, and nothing else.

    A subclass connects itself in `setup`, and keeps whatever depends on the past in `reset`.
    Topic names are those of the system's table, relative to the robot.
    """

    def __init__(self, assignment: Assignment) -> None:
        plan, watched = assignment.plan, assignment.mode != "lock-step"
        super().__init__(
            plan.name,
            namespace=plan.namespace,
            context=assignment.context,
            enable_rosout=watched,
            start_parameter_services=watched,
        )
        self.assignment, self.plan, self.key = assignment, plan, assignment.key
        self.topics, self.started = assignment.topics, assignment.started
        self.robot = next(iter(plan.robots), "")
        """Its namespace, less the first slash; of the first robot, if it serves several."""
        self.backend = assignment.backends.get(self.robot, "")
        self.settings = cast("Settings", assignment.settings.get(self.robot))
        self.supplied = assignment.supplied.get(self.robot, Supplied())
        self.closed = False
        self.finished = False
        """Set this to end the trial."""
        self._refused: InputError | None = None
        self.outputs: dict[str, Output] = {}
        self.inputs: list[str] = []
        self._clock_stamp = 0
        self._ticks: list[Callable[[], None]] = []
        self._tuning = Tuning(self)
        self.setup()
        self.reset()

    def setup(self) -> None:
        """Create outputs and listen to inputs."""

    def reset(self) -> None:
        """Start afresh. Called after `setup`, and whenever time jumps back."""

    def prepared(self) -> bool:
        """A trial does not begin until this is true."""
        return True

    def check_settings(self, settings: Settings) -> None:
        """Raise InputError to refuse a change of its `tunable` parameters."""

    def adopt(self, settings: Settings) -> None:
        """A change takes effect. Extend this to pass it on to whatever was built from them."""
        self.settings = settings

    def close(self) -> None:
        """Leave things safe. Called on every way out that runs any code."""

    def lingering(self) -> bool:
        """Whether it still has messages to wait for after `close`."""
        return False

    def release(self) -> None:
        """Give up files and devices, once it has stopped lingering."""

    def settings_of(self, robot: str) -> Settings:
        return cast("Settings", self.assignment.settings[robot])

    def random(self, robot: str | None = None) -> np.random.Generator:
        """This role's own stream of the seed, from its start."""
        return stream(self.assignment.seed, f"{robot or self.robot}/{self.plan.role}")

    def now(self) -> int:
        """ns. Logic belongs on stamps; this is for noticing that they have stopped coming."""
        given = self.assignment
        from_topic = given.simulated and (self._ticks or given.mode != "alone")
        return self._clock_stamp if from_topic else self.get_clock().now().nanoseconds

    def full_topic(self, topic: str, robot: str | None = None) -> str:
        """Before any remapping. It also serves for a service."""
        return topic if topic.startswith("/") else name_in(robot or self.robot, topic)

    def frame(self, link: str = "base_link", robot: str | None = None) -> str:
        return self.full_topic(link, robot)[1:]

    def output(self, topic: str, robot: str | None = None) -> Output:
        row = self._row(name := self.full_topic(topic, robot))
        if name not in self.outputs:
            publisher = self.create_publisher(message_class(row), name, QOS[row.qos])
            self.outputs[name] = Output(publisher, self.assignment.deliveries)
        return self.outputs[name]

    def listen(
        self, topic: str, handler: Handler, robot: str | None = None, *, raw: bool = False
    ) -> None:
        """Take messages as they arrive. A node with state uses `join` instead."""
        row = self._row(name := self.full_topic(topic, robot))
        deliveries = self.assignment.deliveries

        def deliver(message: Any) -> None:
            if not self.closed or self.lingering():
                handler(message)
            deliveries.delivered()

        qos = qos_for_any(row) if self.assignment.mode == "alone" else QOS[row.qos]
        self.create_subscription(message_class(row), name, deliver, qos, raw=raw)
        deliveries.subscribers[name] += 1
        self.inputs.append(name)

    def join(
        self, handlers: Mapping[str, Handler], optional: Collection[str] = ()
    ) -> dict[str, Handler]:
        """Take the messages of these topics by stamp, and at equal stamps in the order given.

        Outside a trial, an `optional` topic is waited for only once it has been heard. The result
        takes further messages as if they had come on each topic.
        """
        alone = self.assignment.mode == "alone"
        lazy = [index for index, topic in enumerate(handlers) if alone and topic in optional]
        joiner = Joiner(list(handlers.values()), self.reset, self._tuning.reach, lazy)

        def add(index: int, message: Any) -> None:
            joiner.add(index, stamp_of(message), message)

        inlets: dict[str, Handler] = {t: partial(add, index) for index, t in enumerate(handlers)}
        for topic, inlet in inlets.items():
            self.listen(topic, inlet)
        return inlets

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

        if not self.assignment.simulated:
            # As with /clock, time begins when everyone is ready.
            self.every(period, lambda: advance() if latest or self.started() else None)
            return
        if not self._ticks:
            self.listen(CLOCK.name, self._on_clock)
        self._ticks.append(advance)

    def cadence(self, period: int, now: int, delay: int = 0) -> Cadence:
        """Steps of `period` ns from the start of the trial, which is `now` on the wall clock."""
        return Cadence(period, (0 if self.assignment.simulated else now) + delay)

    def every(self, period: float, action: Callable[[], None]) -> Any:
        """Call `action` every `period` seconds of real time, until the node closes."""

        def act() -> None:
            try:
                if not (self.closed or self._refused):
                    action()
            except InputError as error:  # the executor would log it as a crash
                self._refused = error

        return self.create_timer(period, act, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def keeps_running(self) -> bool:
        """Asked between spins. It raises what an action of `every` refused."""
        if self._refused:
            raise self._refused
        return not self.finished

    def call(self, client: Any, request: Any) -> Any:
        """Call a service of the trial without waiting; lock-step waits for it instead."""
        deliveries = self.assignment.deliveries
        deliveries.under_way += 1
        future = client.call_async(request)
        future.add_done_callback(lambda _: deliveries.delivered())
        return future

    def _on_clock(self, message: Any) -> None:
        self._clock_stamp = from_time(message.clock)
        for advance in self._ticks:
            advance()

    def _row(self, name: str) -> Topic:
        if name not in self.topics:
            raise unknown("topic", name, self.topics)
        return self.topics[name]
