"""A recorded topic, with all that is needed to decode it on a machine that lacks its type."""

import json
import os
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

SEPARATOR = "=" * 80


@dataclass(frozen=True, eq=False)
class Channel:
    topic: str
    type: str
    definition: str = ""
    """The .msg text of the type and of those that it uses; empty in bags from before Iron."""
    type_hash: str = ""
    qos: str = ""
    """YAML, as rosbag2 stores it."""
    encoding: str = "ros2msg"
    """Of the definition."""
    serialization: str = "cdr"
    """Of the payloads."""


def installed_channel(topic: str, type_name: str, qos: str = "") -> Channel:
    """From the interface files that rosidl installs. Raises LookupError for an unknown type."""
    return Channel(topic, type_name, *_definition_and_hash(type_name), qos)


@cache
def _definition_and_hash(type_name: str) -> tuple[str, str]:
    description = json.loads(_interface_file(type_name, ".json").read_bytes())
    hashes = {row["type_name"]: row["hash_string"] for row in description["type_hashes"]}
    texts = {name: _interface_file(name, ".msg").read_text("utf-8") for name in hashes}
    definition = texts.pop(type_name) + "".join(
        f"\n{SEPARATOR}\nMSG: {name.replace('/msg/', '/')}\n{text}" for name, text in texts.items()
    )
    return definition, hashes[type_name]


def offered_qos(profile: Any) -> list[dict[str, Any]]:
    """An rclpy QoS profile as rosbag2's metadata version 9 spells it."""
    forever = {"sec": 9223372036, "nsec": 854775807}
    return [
        {
            "history": profile.history.short_key,
            "depth": profile.depth,
            "reliability": profile.reliability.short_key,
            "durability": profile.durability.short_key,
            "deadline": dict(forever),
            "lifespan": dict(forever),
            "liveliness": "automatic",
            "liveliness_lease_duration": dict(forever),
            "avoid_ros_namespace_conventions": False,
        }
    ]


def ros_prefixes() -> list[str]:
    # The ROS wheels install into the Python prefix, and set no AMENT_PREFIX_PATH.
    return [*filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)), sys.prefix]


def _interface_file(type_name: str, suffix: str) -> Path:
    for prefix in ros_prefixes():
        if (path := Path(prefix, "share", type_name + suffix)).is_file():
            return path
    raise LookupError(f"the message type {type_name} is not installed")
