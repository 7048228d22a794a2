"""Ordered bring-up: a node is ready once nothing that it publishes can be missed."""

from collections.abc import Collection
from typing import Any

from neuromast.msg import RollCall
from tank_trials.graph.node import TrialNode
from tank_trials.graph.plan import ROLL_CALL
from tank_trials.graph.wiring import QOS, Output, endpoint_node

POLL_PERIOD = 0.02  # s


class Roll:
    """What a process has heard of every node. One subscription serves all the nodes in it."""

    def __init__(self, expected: Collection[str]) -> None:
        self.entries: dict[str, Any] = {}
        self._expected = expected
        self._subscription: Any = None

    def follow(self, node: Any) -> None:
        self._subscription = self._subscription or node.create_subscription(
            RollCall, ROLL_CALL.name, self._hear, QOS[ROLL_CALL.qos]
        )

    def missing(self, state: int) -> list[str]:
        """The nodes that have not reached `state`."""
        return [n for n in self._expected if n not in self.entries or self.entries[n].state < state]

    def _hear(self, entry: Any) -> None:
        self.entries[entry.node] = entry


class Attendance:
    """One node's part in the roll call, which the node itself knows nothing of."""

    def __init__(self, node: TrialNode[Any], roll: Roll) -> None:
        self._node, self._roll = node, roll
        self._publisher = node.create_publisher(RollCall, ROLL_CALL.name, QOS[ROLL_CALL.qos])
        roll.follow(node)
        self._announce(RollCall.PRESENT)
        self._poll = node.every(POLL_PERIOD, self._announce_when_connected)

    def sign_off(self) -> None:
        self._poll.cancel()
        try:
            self._node.close()
        finally:
            self._node.closed = True
            self._announce(RollCall.GONE)

    def _announce(self, state: int) -> None:
        node = self._node
        entry = RollCall(node=node.get_fully_qualified_name(), state=state)
        entry.subscriptions, entry.publications = node.inputs, list(node.outputs)
        entry.published = [output.published for output in node.outputs.values()]
        self._publisher.publish(entry)

    def _announce_when_connected(self) -> None:
        if self._poll.is_canceled() or self._roll.missing(RollCall.PRESENT):
            return
        if all(map(self._connected, self._node.outputs.values())) and self._node.prepared():
            self._poll.cancel()
            self._announce(RollCall.READY)

    def _connected(self, output: Output) -> bool:
        # By name, since a count alone could be made up by someone's `ros2 topic echo`.
        entries = self._roll.entries.items()
        wanted = {name for name, entry in entries if output.topic in entry.subscriptions}
        found = set(map(endpoint_node, self._node.get_subscriptions_info_by_topic(output.topic)))
        return wanted <= found and output.publisher.get_subscription_count() >= len(wanted)
