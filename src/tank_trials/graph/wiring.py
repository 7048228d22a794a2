"""The ROS side of a row in a topic table: message class, QoS, and a publisher that counts."""

from pkgutil import resolve_name
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from tank_trials.graph.deliveries import Deliveries
from tank_trials.graph.system import Topic

# Reliable suits any subscriber, and the depth lets one stall for 20 s at 100 Hz with no loss.
QOS = {
    "reliable": QoSProfile(depth=2000, reliability=ReliabilityPolicy.RELIABLE),
    "latched": QoSProfile(depth=500, durability=DurabilityPolicy.TRANSIENT_LOCAL),
}
ANY_PUBLISHER = QoSProfile(depth=2000, reliability=ReliabilityPolicy.BEST_EFFORT)


def qos_for_any(topic: Topic) -> Any:
    """Outside a trial. Drivers often publish best effort, which no reliable subscriber hears."""
    standard = not topic.type.startswith("neuromast/")
    lenient = topic.name == "/clock" or (standard and topic.kind == "sensor")
    return ANY_PUBLISHER if lenient else QOS[topic.qos]


def endpoint_node(endpoint: Any) -> str:
    """The full name of the node behind a publisher or subscription on the graph."""
    return f"{endpoint.node_namespace.rstrip('/')}/{endpoint.node_name}"


def message_class(topic: Topic) -> Any:
    package, _, name = topic.type.split("/")
    return resolve_name(f"{package}.msg:{name}")


class Output:
    def __init__(self, publisher: Any, deliveries: Deliveries) -> None:
        self.publisher = publisher
        self.topic: str = publisher.topic_name
        self.published = 0
        self._deliveries = deliveries

    def publish(self, message: Any) -> None:
        self.published += 1
        self._deliveries.under_way += self._deliveries.subscribers[self.topic]
        self.publisher.publish(message)
