"""The launch files, under upstream's launch. These need a ROS installation."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from rclpy.experimental import EventsExecutor

import neuromast_config
from plain_nodes import Peer
from shipped_nodes import SIGNS_OF_LIFE
from tank_trials.runner.network import ros_context
from tank_trials.runs import Run
from trials import environment, messages, processes_of, run_scenario

pytest.importorskip("launch_ros")


# Under this Python, whose libraries the nodes need.
LAUNCH = [sys.executable, shutil.which("ros2"), "launch"]
LAB = """
<launch>
  {before}
  <include file="$(find-pkg-share neuromast)/launch/{file}">
    <arg name="{needed}" value="$(var {needed})"/>
  </include>
  {after}
</launch>
"""
CONTROLLER = """
import rclpy, plain_nodes
rclpy.init()
executor = rclpy.get_global_executor()
plain_nodes.Peer(executor, None).steer("carl1", 0.07)
executor.spin()
"""


def launch(file, *arguments, **variables):
    command = [*LAUNCH, *([file] if isinstance(file, Path) else ["neuromast", file]), *arguments]
    variables = environment() | variables
    return subprocess.run(command, capture_output=True, text=True, env=variables, timeout=180)


def lab_file(folder, before="", after="", file="trial.launch.py"):
    needed = "bag" if file == "replay.launch.py" else "scenario"
    text = LAB.format(before=before, after=after, file=file, needed=needed)
    (folder / "lab.launch.xml").write_text(text)
    return folder / "lab.launch.xml"


@contextmanager
def beside(file, *arguments):
    """A launch, and a node beside it. Both are on loopback, by this process's environment."""
    with ros_context(isolated=False) as context:
        executor = EventsExecutor(context=context)
        peer = Peer(executor, context)
        with subprocess.Popen([*LAUNCH, "neuromast", file, *arguments]) as process:
            try:
                yield process, peer
            finally:
                process.send_signal(signal.SIGINT)
                peer.destroy_node()
                executor.shutdown()


def test_launch_runs_a_trial_with_its_settings_and_reports(tmp_path):
    folder = tmp_path / "run"
    settings = "set:=navigator.speed=1e-1 plant.drift=1"
    done = launch("trial.launch.py", "scenario:=plume", "duration:=3", settings, f"out:={folder}")
    assert done.returncode == 0, done.stdout
    assert str(folder / "report.html") in done.stdout
    assert len(messages(folder, "/carl1/pressures")) == 300
    assert messages(folder, "/carl1/drive")[0].twist.linear.x == 0.1
    assert processes_of(folder) == {}


def test_a_crashing_node_fails_the_launch_and_closes_the_bag(tmp_path):
    folder = tmp_path / "run"
    crash = "set:=replace.navigator=own_nodes:CrashingNavigator"
    assert launch("trial.launch.py", "scenario:=plume", crash, f"out:={folder}").returncode != 0
    assert json.loads((folder / "run.json").read_text())["failure"] == "/carl1/navigator crashed"
    assert (folder / "bag" / "metadata.yaml").is_file()
    assert processes_of(folder) == {}


def test_bad_input_starts_nothing(tmp_path):
    done = launch("trial.launch.py", "scenario:=plume", "policy:=gradiant", f"out:={tmp_path}/run")
    assert done.returncode != 0
    assert "did you mean 'gradient'" in done.stdout + done.stderr
    assert not (tmp_path / "run").exists()


def test_launch_replays_a_run_identically(tmp_path):
    original = run_scenario(tmp_path / "run", "guard.timeout=5", duration=3).run
    done = launch("replay.launch.py", f"bag:={original.folder}", f"out:={tmp_path}/replay")
    assert done.returncode == 0, done.stdout
    assert "identical to the recorded ones" in done.stdout


@pytest.mark.parametrize("scenario", ["plume_fleet", "wake", "gait", "whisker", "tank"])
def test_every_shipped_scenario_launches(tmp_path, scenario):
    done = launch("trial.launch.py", f"scenario:={scenario}", "duration:=3", f"out:={tmp_path}/run")
    assert done.returncode == 0, done.stdout
    assert "Verdict: every check passed" in done.stdout


