"""Who may publish on a guard's topics."""

from typing import Any

from tank_trials.runner.roll_call import endpoint_node


class SolePublisher:
    """A topic that only the node named `rightful` may publish on."""

    def __init__(self, node: Any, topic: str, rightful: str) -> None:
        self._node, self._topic, self._rightful = node, topic, rightful
        self._vetted = False

    def intrusion(self) -> str | None:
        """Names a publisher that should not be there."""
        if self._vetted and self._node.count_publishers(self._topic) == 1:
            return None  # counting is much quicker than naming
        names = list(map(endpoint_node, self._node.get_publishers_info_by_topic(self._topic)))
        self._vetted = names == [self._rightful]
        if self._rightful in names:
            names.remove(self._rightful)
        if names:
            return f"{names[0]} publishes on {self._topic}, and the scenario does not name it"
        return None


class ManualSource:
    """Tools come and go, so the publisher is looked at for each command.

    Across hosts a name proves nothing, and it must also be one that a signed order has vouched for.
    """

    def __init__(self, node: Any, topic: str, rightful: str) -> None:
        self._node, self._topic, self._rightful = node, topic, rightful
        self._vouched: list[Any] = []

    def vouch(self) -> str | None:
        found = self._node.get_publishers_info_by_topic(self._topic)
        self._vouched = [each.endpoint_gid for each in found] if len(found) == 1 else []
        return self.intrusion()

    def intrusion(self) -> str | None:
        found = self._node.get_publishers_info_by_topic(self._topic)
        names = list(map(endpoint_node, found))
        if names != [self._rightful]:
            stranger = min(set(names) - {self._rightful}, default="another node")
            return f"{stranger} publishes on {self._topic}, which only the console may"
        if self._node.key.required and [each.endpoint_gid for each in found] != self._vouched:
            return f"{names[0]} publishes on {self._topic} without the trial's key"
        return None
