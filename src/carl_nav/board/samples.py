"""The board's samples and faults, as firmware/core/sample.hpp defines them."""

from collections import namedtuple
from collections.abc import Iterator
from enum import IntEnum, IntFlag, auto
from typing import Any

import numpy as np

from carl_nav.method.pitot import SENSORS, Probe, hydrostatic_depth

HORIZONTAL_MOTORS = 8  # the first of the ten
FULL_CELL = 4.2  # V
SETTLING = 5  # s in water before a mission starts, as in firmware/core/arming.hpp
DRAUGHT = 0.1  # m, the hull's height: the most that it can read while afloat

SAMPLE = np.dtype(
    [
        ("time", "<i8"),  # µs since power-on; the rest are as in msg/BoardFrame.msg
        ("sequence", "<u4"),
        ("pressure", "<f4", 8),
        ("rate", "<f4", 3),
        ("force", "<f4", 3),
        ("velocity", "<f4", 2),
        ("normal_bearing", "<f4"),
        ("battery", "<f4"),
        ("arming", "<u4"),
        ("orders_crc", "<u4"),
        ("orders_received", "<u4"),
        ("faults", "<u2"),
        ("state", "u1"),
        ("touching", "?"),
        ("bad_proms", "u1"),
        ("failed_sensors", "u1"),
        ("duty", "i1", 10),
    ]
)
_FIELDS = SAMPLE.names or ()
_Frame = namedtuple("_Frame", _FIELDS)  # type: ignore[misc]


class State(IntEnum):
    DISARMED = 0
    TETHERED = 1
    WAITING = 2
    MISSION = 3


class Fault(IntFlag):
    BAD_PROM = auto()
    SENSOR_FAILED = auto()
    NO_DEPTH = auto()
    IMU_FAILED = auto()
    GYRO_NOT_ZEROED = auto()
    LOW_BATTERY = auto()
    TOO_DEEP = auto()
    CARD_MISSING = auto()
    CARD_FULL = auto()
    LOG_OVERRUN = auto()
    NO_ORDERS = auto()
    COMMAND_NOT_FINITE = auto()
    COMMAND_STALE = auto()
    COMMANDS_STOPPED = auto()
    LINK_LOST = auto()
    TIME_UP = auto()


WORDS = {
    Fault.BAD_PROM: "a bad PROM, or no answer, in: {bad_proms}; check its wiring and restart",
    Fault.SENSOR_FAILED: "silent, stuck or out of range: {failed}",
    Fault.NO_DEPTH: "no shielded sensor works, so depth is unknown",
    Fault.IMU_FAILED: "the IMU is silent or stuck",
    Fault.GYRO_NOT_ZEROED: "the gyro has no zero yet; leave the robot upright and still",
    Fault.LOW_BATTERY: "the battery is low, at {battery:.1f} V",
    Fault.TOO_DEEP: "it is or was below board.max_depth; if not, set pitot.surface_pressure",
    Fault.CARD_MISSING: "no SD card; put one in and restart the board",
    Fault.CARD_FULL: "the SD card is full or failed; empty it and restart the board",
    Fault.LOG_OVERRUN: "the SD card was too slow, and the log has gaps",
    Fault.NO_ORDERS: "it has no orders that it can follow; flash this release's firmware",
    Fault.COMMAND_NOT_FINITE: "a command held a value that is not finite, so the motors stopped",
    Fault.COMMAND_STALE: "a stale command was dropped",
    Fault.COMMANDS_STOPPED: "commands stopped coming, so the motors stopped",
    Fault.LINK_LOST: "it disarmed when its link was lost",
    Fault.TIME_UP: "the mission's time was up",
}
CARD_FAULTS = Fault.CARD_MISSING | Fault.CARD_FULL
BROKEN = (
    Fault.BAD_PROM
    | Fault.SENSOR_FAILED
    | Fault.NO_DEPTH
    | Fault.IMU_FAILED
    | Fault.LOW_BATTERY
    | Fault.TOO_DEEP
    | Fault.NO_ORDERS
    | Fault.COMMAND_NOT_FINITE
)
"""The faults that are errors; the rest are warnings."""


def as_frames(samples: np.ndarray) -> Iterator[Any]:
    """Each with its fields as attributes, which NumPy's own records are slow to give."""
    return map(_Frame._make, zip(*(samples[name] for name in _FIELDS), strict=True))


def describe(sample: Any) -> str:
    """The faults of a frame, or of a record of `SAMPLE`, in words."""
    if not sample.faults:
        return ""
    details = {
        "bad_proms": _named(sample.bad_proms),
        "failed": _named(sample.failed_sensors & ~sample.bad_proms),
        "battery": sample.battery,
    }
    words = dict(WORDS)
    if sample.battery > FULL_CELL:
        words[Fault.LOW_BATTERY] = (
            "the battery reads {battery:.1f} V, more than a cell gives; "
            "switch off, and check the power wiring"
        )
    if identity := getattr(sample, "unknown_imu", 0):  # a log has none
        words[Fault.IMU_FAILED] = (
            f"the IMU's WHO_AM_I is 0x{identity:02X}; "
            "fit an MPU-6050 (0x68), an MPU-6500 (0x70) or an ICM-20689 (0x98)"
        )
    return "; ".join(words[fault].format(**details) for fault in Fault(int(sample.faults)))


def weather_warning(sample: Any, probe: Probe) -> str:
    """For a robot that is afloat or in air. The weather moves its depth by up to 0.3 m."""
    shielded = sample.pressure[4:][np.isfinite(sample.pressure[4:])]
    if not len(shielded) or abs(depth := hydrostatic_depth(shielded.mean(), probe)) < DRAUGHT:
        return ""
    return (
        f"it read a depth of {depth:.2f} m before diving, and will be that far off; "
        f"set pitot.surface_pressure={shielded.mean():.0f}"
    )


def _named(sensors: int) -> str:
    names = [name for index, name in enumerate(SENSORS) if sensors >> index & 1]
    return ", ".join(names) or "a pressure sensor"
