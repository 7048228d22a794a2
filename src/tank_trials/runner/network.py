"""How far a trial can be heard, and whether another is already there."""

import os
import socket
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any, Self, TypeVar
from xml.etree import ElementTree

import psutil
import rclpy
from rclpy.signals import SignalHandlerOptions

from neuromast_core.errors import InputError, unknown
from neuromast_core.files import cache_folder, write_text
from tank_trials.graph.middleware import check_middleware, choose_fast_dds

LOOPBACK_PROFILE = Path(__file__).with_name("loopback.xml")
DISCOVERY_TIME = 1.0  # s to listen for another trial; two of its announcements
# Bytes: Linux's usual limit, which it doubles. Packets for an absent host fill the default size.
SEND_BUFFER = 212_992
WIDENING_VARIABLES = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS_LOCALHOST_ONLY",
    "ROS_SUPER_CLIENT",
    "FASTDDS_BUILTIN_TRANSPORTS",
    "FASTDDS_ENVIRONMENT_FILE",
)

Found = TypeVar("Found")


@dataclass(frozen=True)
class Reach:
    """The addresses that a process uses beside loopback; by default none."""

    own: str | None = None
    peers: tuple[str, ...] = ()

    @classmethod
    def of(cls, hosts: dict[str, Any], host: str | None) -> Self:
        """For one of a scenario's `hosts`; the first unless named."""
        if host is not None and host not in hosts:
            raise unknown("host", host, hosts)
        if not hosts:
            return cls()
        host = host or next(iter(hosts))
        own = str(hosts[host])
        try:
            with socket.socket(type=socket.SOCK_DGRAM) as probe:
                probe.bind((own, 0))
        except OSError:
            raise InputError(
                f"hosts.{host} is {own}, and this machine has no such address; check its cable "
                "and `ip address`, or say which host this is with --host"
            ) from None
        return cls(own, tuple(str(address) for name, address in hosts.items() if name != host))


LOOPBACK = Reach()
_reach_in_use: list[Reach] = []


@contextmanager
def ros_context(*, isolated: bool, reach: Reach = LOOPBACK) -> Iterator[Any]:
    """A ROS context bound to `reach`; if `isolated`, it hears nothing outside this process.

    The user's own discovery settings are set aside, since ROS's setup script opens them to the
    subnet. ROS's LOCALHOST range would not do: a host that names this one as a peer gets in.
    """
    if not _reach_in_use:
        _reach_in_use.append(reach)
    if _reach_in_use != [reach]:  # Fast DDS reads its profile once, and would keep the first
        raise InputError("this process has run a trial on other hosts; start a new one")
    for variable in WIDENING_VARIABLES:
        os.environ.pop(variable, None)
    check_middleware()
    profile = str(_profile(reach))
    os.environ.update(
        FASTRTPS_DEFAULT_PROFILES_FILE=profile,
        FASTDDS_DEFAULT_PROFILES_FILE=profile,  # its name from Fast DDS 3
        SKIP_DEFAULT_XML_FILE="1",  # or a profile in the working folder would overrule ours
        ROS_AUTOMATIC_DISCOVERY_RANGE="OFF" if isolated else "SYSTEM_DEFAULT",
    )
    context = rclpy.Context()
    arguments = ["--ros-args", "--disable-external-lib-logs"]  # HOME may be read-only
    rclpy.init(args=arguments, context=context, signal_handler_options=SignalHandlerOptions.NO)
    try:
        with _bound(context, reach):
            yield context
    finally:
        context.try_shutdown()


@contextmanager
def _bound(context: Any, reach: Reach) -> Iterator[None]:
    """Fast DDS goes on with its defaults if it cannot use a profile, so look at its sockets.

    All the nodes of a context share them, for as long as it has one.
    """
    before = _addresses()
    holder = rclpy.create_node(
        f"_neuromast_{os.getpid()}",
        context=context,
        enable_rosout=False,
        start_parameter_services=False,
    )
    try:
        if others := {ip for ip, _ in _addresses() - before} - {"127.0.0.1", reach.own}:
            raise InputError(
                f"Fast DDS ignored the trial's profile, and listens on {', '.join(sorted(others))}"
                "; run the trial in a new process, in which nothing has used ROS before it"
            )
        yield
    finally:
        holder.destroy_node()


def _addresses() -> set[Any]:
    return {each.laddr for each in psutil.Process().net_connections("udp")}


def nodes_in(reach: Reach) -> set[tuple[str, str]]:
    """The name and namespace of each node that is already on the graph."""
    with ros_context(isolated=False, reach=reach) as context:
        listener = rclpy.create_node("_name_check", context=context, enable_rosout=False)
        time.sleep(DISCOVERY_TIME)
        found = set(listener.get_node_names_and_namespaces())
        listener.destroy_node()
    return found


def apart(look: Callable[..., Found], *arguments: object) -> Found:
    """In a process of its own, since one process can have only one middleware and one reach."""
    choose_fast_dds()
    with ProcessPoolExecutor(1, get_context("spawn")) as scout:
        return scout.submit(look, *arguments).result()


def _profile(reach: Reach) -> Path:
    """The loopback profile with further addresses."""
    if reach.own is None:
        return LOOPBACK_PROFILE
    profile = ElementTree.parse(LOOPBACK_PROFILE)
    for element in profile.iter():
        element.tag = element.tag.rpartition("}")[2]
    additions = {
        "interfaceWhiteList": [reach.own],
        "metatrafficUnicastLocatorList": [reach.own],
        "initialPeersList": list(reach.peers),
    }
    for tag, addresses in additions.items():
        [listing] = profile.iter(tag)
        for address in addresses:
            listing.append(entry := deepcopy(listing[0]))
            next(entry.iter("address")).text = address
    # A cut cable must not hold up the messages that stay on this host.
    [transport] = profile.iter("transport_descriptor")
    ElementTree.SubElement(transport, "non_blocking_send").text = "true"
    ElementTree.SubElement(transport, "sendBufferSize").text = str(SEND_BUFFER)
    file = cache_folder("dds") / f"{'_'.join((reach.own, *reach.peers))}.xml"
    write_text(file, ElementTree.tostring(profile.getroot(), "unicode"))
    return file
