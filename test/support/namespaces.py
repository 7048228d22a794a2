"""Hosts on a network of their own, made of network namespaces."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from trials import COMMAND, environment, wait_until

ADDRESSES = {"base": "10.77.0.1", "pi": "10.77.0.2", "stranger": "10.77.0.3"}
NO_PROFILE = dict.fromkeys(
    (
        "FASTRTPS_DEFAULT_PROFILES_FILE",
        "FASTDDS_DEFAULT_PROFILES_FILE",
        "ROS_AUTOMATIC_DISCOVERY_RANGE",
    )
)


def namespaces_allowed():
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
        return False
    return subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode == 0


class Machine:
    def __init__(self, stack):
        self._stack, self._enter = stack, []
        self.pid = self.spawn("unshare", "--net", "sleep", "3600").pid
        own = Path("/proc/self/ns/net").readlink()
        wait_until(lambda: Path(f"/proc/{self.pid}/ns/net").readlink() != own)
        self._enter = ["nsenter", "--target", str(self.pid), "--net"]
        self.ip("link set lo up")

    def spawn(self, *command, **variables):
        process = subprocess.Popen(
            [*self._enter, *map(str, command)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env={k: v for k, v in (environment() | variables).items() if v is not None},
            start_new_session=True,
        )
        self._stack.callback(_end, process)
        return process

    def output(self, *command, **variables):
        process = self.spawn(*command, **variables)
        output, errors = process.communicate(timeout=120)
        assert process.returncode == 0, output + errors
        return output

    def ip(self, words):
        self.output("ip", *words.split())

    def neuromast(self, *arguments):
        return self.spawn(*COMMAND, *arguments)

    def nodes_seen(self, **variables):
        """By a ROS node with default settings, but for these variables."""
        look = (
            "import rclpy, time; rclpy.init(); node = rclpy.create_node('_look'); time.sleep(4);"
            "print(*node.get_node_names(), flush=True); import os; os._exit(0)"
        )
        seen = self.output(sys.executable, "-c", look, **NO_PROFILE | variables).split()
        return {name for name in seen if not name.startswith("_")}


def _end(process):
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.communicate()


@contextmanager
def network():
    """Machines by name. Each has a veth pair, `cable`, to a bridge in `base`."""
    with ExitStack() as stack:
        machines = {name: Machine(stack) for name in ADDRESSES}
        base = machines["base"]
        base.ip("link add cable type bridge")
        for name, machine in machines.items():
            if machine is not base:
                base.ip(f"link add to_{name} type veth peer name cable netns {machine.pid}")
                base.ip(f"link set to_{name} master cable up")
            machine.ip(f"address add {ADDRESSES[name]}/24 dev cable")
            machine.ip("link set cable up")
            machine.ip("route add 224.0.0.0/4 dev cable")
        yield machines
