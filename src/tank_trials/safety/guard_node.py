"""The one gate between a controller and an actuator."""

import secrets
import time
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Self, TypeVar

from std_srvs.srv import Trigger

from neuromast.msg import GuardState
from neuromast.srv import ActuatorFault, Order, SetToken
from neuromast_core.errors import InputError, unknown
from tank_trials.graph.assignment import Supplied
from tank_trials.graph.health import Health
from tank_trials.graph.node import TrialNode
from tank_trials.graph.plan import CONSOLE, MANUAL
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.stamps import nanoseconds, stamp_of, stamped
from tank_trials.safety.guard import (
    ARMED,
    BY_HAND,
    ENDED,
    FAULT_SERVICE,
    GUARD_STATE,
    MOMENT,
    ON_REQUEST,
    ORDER_SERVICE,
    STOP_RESET,
    STOP_SERVICE,
    TOKEN_SERVICE,
    WAITING,
    GuardSettings,
)
from tank_trials.safety.publishers import ManualSource, SolePublisher
from tank_trials.safety.stopping import RepeatedCall

STALE = "commands are stale, or stamped by another clock; check their node's use_sim_time"
TICK_PERIOD = 0.02  # s
WATCH_PERIOD = 0.25  # s
FROZEN = 3.0  # s of stall in which a stop may have been missed; `neuromast stop` tries for longer
WAKING = 1.0  # s after a stall in which requests to arm may be old ones

Settings = TypeVar("Settings", bound=GuardSettings)


class Sources(Supplied):
    any_controller: bool = True
    """Take commands from any one node, and not only from that of the role."""
    any_manual: bool = True
    """Take manual commands from any one node, and not only from the console."""

    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        external = scenario.robots[robot].external
        commanding = {
            t.publisher for t in scenario.robots[robot].kind.topics if t.kind == "command"
        }
        return cls(
            any_controller=bool(external & commanding), any_manual=MANUAL.publisher in external
        )


