"""The micro-ROS agent, which joins a board's serial line to DDS."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from carl_nav.board.settings import AgentSettings
from neuromast_core.errors import InputError
from tank_trials.bags.channels import ros_prefixes


def check(settings: AgentSettings) -> str:
    """The agent's path. Raises InputError, with the fix, if it or the device is not there."""
    folders = [*os.get_exec_path(), *(f"{prefix}/lib/micro_ros_agent" for prefix in ros_prefixes())]
    named = os.path.expanduser(settings.program)  # noqa: PTH111, since a Path would drop a "./"
    program = shutil.which(named, path=os.pathsep.join(folders))
    device, faults = Path(settings.device), []
    if program is None:
        faults.append(
            f"{settings.program} is not installed; build micro-ROS-Agent (branch jazzy) and source "
            "its workspace, or set agent.program to its path"
        )
    if not device.is_char_device():
        present = ", ".join(map(str, sorted(Path("/dev/serial/by-id").glob("*"))))
        faults.append(
            f"there is no serial device {device}; plug the board in, or set agent.device "
            f"({f'present: {present}' if present else 'none is present'})"
        )
    elif not os.access(device, os.R_OK | os.W_OK):
        faults.append(f"{device} may not be opened; join the group dialout, and log in again")
    if faults or program is None:
        raise InputError(". Also, ".join(faults))
    return program


def start(program: str, device: str, domain: int) -> subprocess.Popen[bytes]:
    """The kernel ends it when this process ends, however that happens."""
    return subprocess.Popen(
        ["setpriv", "--pdeathsig", "KILL", program, "serial", "--dev", device, "--verbose", "2"],
        env=os.environ | {"XRCE_DOMAIN_ID_OVERRIDE": str(domain)},
        stdin=subprocess.DEVNULL,
        stdout=sys.__stderr__,
        start_new_session=True,  # Ctrl-C must leave it time to carry the disarming
    )
