"""From a recorded payload to a message, by the definitions that its own bag carries."""

import re
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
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
from tank_trials.bags.layout import PayloadShape
from tank_trials.graph.stamps import SECOND

_STAMPS = (struct.Struct(">iI"), struct.Struct("<iI"))  # by CDR's byte-order flag
MISFIT = (SerdeError, struct.error, ValueError, AssertionError, IndexError, OverflowError)
UNREADABLE = (LookupError, ValueError, TypesysError, SyntaxError, RecursionError)
TYPE_NAME = re.compile(r"\w+(/\w+){1,2}", re.ASCII)
# rosbags writes code for each string or message in an array of fixed length.
MAX_UNROLLED = 4096
# Whose standard types are tried on a bag without definitions, as all are from before Iron.
RELEASES = (Stores.ROS2_JAZZY, Stores.ROS2_HUMBLE, Stores.ROS2_GALACTIC, Stores.ROS2_FOXY)


def leading_stamp(payload: bytes) -> int:
    """ns, of a message that begins with a header or a time, without decoding the rest."""
    seconds, fraction = _STAMPS[payload[1] & 1].unpack_from(payload, 4)
    stamp: int = seconds * SECOND + fraction
    return stamp if stamp > 0 else 0


def restamped(payload: bytes, stamp: int) -> bytes:
    """The same message with another leading stamp."""
    form = _STAMPS[payload[1] & 1]
    return payload[:4] + form.pack(*divmod(stamp, SECOND)) + payload[4 + form.size :]


@lru_cache(maxsize=1024)
def decoder(channel: Channel) -> Callable[[bytes], Any]:
    """Raises InputError if neither the bag nor this installation defines the type."""
    store = typestore(channel)

    def decode(payload: bytes) -> Any:
        nonlocal store
        try:
            return store.deserialize_cdr(payload, channel.type)
        except MISFIT:
            store = typestore(channel, [payload])
        try:  # rosbags refuses the spare bytes that ROS itself can leave at the end
            end = PayloadShape(store.fielddefs, channel.type, payload).end
            return store.deserialize_cdr(payload[:end], channel.type)
        except MISFIT:
            raise InputError(f"{channel.topic} has a message that is no {channel.type}") from None

    return decode


def typestore(channel: Channel, samples: Sequence[bytes] = ()) -> Any:
    """The channel's type by the bag's definition.

    Without one, the first that fits any of the sample payloads: the installed one, or a release's.
    """
    subject = f"{channel.topic} is of type {channel.type}"
    # rosbags writes the name into code that it runs.
    if channel.serialization != "cdr" or not TYPE_NAME.fullmatch(channel.type):
        raise InputError(f"{subject} in {channel.serialization}, which is no ROS 2 message")
    if channel.definition:
        try:
            return _typestore(channel.type, channel.definition, channel.encoding)
        except UNREADABLE:
            raise InputError(f"{subject}, whose definition in the bag cannot be read") from None
    for store in _known_stores(channel.type) if samples else ():
        for payload in samples:
            with suppress(ValueError):
                PayloadShape(store.fielddefs, channel.type, payload)
                return store
    if store := next(_known_stores(channel.type), None):
        return store
    raise InputError(
        f"{subject}, which the bag does not define and which is not installed; "
        "source the workspace that has it"
    )


def store_of(types: Any, type_name: str) -> Any:
    """Raises one of UNREADABLE unless these parsed definitions give all of the type."""
    store = get_typestore(Stores.EMPTY)
    store.register(types)
    kinds = (kind for _, fields in store.fielddefs.values() for _, kind in fields)
    if sum(map(_unrolled, kinds)) > MAX_UNROLLED:
        raise ValueError("too long an array")
    store.get_msgdef(type_name)
    return store


def _known_stores(type_name: str) -> Iterator[Any]:
    with suppress(LookupError, TypesysError):
        yield _typestore(type_name, installed_channel("", type_name).definition, "ros2msg")
    yield from (store for store in map(_standard_types, RELEASES) if type_name in store.types)


_standard_types = cache(get_typestore)


@cache
def _typestore(type_name: str, definition: str, encoding: str) -> Any:
    if encoding != "ros2idl":
        return store_of(get_types_from_msg(definition, type_name), type_name)
    types: dict[str, Any] = {}
    # Each file that one includes is a part of its own, so the preprocessor has nothing to do.
    for part in re.sub(r"(?m)^(\s*#|IDL: ).*", "", definition).split(SEPARATOR):
        if part.strip():
            types |= get_types_from_idl(part)
    return store_of(types, type_name)


def _unrolled(kind: Any) -> int:
    if kind[0] != Nodetype.ARRAY:
        return 0
    (node, detail), length = kind[1]
    return int(length) if node == Nodetype.NAME or "string" in detail[0] else 0
