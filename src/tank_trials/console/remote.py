"""Arming and stopping a running trial's robots, from outside it."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import rclpy
from rcl_interfaces.srv import GetParameters
from std_srvs.srv import Trigger

from neuromast.srv import Order
from neuromast_core.errors import InputError
from tank_trials.graph.key import Key
from tank_trials.graph.middleware import executor_class
from tank_trials.runner.claims import domain_name, is_claimed
from tank_trials.runner.network import Reach, ros_context
from tank_trials.safety.guard import ORDER_SERVICE, STOP_SERVICE
from tank_trials.safety.stopping import RepeatedCall

PATIENCE = 5.0  # s for a node to be found and to answer
POLL_PERIOD = 0.01  # s
RESEND_PERIOD = 0.5  # s; an answer is lost if its sender has not found us yet
SIGNED = ("arm", "reset_stop", "drive_by_hand")


class Remote:
    """Calls services by name, on a node that it spins while it waits."""

    def __init__(self, node: Any, key: Key) -> None:
        self.node, self.key = node, key
        self.executor = executor_class()(context=node.context)
        self.executor.add_node(node)
        self.client: Callable[[Any, str], Any] = cache(node.create_client)

    def trial(self) -> tuple[str, list[str]]:
        """The folder of the running trial, and its robots that have a guard."""
        client = self.client(GetParameters, "/conductor/get_parameters")
        request = GetParameters.Request(names=["run", "guarded"])
        if answer := self._ask({"": client}, request).get(""):
            folder, guarded = (value.string_value for value in answer.values)
            return folder, guarded.split()
        if is_claimed(domain_name()):
            raise InputError(
                "the trial on this host does not answer; it is starting, ending or stalled, and "
                "a guard that has been stalled this long disarms when it wakes"
            )
        raise InputError(
            "no trial is running in real time on this host; check that ROS_DOMAIN_ID is the "
            "trial's, and on another of its hosts give --scenario and --host"
        )

    def guard(self, robot: str, action: str) -> tuple[Any, Any]:
        """The client and the request by which to ask this of a robot's guard."""
        if action in SIGNED:
            return self.client(Order, f"/{robot}/{ORDER_SERVICE}"), Order.Request(action=action)
        return self.client(Trigger, f"/{robot}/{action}"), Trigger.Request()

    def send(self, client: Any, request: Any, answered: Callable[[Any], object]) -> None:
        if hasattr(request, "signature"):
            self.key.sign(client.service_name, request)
        client.call_async(request).add_done_callback(lambda done: answered(done.result()))

    def order(self, action: str, robots: Sequence[str]) -> dict[str, str]:
        """Why each robot did not obey; empty for those that did."""
        calls = {robot: self.guard(robot, action) for robot in robots}
        clients = {robot: client for robot, (client, _) in calls.items()}
        answers = self._ask(clients, calls[robots[0]][1]) if robots else {}
        return {
            robot: answers[robot].message if robot in answers else "its guard did not answer"
            for robot in robots
        }

    def stop_all(self) -> dict[str, str]:
        """As `order`. Each guard and host is told as soon as it is found."""
        told: dict[str, RepeatedCall] = {}

        def tell_those_found() -> None:
            for name, _ in self.node.get_service_names_and_types():
                if name.endswith(f"/{STOP_SERVICE}") and name not in told:
                    told[name] = RepeatedCall(self.node, Trigger, name)
                    told[name].send(Trigger.Request())

        self.node.create_timer(POLL_PERIOD, tell_those_found)
        try:
            _, robots = self.trial()
        except InputError:
            if not (robots := sorted(filter(None, (name[1:].rpartition("/")[0] for name in told)))):
                raise
        refusals = self.order(STOP_SERVICE, robots)
        keeper = told.get(f"/{STOP_SERVICE}")
        if keeper and keeper.request is None:
            kept = "; the trial repeats the stop until it does"
            return {robot: why and why + kept for robot, why in refusals.items()}
        return refusals

    def _ask(self, clients: Mapping[str, Any], request: Any) -> dict[str, Any]:
        """The answers that come in time. Every request here may safely arrive twice."""
        answers: dict[str, Any] = {}
        sent: dict[str, float] = {}
        deadline = time.monotonic() + PATIENCE
        while len(answers) < len(clients) and (now := time.monotonic()) < deadline:
            for name, client in clients.items():
                due = name not in answers and now - sent.get(name, 0) > RESEND_PERIOD
                if due and client.service_is_ready():
                    sent[name] = now
                    self.send(client, request, partial(answers.setdefault, name))
            self.executor.spin_once(POLL_PERIOD)
        return answers


@contextmanager
def remote(name: str, hosts: dict[str, Any], host: str | None = None) -> Iterator[Remote]:
    with ros_context(isolated=False, reach=Reach.of(hosts, host)) as context:
        node = rclpy.create_node(name, context=context, enable_rosout=False)
        # Read and never made, since one is needed only if the trial that answers has hosts.
        link = Remote(node, Key.stored())
        try:
            yield link
        finally:
            link.executor.shutdown()
            link.node.destroy_node()


def running_trial() -> Path:
    """The folder of the trial that is being conducted on this machine."""
    with remote("_operator", {}) as link:
        return Path(link.trial()[0])
