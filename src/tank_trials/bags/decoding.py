"""From a recorded payload to a message, by the definitions that its own bag carries."""

import struct
from collections.abc import Callable
from functools import cache
from typing import Any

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
from tank_trials.graph.stamps import SECOND

_STAMPS = (struct.Struct(">iI"), struct.Struct("<iI"))  # by CDR's byte-order flag


def leading_stamp(payload: bytes) -> int:
    """ns, of a message that begins with a header or a time, without decoding the rest."""
    seconds, fraction = _STAMPS[payload[1] & 1].unpack_from(payload, 4)
    return max(int(seconds * SECOND + fraction), 0)


def decoder(channel: Channel) -> Callable[[bytes], Any]:
    """Raises InputError if neither the bag nor this installation defines the type."""
    try:
        source = channel if channel.definition else installed_channel(channel.topic, channel.type)
        deserialize = _typestore(source.type, source.definition, source.encoding).deserialize_cdr
    except (LookupError, TypesysError):
        raise InputError(
            f"{channel.topic} is of type {channel.type}, which the bag does not define and "
            "which is not installed; source the workspace that has it"
        ) from None

    def decode(payload: bytes) -> Any:
        try:
            return deserialize(payload, channel.type)
        except (SerdeError, struct.error, ValueError, AssertionError, IndexError):
            raise InputError(f"{channel.topic} has a message that is no {channel.type}") from None

    return decode


@cache
def _typestore(type_name: str, definition: str, encoding: str) -> Any:
    store = get_typestore(Stores.EMPTY)
    if encoding == "ros2idl":
        for part in definition.split(f"{SEPARATOR}\n")[1:]:
            store.register(get_types_from_idl(part.partition("\n")[2]))
    else:
        store.register(get_types_from_msg(definition, type_name))
    store.get_msgdef(type_name)
    return store
