"""ROS 1's bags, and its messages in any storage, given as ROS 2's so that all else reads them."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from rosbags.rosbag1 import Reader, ReaderError
from rosbags.typesys import get_types_from_msg

from tank_trials.bags.channels import Channel
from tank_trials.bags.decoding import MISFIT, TYPE_NAME, UNREADABLE, store_of
from tank_trials.bags.storage import Admit, Record, Tally

MAGIC = b"#ROSBAG V"
BATCH_BYTES = 1 << 16
HEADER = "std_msgs/msg/Header"
TIME = "int32 sec\nuint32 nanosec"
DAMAGE = (ReaderError, *MISFIT, LookupError, OSError, RuntimeError)  # the last two of bz2 and lz4

Convert = Callable[[bytes], bytes]


def read_ros1(path: Path, admit: Admit, tally: Tally) -> Iterator[list[Record]]:
    with path.open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            tally.damage.append("it does not begin as a ROS 1 bag does")
            tally.foreign = True
            return
    batch: list[Record] = []
    size = 0
    try:
        with Reader(path) as reader:
            channels = {
                each.id: admit(
                    Channel(each.topic, each.msgtype, each.msgdef.data, "", "", "ros1msg", "ros1")
                )
                for each in reader.connections
            }
            tally.stored = reader.message_count
            wanted = [each for each in reader.connections if channels[each.id]]
            tally.read = tally.stored - sum(each.msgcount for each in wanted)
            for connection, log_time, payload in reader.messages(wanted) if wanted else ():
                tally.read += 1
                tally.fraction = tally.read / tally.stored
                if channel := channels[connection.id]:
                    batch.append((channel, log_time, payload))
                if (size := size + len(payload)) > BATCH_BYTES:
                    yield batch
                    batch, size = [], 0
    except DAMAGE:
        tally.damage.append(
            "it was cut off, damaged or never closed; ROS 1's `rosbag reindex` mends a copy of it"
        )
    yield batch


def as_ros2(channel: Channel) -> tuple[Channel, Convert | None]:
    """With what converts its payloads. Any but a readable ROS 1 channel is given back as it is."""
    if channel.serialization != "ros1" or not TYPE_NAME.fullmatch(channel.type):
        return channel, None
    package, *_, name = channel.type.split("/")
    name = f"{package}/msg/{name}"
    try:
        definition, convert = _conversion(name, channel.definition)
    except UNREADABLE:
        return channel, None
    ros2 = replace(channel, type=name, definition=definition, encoding="ros2msg")
    return replace(ros2, serialization="cdr"), convert


def converted(
    records: Iterable[Record], converters: dict[Channel, Convert], tally: Tally
) -> Iterator[Record]:
    for channel, log_time, payload in records:
        convert = converters.get(channel, bytes)
        try:
            yield channel, log_time, convert(payload)
        except MISFIT:
            tally.damage.append(
                f"messages of {channel.topic} that are not of its type were skipped"
            )
            tally.read -= 1


@cache
def _conversion(name: str, definition: str) -> tuple[str, Convert]:
    signed = re.sub(r"(?m)^\s*byte\b", "int8", definition)  # ROS 2's byte has no sign
    types = get_types_from_msg(signed, name)
    for time in ("Time", "Duration"):
        types |= get_types_from_msg(TIME, f"builtin_interfaces/msg/{time}")
    if HEADER in types:
        constants, fields = types[HEADER]
        types[HEADER] = constants, [field for field in fields if field[0] != "seq"]
    store = store_of(types, name)
    text = store.generate_msgdef(name, ros_version=2)[0]
    return text, lambda payload: bytes(store.ros1_to_cdr(payload, name))
