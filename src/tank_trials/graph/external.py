"""Waiting for nodes that we do not start, and saying what is wrong with them."""

import time
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from neuromast_core.errors import InputError
from tank_trials.graph.system import Topic
from tank_trials.graph.wiring import endpoint_node

LOOK_PERIOD = 0.2  # s
SETTLING = 2.5  # s for discovery, after which a fault is named
PATIENCE = 15.0  # s for which an absent node is waited for
HINTS = {"geometry_msgs/msg/Twist": " (teleop nodes have a parameter for stamped twists)"}


class Awaited:
    """`published` are topics that each need one external publisher, and `offered` are ours.

    Both are by full name. A publisher must be reliable, unless they are `drivers`. A driver must
    also take each topic that is offered, and no other node may publish that.
    """

    def __init__(
        self,
        node: Any,
        published: Mapping[str, Topic],
        offered: Mapping[str, Topic],
        *,
        drivers: bool = False,
        optional: Collection[str] = (),
    ) -> None:
        self._node, self._published, self._offered = node, published, offered
        self._drivers, self._optional = drivers, optional
        self._began: float | None = None
        self._looked, self._met, self._warned = 0.0, False, False

    def met(self) -> bool:
        """Poll this. It raises InputError for a faulty node, or one that stays away."""
        now = time.monotonic()
        self._began = self._began or now
        if self._met or now - self._looked < LOOK_PERIOD:
            return self._met
        self._looked, waited = now, now - self._began
        absent, faults = self.absent(), self.faults()
        if (faults and waited > SETTLING) or (absent and waited > PATIENCE):
            raise InputError(faults or absent)
        if absent and waited > SETTLING and not self._warned:
            self._warned = True
            self._node.get_logger().warning(f"waiting up to {PATIENCE:g} s: {absent}")
        self._met = not (absent or faults)
        return self._met

    def absent(self) -> str:
        lacking = [
            f"publishes {name} ({row.type})"
            for name, row in self._published.items()
            if name not in self._optional and not self._node.count_publishers(name)
        ] + [
            f"subscribes to {name} ({row.type})"
            for name, row in self._offered.items()
            if self._drivers and not self._node.count_subscribers(name)
        ]
        fix = "start it, or remap its topic to that name"
        return f"no node {', or '.join(lacking)}; {fix}" if lacking else ""

    def faults(self) -> str:
        return "; ".join(self._faults())

    def _faults(self) -> Iterator[str]:
        for name, row in {**self._published, **(self._offered if self._drivers else {})}.items():
            found = self._node.get_publishers_info_by_topic(name)
            if len(found) > 1:
                yield f"{' and '.join(map(endpoint_node, found))} both publish {name}; end one"
            for each in found:
                does = f"{endpoint_node(each)} publishes {name}"
                if each.topic_type != row.type:
                    hint = HINTS.get(each.topic_type, "")
                    yield f"{does} as {each.topic_type}; make it {row.type}{hint}"
                elif (
                    not self._drivers and each.qos_profile.reliability != ReliabilityPolicy.RELIABLE
                ):
                    yield f"{does} with best-effort QoS; make it reliable"
        for name, row in self._offered.items():
            for each in self._node.get_subscriptions_info_by_topic(name):
                does = f"{endpoint_node(each)} subscribes to {name}"
                latched = each.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
                if each.topic_type != row.type:
                    yield f"{does} as {each.topic_type}; make it {row.type}"
                elif latched and row.qos != "latched":
                    yield f"{does} with transient-local QoS; make it volatile"
