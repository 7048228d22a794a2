"""How far a trial can be heard, and whether another is already there."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions

from neuromast_core.errors import InputError
from tank_trials.graph.plan import plan_nodes
from tank_trials.graph.scenario import Scenario

LOOPBACK_PROFILE = Path(__file__).with_name("loopback.xml")
DISCOVERY_TIME = 1.0  # s to listen for another trial; two of its announcements
WIDENING_VARIABLES = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS_LOCALHOST_ONLY",
    "ROS_SUPER_CLIENT",
    "FASTDDS_BUILTIN_TRANSPORTS",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTDDS_ENVIRONMENT_FILE",
)


@contextmanager
def ros_context(*, isolated: bool) -> Iterator[Any]:
    """A ROS context bound to loopback; if `isolated`, it hears nothing outside this process.

    The user's own discovery settings are set aside, since ROS's setup script opens them to the
    subnet. ROS's LOCALHOST range would not do: a host that names this one as a peer gets in.
    """
    for variable in WIDENING_VARIABLES:
        os.environ.pop(variable, None)
    os.environ.update(
        RMW_IMPLEMENTATION="rmw_fastrtps_cpp",
        FASTRTPS_DEFAULT_PROFILES_FILE=str(LOOPBACK_PROFILE),
        ROS_AUTOMATIC_DISCOVERY_RANGE="OFF" if isolated else "SYSTEM_DEFAULT",
    )
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield context
    finally:
        context.try_shutdown()


def refuse_if_names_are_taken(scenario: Scenario) -> None:
    with ros_context(isolated=False) as context:
        listener = rclpy.create_node("_name_check", context=context, enable_rosout=False)
        time.sleep(DISCOVERY_TIME)
        found = listener.get_node_names_and_namespaces()
        listener.destroy_node()
    ours = {(node.name, node.namespace) for node in plan_nodes(scenario)}
    robots = sorted({space[1:] for _, space in found} & scenario.robots.keys())
    if robots or ours.intersection(found):
        what = f"a robot named {robots[0]}" if robots else "another trial"
        raise InputError(
            f"{what} is already on the ROS graph; end it, or give this trial another ROS_DOMAIN_ID"
        )
