"""Whole trials, through the command as users run them."""

import json
import os
import signal

import pytest
from nav_msgs.msg import Odometry
from rclpy.experimental import EventsExecutor
from rclpy.node import Node
from rclpy.parameter_client import AsyncParameterClient

from neuromast.msg import GuardState
from tank_trials.runner.network import ros_context
from trials import (
    contents,
    messages,
    neuromast,
    processes_of,
    run_scenario,
    seconds,
    speed,
    start,
    wait_for_message,
    wait_until,
)

MODES = {"lock-step": [], "realtime": ["--realtime"], "processes": ["--processes"]}
PLUME = ("run", "plume", "--no-page")


def assert_ended_cleanly(folder, outcome):
    assert json.loads((folder / "run.json").read_text())["outcome"] == outcome
    assert (folder / "bag" / "metadata.yaml").is_file()
    drive = messages(folder, "/carl1/drive")
    assert max(map(speed, drive)) > 0
    assert (speed(drive[-1]), drive[-1].twist.angular.z) == (0, 0)
    assert messages(folder, "/carl1/guard/state")[-1].state == GuardState.DISARMED
    assert processes_of(folder) == {}


@pytest.fixture
def long_trial(tmp_path):
    started = []

    def begin(*options):
        folder = tmp_path / "run"
        started.append(start(*PLUME, "--duration", 9999, "--out", folder, *options))
        wait_for_message(folder, "/carl1/drive")
        return started[0], folder

    yield begin
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def test_a_seed_gives_the_same_messages_even_side_by_side(tmp_path):
    runs = [
        start(*PLUME, "--seed", seed, "--duration", 8, "--out", tmp_path / name)
        for name, seed in (("a", 5), ("b", 5), ("c", 6))
    ]
    assert [run.communicate()[1] for run in runs] == ["", "", ""]
    a, b, c = (contents(tmp_path / name) for name in "abc")
    assert a == b
    assert a["/carl1/pressures"] != c["/carl1/pressures"]


@pytest.mark.parametrize("mode", MODES)
def test_a_trial_runs_to_its_end_and_records_every_message(tmp_path, mode):
    folder = tmp_path / "run"
    done = neuromast(*PLUME, "--duration", 2, "--out", folder, "--json", *MODES[mode])
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["run"] == str(folder)
    assert result["metrics"] == json.loads((folder / "metrics.json").read_text())
    assert result["metrics"]["notices"] == []
    stamps = [seconds(message) for message in messages(folder, "/carl1/pressures")]
    assert stamps == [sample / 100 for sample in range(1, 201)]
    assert_ended_cleanly(folder, "completed")


@pytest.mark.parametrize("mode", MODES)
def test_ctrl_c_ends_the_trial_cleanly(long_trial, mode):
    process, folder = long_trial(*MODES[mode] or ["--page"])
    os.killpg(process.pid, signal.SIGINT)
    output, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (130, "")
    assert (folder / "report.html").exists() == ("report.html" in output) == (mode == "lock-step")
    assert (folder / "metrics.json").is_file()
    assert_ended_cleanly(folder, "interrupted")


@pytest.mark.parametrize("mode", MODES)
def test_a_crashing_node_ends_the_trial_cleanly(tmp_path, mode):
    crash = "replace.navigator=own_nodes:CrashingNavigator"
    done = neuromast(*PLUME, "--set", crash, "--out", tmp_path / "run", *MODES[mode])
    assert done.returncode == 1
    assert "ZeroDivisionError: rehearsed" in done.stderr
    assert "crashed" in done.stdout
    assert_ended_cleanly(tmp_path / "run", "failed")


def test_a_killed_node_ends_the_trial_and_is_named(long_trial):
    process, folder = long_trial("--processes")
    (pitot,) = (pid for pid, words in processes_of(folder).items() if "/carl1/pitot" in words)
    os.kill(pitot, signal.SIGKILL)
    assert "/carl1/pitot was killed by SIGKILL" in process.communicate(timeout=60)[0]
    assert_ended_cleanly(folder, "failed")


def test_nodes_do_not_outlive_a_killed_parent(long_trial):
    process, folder = long_trial("--processes")
    process.kill()
    wait_until(lambda: not processes_of(folder))
    assert_ended_cleanly(folder, "unfinished")


def test_a_live_trial_is_seen_on_loopback_and_keeps_its_names(long_trial, tmp_path):
    long_trial("--realtime", "--set", "navigator.speed=0.15")
    with ros_context(isolated=False) as context:
        watcher, executor = Node("watcher", context=context), EventsExecutor(context=context)
        seen = []
        watcher.create_subscription(Odometry, "/carl1/ground_truth", seen.append, 1)
        parameters = AsyncParameterClient(watcher, "/carl1/navigator")
        executor.add_node(watcher)
        wait_until(lambda: executor.spin_once(0.05) or (seen and parameters.services_are_ready()))
        answer = parameters.get_parameters(["speed"])
        wait_until(lambda: executor.spin_once(0.05) or answer.done())
        executor.shutdown()
    assert answer.result().values[0].double_value == 0.15

    second = neuromast(*PLUME, "--realtime", "--duration", 1, "--out", tmp_path / "second")
    assert second.returncode == 2
    assert "carl1 is already on the ROS graph" in second.stderr
    assert not (tmp_path / "second").exists()


def test_a_users_node_takes_a_role_with_parameters_of_its_own(tmp_path):
    settings = "replace.navigator=own_nodes:Spinner", "navigator={}", "carl2.navigator.rate=-2"
    run = run_scenario(tmp_path / "run", *settings, robots=2, duration=1).run
    last = [messages(run.folder, f"/{name}/ground_truth")[-1] for name in ("carl1", "carl2")]
    assert [odometry.twist.twist.angular.z for odometry in last] == [1, -2]