def test_a_labs_parameters_are_applied_and_recorded_and_so_in_a_replay(tmp_path):
    (tmp_path / "lab.yaml").write_text("/carl1/guard: {ros__parameters: {timeout: 5.0}}")
    before = f"""<set_parameters_from_file filename="{tmp_path}/lab.yaml"/>
        <set_parameter name="navigator.speed" value="0.1"/>
        <set_parameter name="use_sim_time" value="true"/>"""
    run, again = tmp_path / "run", tmp_path / "again"
    done = launch(lab_file(tmp_path, before), "scenario:=plume", "duration:=3", f"out:={run}")
    assert done.returncode == 0, done.stdout
    assert Run.open(run).scenario.robots["carl1"].nodes["guard"].timeout == 5
    assert messages(run, "/carl1/drive")[0].twist.linear.x == 0.1
    file = lab_file(tmp_path, before.replace('"0.1"', '"0.15"'), file="replay.launch.py")
    launch(file, f"bag:={run}", f"out:={again}")
    assert messages(again, "/carl1/drive")[0].twist.linear.x == 0.15


@pytest.mark.parametrize(
    ("before", "message"),
    [
        ('<set_remap from="pitot" to="flow"/>', "remapped, as by pitot:=flow"),
        ('<push_ros_namespace namespace="lab"/>', "the namespace /lab"),
        ('<set_parameter name="use_sim_time" value="false"/>', "make it true"),
        ('<set_parameter name="navigator.sped" value="0.1"/>', "did you mean 'speed'"),
    ],
)
def test_what_a_lab_sets_and_a_trial_cannot_take_starts_nothing(tmp_path, before, message):
    done = launch(lab_file(tmp_path, before), "scenario:=plume", f"out:={tmp_path}/run")
    assert done.returncode != 0
    assert message in done.stdout + done.stderr
    assert not (tmp_path / "run").exists()


def test_a_labs_node_drives_the_trial_whatever_its_discovery_settings(tmp_path):
    (tmp_path / "steer.py").write_text(CONTROLLER)
    file = lab_file(tmp_path, after=f'<executable cmd="{sys.executable} {tmp_path}/steer.py"/>')
    arguments = "scenario:=plume", "duration:=3", "set:=replace.navigator=external guard.timeout=5"
    hidden = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF", "FASTRTPS_DEFAULT_PROFILES_FILE": ""}
    done = launch(file, *arguments, f"out:={tmp_path}/run", **hidden)
    assert done.returncode == 0, done.stdout
    assert messages(tmp_path / "run", "/carl1/drive")[0].twist.linear.x == 0.07


@pytest.mark.parametrize("system", SIGNS_OF_LIFE)
def test_a_systems_own_launch_file_runs_as_shipped(system):
    namespace, topic, kind, alive = SIGNS_OF_LIFE[system]
    with beside(f"{system}.launch.py") as (process, peer):
        heard = peer.hear(kind, f"/{namespace}/{topic}")
        peer.until(lambda: process.poll() is not None or (heard and alive(heard[-1])))
        assert process.poll() is None
    assert process.returncode == 0


def test_a_killed_servo_driver_has_its_own_board_turned_off(tmp_path, monkeypatch):
    servos = (Path(neuromast_config.__file__).parent / "servos/modelled.yaml").read_text()
    measured = servos.replace("modelled: true", "").replace("0x40", "0x41")
    (tmp_path / "servos.yaml").write_text(measured)
    # There is no I²C bus here, so the command is only noted.
    (tmp_path / "neuromast").write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/asked\n')
    (tmp_path / "neuromast").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    arguments = "backend:=hardware", f"calibration:={tmp_path}/servos.yaml"
    with beside("seamour.launch.py", *arguments) as (process, peer):

        def drivers():
            children = psutil.Process(process.pid).children()
            return [c for c in children if any(w.endswith("/servos") for w in c.cmdline())]

        peer.until(drivers)[0].kill()
        process.wait(60)
    assert (tmp_path / "asked").read_text() == "gait off --address 65\n"
