"""Stamps as whole nanoseconds, which compare exactly."""

from typing import Any

SECOND = 1_000_000_000


def nanoseconds(seconds: float) -> int:
    return round(seconds * SECOND)


def from_time(time: Any) -> int:
    """Of a `builtin_interfaces/Time`."""
    stamp: int = time.sec * SECOND + time.nanosec
    return stamp


def stamp_of(message: Any) -> int:
    return from_time(message.header.stamp)


def set_time(time: Any, stamp: int) -> None:
    time.sec, time.nanosec = divmod(stamp, SECOND)


def stamped(message: Any, stamp: int) -> Any:
    set_time(message.header.stamp, stamp)
    return message
