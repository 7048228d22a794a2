"""The shipped parameter files start their systems' nodes, which work together with no trial."""

from contextlib import ExitStack
from pathlib import Path

import pytest
import rclpy
import yaml
from rclpy.signals import SignalHandlerOptions

import neuromast_config
from neuromast_core.errors import InputError
from plain_nodes import Executors, Peer
from shipped_nodes import SIGNS_OF_LIFE
from tank_trials.graph.system import find_system
from tank_trials.runner.network import ros_context
from tank_trials.standalone import build

PARAMS = Path(neuromast_config.__file__).parent / "params"


class Launched(Executors):
    def __init__(self, stack):
        super().__init__(stack)
        self.peer = Peer(self, stack.enter_context(ros_context(isolated=False)), namespace="lab")

    def start(self, system, role, backend):
        words = ["--ros-args", "-r", "__ns:=/lab", "-p", f"backend:={backend}"]
        words += ["--params-file", str(PARAMS / f"{system}.yaml")]
        context = rclpy.Context()
        rclpy.init(args=words, context=context, signal_handler_options=SignalHandlerOptions.NO)
        self._stack.callback(context.try_shutdown)
        self.add_node(node := build(f"{system}_{role}", context))
        self._stack.callback(node.release)
        self._stack.callback(node.close)


@pytest.fixture
def lab():
    with ExitStack() as stack:
        yield Launched(stack)


@pytest.mark.parametrize("system", SIGNS_OF_LIFE)
def test_a_parameter_file_runs_its_system_in_simulation(lab, system):
    whole = find_system(system)
    roles = whole.in_use(whole, {role.name: role.parameters() for role in whole.roles}).roles
    named = yaml.safe_load((PARAMS / f"{system}.yaml").read_text())
    assert named.keys() <= {"/**", *(f"/**/{role.name}" for role in roles)}
    _, topic, kind, alive = SIGNS_OF_LIFE[system]
    heard = lab.peer.hear(kind, topic)
    for role in roles:
        if role.backends is None or "sim" in role.backends:
            lab.start(system, role.name, "sim")
    lab.peer.until(lambda: heard and alive(heard[-1]))


@pytest.mark.parametrize(
    ("system", "role", "message"),
    [
        ("carl", "board", "give max_depth and min_battery"),
        ("seamour", "servos", "real servos need a measured calibration"),
        ("whisker_head", "tracker", "give rest"),
    ],
)
def test_no_real_device_starts_on_shipped_values_alone(lab, system, role, message):
    with pytest.raises(InputError, match=message):
        lab.start(system, role, "hardware")
