"""The actuator's own side of safety, which holds when the guard is dead or impersonated."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from neuromast.srv import ActuatorFault, SetToken
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import nanoseconds, stamp_of
from tank_trials.safety.guard import FAULT_SERVICE, MOMENT, TOKEN_SERVICE
from tank_trials.safety.stopping import RepeatedCall

BACKLOG = 100  # commands that may wait for their stamp


class TokenHolder:
    """Takes an actuator's token from its guard, and tells the guard if it gives the token up."""

    def __init__(self, node: TrialNode[Any], robot: str, changed: Callable[[], None]) -> None:
        self.token = 0
        self._node, self._changed = node, changed
        faults, tokens = (node.full_topic(name, robot) for name in (FAULT_SERVICE, TOKEN_SERVICE))
        self._guard = RepeatedCall(node, ActuatorFault, faults, node.call)
        self._service = node.create_service(SetToken, tokens, self._set_token).service_name

    def give_up(self, reason: str) -> None:
        if self.token:
            self._guard.send(ActuatorFault.Request(token=self.token, reason=reason))
            self.token = 0
            self._changed()

    def check_alone(self, topic: str) -> None:
        """Across hosts, any machine can read the token from a command, and send it on."""
        if self._node.key.required and self._node.count_publishers(topic) > 1:
            self.give_up(f"a second node publishes on {topic}")

    def _set_token(self, request: Any, response: Any) -> Any:
        if request.token:
            response.refusal = self._node.key.refusal(self._service, request)
        if not response.refusal:
            self.token = 0 if self._node.closed else request.token
            self._changed()
        return response


class Interlock:
    """Gives an actuator the command to obey: one with the current token, that is recent.

    A real robot whose commands have lapsed for more than a moment must be armed again.
    """

    def __init__(self, node: TrialNode[Any], robot: str, topic: str, watchdog: float) -> None:
        self._lock_step = node.assignment.mode == "lock-step"
        self.real = node.assignment.backends[robot] != "sim"
        self._watchdog = nanoseconds(watchdog)
        self._waiting: deque[Any] = deque(maxlen=BACKLOG)
        self._current: Any | None = None
        self._heard: int | None = None
        self._holder = TokenHolder(node, robot, self._forget)
        self._topic = node.full_topic(topic, robot)
        node.listen(self._topic, self._on_command)

    @property
    def armed(self) -> bool:
        return bool(self._holder.token)

    def disarm(self, fault: str = "") -> None:
        """With a `fault`, the guard is told."""
        if fault:
            self._holder.give_up(fault)
        self._holder.token = 0
        self._forget()

    def command(self, stamp: int) -> Any | None:
        """The command in force at `stamp`, or None if the actuator must be off."""
        silence = self._check_silence()
        while self._waiting and stamp_of(self._waiting[0]) <= stamp:
            self._current = self._waiting.popleft()
        if self._current is None:
            return None
        # Simulated time can stall or race, so outside lock-step the steady clock decides.
        age = stamp - stamp_of(self._current) if self._lock_step else silence
        return self._current if age <= self._watchdog else None

    def _check_silence(self) -> int:
        """ns since the last command."""
        silence = 0 if self._heard is None else time.monotonic_ns() - self._heard
        if self.real and silence > self._watchdog + nanoseconds(MOMENT):
            self.disarm("the actuator's watchdog tripped")
        return silence

    def _forget(self) -> None:
        self._current = None
        self._heard = None
        self._waiting.clear()

    def _on_command(self, command: Any) -> None:
        self._check_silence()
        self._holder.check_alone(self._topic)
        if self.armed and command.token == self._holder.token:
            self._waiting.append(command)
            self._heard = time.monotonic_ns()
