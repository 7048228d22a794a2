"""Whatever the shell has set, a trial keeps to Fast DDS, to loopback, and to itself."""

import subprocess
import sys

import pytest
import rclpy

from namespaces import NO_PROFILE, namespaces_allowed, network
from neuromast.srv import Order
from neuromast_core.errors import InputError
from tank_trials.graph.key import Key
from trials import COMMAND, environment, run_scenario

PLUME = ("run", "plume", "--no-page", "--realtime")


def test_another_middleware_in_the_shell_is_set_aside(tmp_path):
    done = subprocess.run(
        [*COMMAND, *PLUME, "--duration", "1", "--out", tmp_path / "run"],
        env=environment() | {"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr


def test_a_process_that_has_loaded_another_middleware_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(rclpy, "get_rmw_implementation_identifier", lambda: "rmw_cyclonedds_cpp")
    with pytest.raises(InputError, match="loaded ROS with rmw_cyclonedds_cpp"):
        run_scenario(tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_an_rclpy_without_the_events_executor_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rclpy.experimental", None)
    with pytest.raises(InputError, match="no EventsExecutor"):
        run_scenario(tmp_path / "run")


def test_a_profile_that_did_not_take_is_refused(tmp_path):
    if not namespaces_allowed():
        pytest.skip("network namespaces need root")
    # Fast DDS reads its profile for a process's first node, and never again.
    script = "import rclpy; rclpy.init(); rclpy.create_node('first'); import neuromast_cli.__main__"
    with network() as machines:
        trial = machines["base"].spawn(
            sys.executable, "-c", script, *PLUME, "--out", tmp_path / "run", **NO_PROFILE
        )
        assert "Fast DDS ignored the trial's profile" in trial.communicate(timeout=60)[1]
    assert not (tmp_path / "run").exists()


def test_of_two_trials_that_start_together_one_is_refused(launch, tmp_path):
    trials = [launch(*PLUME, "--duration", 3, "--out", tmp_path / name) for name in "ab"]
    errors = "".join(trial.communicate(timeout=60)[1] for trial in trials)
    assert sorted(trial.returncode for trial in trials) == [0, 2]
    assert "is already on the ROS graph" in errors


def test_a_signed_request_serves_once_unchanged_at_its_own_service_and_not_late(monkeypatch):
    key, service = Key(b"secret"), "/carl1/guard/order"
    order = key.sign(service, Order.Request(action="reset_stop"))
    assert "needs the trial's key" in Key(b"other").refusal(service, order)
    assert "needs the trial's key" in key.refusal("/carl2/guard/order", order)
    altered = Order.Request(action="arm", signature=order.signature)
    assert "needs the trial's key" in key.refusal(service, altered)
    assert key.refusal(service, order) == ""
    assert "heard before" in key.refusal(service, order)
    monkeypatch.setattr("time.time_ns", lambda: order.signature.stamp + 9 * 10**9)
    assert "9 s old" in Key(b"secret").refusal(service, order)
