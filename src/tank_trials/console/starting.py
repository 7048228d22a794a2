"""Starting the console with a trial."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from neuromast_core.errors import InputError
from neuromast_core.extras import require
from tank_trials.console import LOOPBACK_ADDRESS
from tank_trials.runs import Run

GRACE = 4.0  # s


def check_port(port: int) -> None:
    require("live")
    try:
        socket.create_server((LOOPBACK_ADDRESS, port)).close()
    except OSError as error:
        raise InputError(
            f"the console cannot have port {port} ({os.strerror(error.errno or 0).lower()}); "
            "choose another with --port"
        ) from None


def console_command(run: Run, port: int) -> list[str]:
    return [sys.executable, "-m", "tank_trials.console.live", str(run.folder), str(port)]


@contextmanager
def beside(run: Run, port: int | None) -> Iterator[None]:
    """A console for as long as the block lasts, if there is a port."""
    if port is None:
        yield
        return
    command = console_command(run, port)
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=sys.__stderr__) as console:
        try:
            yield
        finally:
            console.terminate()
            try:
                console.wait(GRACE)
            except subprocess.TimeoutExpired:
                console.kill()
