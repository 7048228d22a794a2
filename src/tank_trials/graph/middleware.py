"""The ROS middleware that a trial needs, which must be chosen before rclpy is first imported."""

import os
from typing import Any

from neuromast_core.errors import InputError

FAST_DDS = "rmw_fastrtps_cpp"


def choose_fast_dds() -> None:
    """No other reads the profile that keeps a trial off the network."""
    os.environ["RMW_IMPLEMENTATION"] = FAST_DDS


def check_middleware() -> None:
    choose_fast_dds()
    import rclpy

    if (loaded := rclpy.get_rmw_implementation_identifier()) != FAST_DDS:
        raise InputError(
            f"this process loaded ROS with {loaded}, which would open the trial to the network; "
            f"start it with RMW_IMPLEMENTATION={FAST_DDS}"
        )
    executor_class()


def executor_class() -> Any:
    """Five times quicker than rclpy's default executor."""
    try:
        from rclpy.experimental import EventsExecutor
    except ImportError:
        raise InputError(
            "this rclpy has no EventsExecutor; upgrade to rclpy 7.1.4 or later, as with "
            "`sudo apt upgrade ros-jazzy-rclpy`"
        ) from None
    return EventsExecutor
