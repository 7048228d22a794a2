"""Finding and hearing the topics of nodes that a trial does not start."""

import re
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import yaml
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from neuromast_core.errors import InputError
from neuromast_core.parameters import imported
from tank_trials.bags.channels import Channel, installed_channel, offered_qos
from tank_trials.graph.plan import ROLL_CALL
from tank_trials.graph.wiring import QOS
from tank_trials.runner.trial_part import TrialPart

DEPTH, BULKY_DEPTH = QOS["reliable"].depth, 30
MAX_TOPICS = 2000  # so that metadata.yaml stays within what the reader takes
BULKY = re.compile(r"(Image|Video|PointCloud2?)$|image_transport")  # in a type's name
# rosbags hashes these fields otherwise than ROS, and then opens no part of a bag that has the hash.
MISHASHED = re.compile(r"^\s*(char|wstring)\b", re.MULTILINE)
NAME_IT = "to record it, name it in the scenario's `record`"

Write = Callable[[Channel, bytes], None]
Offer = tuple[int, int]
"""Reliability and durability."""


class Tap:
    """Hears each message of a topic once, whatever the QoS of its publishers.

    No one subscription can: a reliable or latched one is deaf to a publisher that offers less, and
    a lesser one loses messages. So there is one for each offer. The events executor does not say
    who sent a message, so a payload is written as often as any one subscription has heard it.
    """

    def __init__(self, node: TrialPart, channel: Channel, write: Write) -> None:
        self.channel, self._node, self._write = channel, node, write
        self._kind = imported(channel.type.replace("/msg/", ".msg:"))
        self._offers: set[Offer] = set()
        self._heard: OrderedDict[int, Counter[Offer]] = OrderedDict()  # by a payload's hash

    def match(self, qos: Any) -> None:
        if (offer := (qos.reliability, qos.durability)) in self._offers:
            return
        self._offers.add(offer)
        if qos.durability != DurabilityPolicy.TRANSIENT_LOCAL:  # which hears the past again
            for counts in self._heard.values():
                counts[offer] = max(counts.values())
        hear = partial(self._hear, offer)
        self._node.create_subscription(self._kind, self.channel.topic, hear, qos, raw=True)

    def _hear(self, offer: Offer, payload: bytes) -> None:
        counts = self._heard[hash(payload)] = self._heard.pop(hash(payload), Counter())
        if counts[offer] == max(counts.values(), default=0):
            self._write(self.channel, payload)
        counts[offer] += 1
        if len(self._heard) > DEPTH:
            self._heard.popitem(last=False)


class Discovery:
    """`shared` are the topics of the trial's tables on which other nodes publish too."""

    def __init__(
        self, node: TrialPart, table: Iterable[str], shared: Iterable[Channel], write: Write
    ) -> None:
        self._node, self._write, self._table = node, write, set(table)
        self._taps = {channel.topic: Tap(node, channel, write) for channel in shared}
        for name, tap in self._taps.items():
            tap.match(QOS["reliable"])
            node.inputs.append(name)
        # Played from a bag, a driver's command or a board's link would move a robot.
        drivers = "|".join(f"^/{robot}/driver/" for robot in node.scenario.robots)
        self._never = re.compile(
            rf"{drivers}|/board/(command|orders|frame)$|^{ROLL_CALL.name}$|^/markers$"
        )
        self._refused: dict[tuple[str, str], str] = {}

    @property
    def topics(self) -> list[str]:
        """Those that it found, beside the tables'."""
        return sorted(self._taps.keys() - self._table)

    @property
    def left_out(self) -> dict[str, str]:
        """By topic, why, and what to do about it."""
        scenario = self._node.scenario
        named = set() if scenario.replay else set(scenario.record)
        unheard = {
            name: "it is never recorded; take it out of `record`"
            if self._never.search(name)
            else "no node published it; check its name in `record`, and its node's ROS_DOMAIN_ID"
            for name in named - self._taps.keys() - self._table
        }
        return unheard | {name: reason for (name, _), reason in self._refused.items()}

    def scan(self) -> None:
        for name, types in self._node.get_topic_names_and_types():
            ours = name in self._table and name not in self._taps
            if (ours and len(types) == 1) or self._never.search(name):
                continue
            for publisher in self._node.get_publishers_info_by_topic(name):
                if (key := (name, publisher.topic_type)) not in self._refused:
                    try:
                        self._follow(name, publisher)
                    except InputError as reason:
                        self._refused[key] = str(reason)
                        self._node.get_logger().warning(f"not recording {name}: {reason}")

    def _follow(self, name: str, publisher: Any) -> None:
        kind, offered = publisher.topic_type, publisher.qos_profile
        row = self._node.topics[name] if name in self._table else None
        tap = self._taps.get(name)
        if kind != (first := row.type if row else tap.channel.type if tap else kind):
            raise InputError(
                f"it has two types, and only {first} is recorded; give {kind} a topic of its own"
            )
        qos = QoSProfile(depth=BULKY_DEPTH if BULKY.search(kind) else DEPTH)
        if offered.reliability == ReliabilityPolicy.BEST_EFFORT:
            qos.reliability = offered.reliability
        # A command from before the trial is not one that its nodes heard.
        if offered.durability == DurabilityPolicy.TRANSIENT_LOCAL and (
            not row or row.qos == "latched"
        ):
            qos.durability = offered.durability
        if not (tap or row):
            tap = self._taps[name] = self._new_tap(name, publisher, qos)
        if tap:
            tap.match(qos)

    def _new_tap(self, name: str, publisher: Any, qos: Any) -> Tap:
        kind, named = publisher.topic_type, name in self._node.scenario.record
        if BULKY.search(kind) and not named:
            raise InputError(f"{kind} fills a disk quickly; {NAME_IT}")
        if "/driver/" in name and not named:
            raise InputError(f"it may move a robot when the bag is played; {NAME_IT}")
        if len(self._taps) >= MAX_TOPICS:
            raise InputError(f"a bag takes {MAX_TOPICS:,} other topics; use `ros2 bag record` too")
        if "/msg/" not in kind:
            raise InputError(f"{kind} is part of an action or a service; use `ros2 bag record` too")
        try:
            channel = installed_channel(name, kind, yaml.safe_dump(offered_qos(qos)))
            stored = (
                replace(channel, type_hash="") if MISHASHED.search(channel.definition) else channel
            )
            tap = Tap(self._node, stored, self._write)
        except (LookupError, InputError):
            raise InputError(f"{kind} is not installed; source the workspace that has it") from None
        # Releases before Iron announce no hash, which is version 0.
        if (theirs := publisher.topic_type_hash).version > 0 and str(theirs) != channel.type_hash:
            raise InputError(
                f"its {kind} differs from the installed one; source the workspace of its node"
            )
        return tap
