"""Requests to stop, which are sent again until they are answered, however long that takes."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from rclpy.clock import Clock, ClockType
from std_srvs.srv import Trigger

from neuromast.srv import SetToken
from tank_trials.safety.guard import STOP_SERVICE, TOKEN_SERVICE

RESEND_PERIOD = 0.25  # s

Call = Callable[[Any, Any], Any]
"""Sends a request by a client, and gives its future."""


class RepeatedCall:
    """DDS forgets a request to a node that has been stalled or cut off for 20 s."""

    def __init__(self, node: Any, kind: Any, service: str, call: Call | None = None) -> None:
        self.client = node.create_client(kind, service)
        self.request: Any | None = None
        """The one that has yet to be answered."""
        self._call = call or (lambda client, request: client.call_async(request))
        node.create_timer(RESEND_PERIOD, self._send, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def send(self, request: Any, then: Callable[[], None] = lambda: None) -> None:
        self.request, self._then = request, then
        self._send()

    def withdraw(self) -> None:
        self.request = None

    def _send(self) -> None:
        if self.request is not None and self.client.service_is_ready():
            future = self._call(self.client, self.request)
            future.add_done_callback(partial(self._answered, self.request))

    def _answered(self, request: Any, _: Any) -> None:
        if self.request is request:
            self.request = None
            self._then()


class StopRelay:
    """Keeps an emergency stop in force until each guard has confirmed it.

    Each actuator is told too, so that a robot stops even while its guard cannot hear.
    """

    def __init__(self, node: Any, robots: Iterable[str], call: Call | None = None) -> None:
        self._calls = {
            name: (
                RepeatedCall(node, Trigger, f"/{name}/{STOP_SERVICE}", call),
                RepeatedCall(node, SetToken, f"/{name}/{TOKEN_SERVICE}", call),
            )
            for name in robots
        }

    @property
    def unreachable(self) -> list[str]:
        return [n for n, (guard, _) in self._calls.items() if not guard.client.service_is_ready()]

    @property
    def unconfirmed(self) -> list[str]:
        return [name for name, (guard, _) in self._calls.items() if guard.request is not None]

    def stop(self) -> None:
        for guard, actuator in self._calls.values():
            actuator.send(SetToken.Request())
            guard.send(Trigger.Request(), then=actuator.withdraw)

    def serve(self, _: Any, response: Any) -> Any:
        """For a `Trigger` service."""
        self.stop()
        response.success = not (absent := self.unreachable)
        if absent:
            response.message = f"not reached yet: {', '.join(absent)}; the stop stays in force"
        return response