class GuardNode(TrialNode[Settings]):
    """Passes fresh, finite commands within limits, while armed; otherwise it stops the robot.

    A subclass names the two topics and says how its kind of command is limited and stopped.
    A manual command takes the robot from its controller until it is next armed with hands off.
    """

    command_topic: ClassVar[str]
    output_topic: ClassVar[str]
    relays_manual: ClassVar[bool] = True
    """Otherwise the controller obeys manual commands, which the guard vets and announces."""
    tunable: ClassVar[tuple[str, ...]] = ("timeout",)
    supplied: Sources

    def limited(self, command: Any) -> Any | None:
        """The output for a command, or None if it holds a value that is not finite."""
        raise NotImplementedError

    def halt(self) -> Any:
        """The output that stops the robot."""
        raise NotImplementedError

    def setup(self) -> None:
        self._real = self.backend not in ("sim", "replay")
        self._arms_itself = self.backend == "sim" and self.settings.arm_in_simulation
        self._state, self._token = GuardState.DISARMED, 0
        self._timeout = nanoseconds(self.settings.timeout)
        self._latest: int | None = None  # stamp of the latest fresh command
        self._by_hand: int | None = None  # stamp of the latest manual command, while they rule
        self._moving = self._has_moved = self._begun = False
        self._awake = self._woke = -WAKING
        self._fault = ""
        self._drive = self.output(self.output_topic)
        self._announcements = self.output(GUARD_STATE.name)
        self._health = Health(self)
        self._actuator = RepeatedCall(self, SetToken, TOKEN_SERVICE, self.call)
        role = self.topics[self.full_topic(self.command_topic)].publisher
        controller = None if self.supplied.any_controller else self.full_topic(role)
        self._vetted = [
            SolePublisher(self, self.command_topic, controller),
            SolePublisher(self, self.output_topic, self.get_fully_qualified_name()),
        ]
        self._hand: ManualSource | None = None
        self._orders: dict[str, Callable[[], str | None]] = {
            "arm": self._arm,
            "reset_stop": self._reset_stop,
        }
        for name in self._orders:
            self._serve(name, partial(self._obey, Order.Request(action=name)))
        self._ordering = self.create_service(Order, ORDER_SERVICE, self._on_order)
        self._serve("disarm", lambda: self._disarm(ON_REQUEST))
        self._serve(STOP_SERVICE, self._emergency_stop)
        self.create_service(ActuatorFault, FAULT_SERVICE, self._on_actuator_fault)
        self.listen(self.command_topic, self._on_automatic)
        if self.full_topic(MANUAL.name) in self.topics:
            anyone = self.supplied.any_manual or self.backend == "replay"
            self._hand = ManualSource(self, MANUAL.name, None if anyone else CONSOLE)
            self._orders["drive_by_hand"] = self._hand.vouch
            self.listen(MANUAL.name, partial(self._on_manual, self._hand))
        self.follow_time(self._tick, TICK_PERIOD)
        self._may_stall = self.assignment.mode != "lock-step" and self.backend != "replay"
        self.every(WATCH_PERIOD, self._watch)

    def prepared(self) -> bool:
        # Discovery tells of a publisher a moment before it tells whose it is.
        nameless = "_NODE_NAME_UNKNOWN_" in (self._intrusion() or "")
        return self._actuator.client.service_is_ready() and not nameless

    def reset(self) -> None:
        self._latest = self._by_hand = None
        self._since = 0  # stamp of the latest change of state
        if self._begun:
            self._disarm("time jumped back")

    def check_settings(self, settings: Settings) -> None:
        if self._state == GuardState.ARMED:
            raise InputError("a safety limit changes only while the robot is disarmed")

    def adopt(self, settings: Settings) -> None:
        super().adopt(settings)
        self._timeout = nanoseconds(settings.timeout)

    def close(self) -> None:
        self._disarm(ENDED)

    def _serve(self, name: str, action: Callable[[], str | None]) -> None:
        self.create_service(Trigger, name, lambda _, response: self._answer(action, response))

    def _answer(self, action: Callable[[], str | None], response: Any) -> Any:
        """An action returns why it refuses, if it does."""
        refusal = "the trial has ended" if self.closed else action()
        response.success, response.message = refusal is None, refusal or ""
        return response

    def _on_order(self, order: Any, response: Any) -> Any:
        return self._answer(partial(self._obey, order), response)

    def _obey(self, order: Any) -> str | None:
        self._watch()
        if refusal := self.key.refusal(self._ordering.service_name, order):
            return refusal
        if time.monotonic() - self._woke < WAKING:
            return "the guard has just been stalled; ask again"
        if order.action not in self._orders:
            return str(unknown("order", order.action, self._orders))
        return self._orders[order.action]()

    def _on_actuator_fault(self, fault: Any, response: Any) -> Any:
        if fault.token == self._token:
            self._disarm(fault.reason)
        return response

    def _arm(self) -> str | None:
        if self._state == GuardState.STOPPED:
            return "the emergency stop is latched; call reset_stop first"
        if not self._actuator.client.service_is_ready():
            return "the actuator's node is not running"
        if intrusion := self._intrusion():
            return intrusion
        if self._state != GuardState.ARMED:
            if self._by_hand is not None and self.now() - self._by_hand > self._timeout:
                self._by_hand = None
            if self._hand and self.supplied.any_manual:
                self._hand.vouch()  # a joystick cannot sign, so whoever arms does so for it
            self._change(GuardState.ARMED, ARMED if self._by_hand is None else BY_HAND)
        return None

    def _disarm(self, reason: str) -> None:
        if self._state == GuardState.ARMED:
            self._change(GuardState.DISARMED, reason)

    def _emergency_stop(self) -> None:
        if self._state != GuardState.STOPPED:
            self._change(GuardState.STOPPED, "emergency stop")

    def _reset_stop(self) -> None:
        if self._state == GuardState.STOPPED:
            self._change(GuardState.DISARMED, STOP_RESET)

    def _change(self, state: int, reason: str) -> None:
        # Stamped in the stream of commands, so that a recording shows which of them it met.
        stamp = self.now()
        if self._latest is not None and stamp - self._latest <= self._timeout:
            stamp = max(self._latest, self._since)
        self._stop(stamp)
        self._state, self._since, self._has_moved = state, stamp, False
        self._token = secrets.randbelow(2**63) + 1 if state == GuardState.ARMED else 0
        self._give_token()
        self._announce(stamp, reason)

    def _give_token(self) -> None:
        """One that arms is offered once, so that it can never come late."""
        token, client = self._token, self._actuator.client
        request = SetToken.Request(token=token)
        if not token:
            self._actuator.send(request)
            return

        def answered(future: Any) -> None:
            if (refusal := future.result().refusal) and token == self._token:
                self._disarm(f"the actuator refused to arm: {refusal}")

        self._actuator.withdraw()
        self.call(client, self.key.sign(client.service_name, request)).add_done_callback(answered)

    def _announce(self, stamp: int, reason: str) -> None:
        if self.assignment.mode == "alone":
            self.get_logger().info(reason)
        self._announcements.publish(stamped(GuardState(state=self._state, reason=reason), stamp))

    def _on_automatic(self, command: Any) -> None:
        if self._by_hand is None or not self.relays_manual:
            self._on_command(command)

    def _on_manual(self, hand: ManualSource, command: Any) -> None:
        if intrusion := hand.intrusion():
            self._disarm(intrusion)
        elif abs(self.now() - (stamp := stamp_of(command))) <= self._timeout:
            taken, self._by_hand = self._by_hand is None, max(stamp, self._latest or 0)
            if self.relays_manual:
                self._on_command(stamped(command, self._by_hand))
            if taken and self._state == GuardState.ARMED:
                self._announce(self._by_hand, BY_HAND)
        else:
            self._fault = STALE

    def _on_command(self, command: Any) -> None:
        self._watch()
        stamp = stamp_of(command)
        if abs(self.now() - stamp) > self._timeout or stamp < (self._latest or 0):
            self._fault = STALE
            return
        if self._state == GuardState.ARMED and (intrusion := self._intrusion()):
            self._disarm(intrusion)
        self._latest = stamp
        output = self.limited(command)
        self._fault = "" if output is not None else "a command holds a value that is not finite"
        if output is None:
            self._stop(stamp)
        elif self._state == GuardState.ARMED and stamp >= self._since:
            self._send(output, stamp)
            self._moving = self._has_moved = True

    def _watch(self) -> None:
        """Comes before anything that could move the robot, since a stall can end in any of them."""
        if not (self._begun and self._may_stall):
            return
        before, self._awake = self._awake, time.monotonic()
        if (stall := self._awake - before) > FROZEN:
            self._woke = self._awake
            self._disarm(f"the guard was stalled for {stall:.0f} s")
        if self._real and self._has_moved and self._latest is not None:
            lapse = self.now() - self._latest
            if lapse > self._timeout + nanoseconds(MOMENT):
                self._disarm("its commands lapsed, or the clock jumped")

    def _tick(self, now: int) -> None:
        if not self._begun and (not self._arms_itself or self.prepared()):
            self._begun, self._awake = True, time.monotonic()
            if self._arms_itself:
                self._fault = self._arm() or ""
            if self._state == GuardState.DISARMED:
                self._announce(now, WAITING)
        if self._moving and self._latest is not None and now - self._latest > self._timeout:
            self._fault = self._fault or "commands have stopped coming"
            self._stop(self._latest + self._timeout)
        self._health.report(now, self._fault)

    def _stop(self, stamp: int) -> None:
        if self._moving:
            self._send(self.halt(), stamp)
            self._moving = False

    def _send(self, output: Any, stamp: int) -> None:
        output.token = self._token
        self._drive.publish(stamped(output, stamp))

    def _intrusion(self) -> str | None:
        return next(filter(None, (topic.intrusion() for topic in self._vetted)), None)
