"""From a recorded payload to a message, by the definitions that its own bag carries."""

import re
import struct
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys import (
    Stores,
    TypesysError,
    get_types_from_idl,
    get_types_from_msg,
    get_typestore,
)

from neuromast_core.errors import InputError
from tank_trials.bags.channels import SEPARATOR, Channel, installed_channel
from tank_trials.bags.layout import Layout
from tank_trials.graph.stamps import SECOND

_STAMPS = (struct.Struct(">iI"), struct.Struct("<iI"))  # by CDR's byte-order flag
MISFIT = (SerdeError, struct.error, ValueError, AssertionError, IndexError, OverflowError)
TYPE_NAME = re.compile(r"\w+(/\w+){1,2}", re.ASCII)
# rosbags writes code for each string or message in an array of fixed length.
MAX_UNROLLED = 4096


def leading_stamp(payload: bytes) -> int:
    """ns, of a message that begins with a header or a time, without decoding the rest."""
    seconds, fraction = _STAMPS[payload[1] & 1].unpack_from(payload, 4)
    stamp: int = seconds * SECOND + fraction
    return stamp if stamp > 0 else 0


@lru_cache(maxsize=1024)
def decoder(channel: Channel) -> Callable[[bytes], Any]:
    """Raises InputError if neither the bag nor this installation defines the type."""
    store = typestore(channel)
    deserialize = store.deserialize_cdr

    def decode(payload: bytes) -> Any:
        try:
            return deserialize(payload, channel.type)
        except MISFIT:
            pass
        try:  # rosbags refuses the spare bytes that ROS itself can leave at the end
            end = Layout(store.fielddefs, channel.type, payload).end
            return deserialize(payload[:end], channel.type)
        except MISFIT:
            raise InputError(f"{channel.topic} has a message that is no {channel.type}") from None

    return decode


def typestore(channel: Channel) -> Any:
    """The channel's type by the bag's definition, or else the installed one, or else Jazzy's."""
    subject = f"{channel.topic} is of type {channel.type}"
    # rosbags writes the name into code that it runs.
    if channel.serialization != "cdr" or not TYPE_NAME.fullmatch(channel.type):
        raise InputError(f"{subject} in {channel.serialization}, which is no ROS 2 message")
    if channel.definition:
        try:
            return _typestore(channel.type, channel.definition, channel.encoding)
        except (LookupError, ValueError, TypesysError, SyntaxError, RecursionError):
            raise InputError(f"{subject}, whose definition in the bag cannot be read") from None
    try:
        source = installed_channel(channel.topic, channel.type)
        return _typestore(source.type, source.definition, source.encoding)
    except (LookupError, TypesysError):
        if channel.type in _standard_types().types:
            return _standard_types()
    raise InputError(
        f"{subject}, which the bag does not define and which is not installed; "
        "source the workspace that has it"
    )


@cache
def _standard_types() -> Any:
    return get_typestore(Stores.ROS2_JAZZY)


@cache
def _typestore(type_name: str, definition: str, encoding: str) -> Any:
    store = get_typestore(Stores.EMPTY)
    if encoding == "ros2idl":
        for part in definition.split(f"{SEPARATOR}\n")[1:]:
            store.register(get_types_from_idl(part.partition("\n")[2]))
    else:
        store.register(get_types_from_msg(definition, type_name))
    kinds = (kind for _, fields in store.fielddefs.values() for _, kind in fields)
    if sum(map(_unrolled, kinds)) > MAX_UNROLLED:
        raise ValueError("too long an array")
    store.get_msgdef(type_name)
    return store


def _unrolled(kind: Any) -> int:
    if kind[0] != Nodetype.ARRAY:
        return 0
    (node, detail), length = kind[1]
    return int(length) if node == Nodetype.NAME or "string" in detail[0] else 0
