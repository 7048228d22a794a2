"""Names that one process on this machine holds at a time, and gives up however it ends."""

import errno
import hashlib
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from neuromast_core.errors import InputError


@contextmanager
def claimed(name: object, refusal: str = "") -> Iterator[None]:
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as claim:
        try:
            claim.bind(_address(name))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            raise InputError(refusal or f"{name} is in use") from None
        yield


def is_claimed(name: object) -> bool:
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as probe:
        return probe.connect_ex(_address(name)) == 0


def domain_name(host: str = "") -> str:
    """That of this ROS domain, for the first host's part of a trial or for another's."""
    return f"domain {os.environ.get('ROS_DOMAIN_ID', '').strip().lstrip('0')} {host}"


def _address(name: object) -> bytes:
    """Linux's abstract addresses need no file, and belong to a network namespace, as DDS does."""
    return b"\0neuromast-" + hashlib.sha256(os.fsencode(str(name))).hexdigest().encode()
