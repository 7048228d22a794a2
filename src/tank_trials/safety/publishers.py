"""Who may publish on a guard's topics."""

from typing import Any

from tank_trials.graph.wiring import endpoint_node


class SolePublisher:
    """A topic that only one node may publish on: the one named `rightful`, or else any."""

    def __init__(self, node: Any, topic: str, rightful: str | None) -> None:
        self._node, self._topic, self._rightful = node, node.resolve_topic_name(topic), rightful
        self._vetted = False

    def intrusion(self) -> str | None:
        """Names a publisher that should not be there."""
        if self._vetted and self._node.count_publishers(self._topic) == 1:
            return None  # counting is much quicker than naming
        names = list(map(endpoint_node, self._node.get_publishers_info_by_topic(self._topic)))
        fault = self._fault(names)
        self._vetted = bool(names) and not fault
        return fault

    def _fault(self, names: list[str]) -> str | None:
        if self._rightful is None:
            doubled = f"{' and '.join(sorted(names))} both publish on {self._topic}; end one"
            return doubled if len(names) > 1 else None
        if names in ([], [self._rightful]):
            return None
        stranger = min(set(names) - {self._rightful}, default=f"a second {self._rightful}")
        return f"{stranger} publishes on {self._topic}, and the scenario does not name it"


class ManualSource(SolePublisher):
    """Tools come and go, so the publisher is looked at for each command.

    Across hosts a name proves nothing, and it must also be one that a signed order has vouched for.
    """

    _vouched: Any = None

    def vouch(self) -> str | None:
        found = self._node.get_publishers_info_by_topic(self._topic)
        self._vouched = found[0].endpoint_gid if len(found) == 1 else None
        return self.intrusion()

    def intrusion(self) -> str | None:
        found = self._node.get_publishers_info_by_topic(self._topic)
        if not found:
            return f"a node that has gone published on {self._topic}"
        names = list(map(endpoint_node, found))
        if self._node.key.required and len(found) == 1 and found[0].endpoint_gid != self._vouched:
            return f"{names[0]} publishes on {self._topic} without the trial's key"
        return self._fault(names)
