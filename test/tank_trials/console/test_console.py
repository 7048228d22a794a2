"""The console in a real browser that can reach only loopback, and the operator's commands."""

import io
import json
import re
import signal
import socket

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect
from rclpy.experimental import EventsExecutor
from rclpy.node import Node
from visualization_msgs.msg import Marker, MarkerArray
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tank_trials.console.shapes import BLUE, RED
from tank_trials.runner.network import ros_context
from trials import messages, neuromast, neuromast_here, speed, wait_for_message, wait_until

PLUME = ("run", "plume", "--no-page", "--set=plant.carried=false")  # only its motors move it


def shows(page, colour):
    """Whether the 3D view has a patch of about this hue."""
    view = imread(io.BytesIO(page.screenshot(clip={"x": 0, "y": 0, "width": 560, "height": 640})))
    chroma = view[..., :3] - view[..., :3].mean(axis=-1, keepdims=True)
    wanted = np.array(colour) - np.mean(colour)
    along = chroma @ (wanted / np.linalg.norm(wanted))
    return np.sum((along > 0.15) & (along > 0.95 * np.linalg.norm(chroma, axis=-1))) > 20


def moving(folder):
    return speed(messages(folder, "/carl1/ground_truth")[-1].twist) > 0


def test_the_live_console_draws_and_its_buttons_work_the_robot(launch, page, port, tmp_path):
    folder = tmp_path / "run"
    trial = launch(*PLUME, "--live", "--port", port, "--duration", 999, "--out", folder)
    assert trial.stderr.readline() == f"Console: http://127.0.0.1:{port}\n"
    page.goto(f"http://127.0.0.1:{port}")
    expect(page.get_by_text("carl1 (sim) armed")).to_be_visible()
    expect(page.get_by_text("Age of inputs: pressures")).to_be_visible()
    wait_until(lambda: shows(page, RED) and shows(page, BLUE))  # the jets, and the robot
    wait_until(lambda: moving(folder))

    expect(page).to_have_title("plume")
    expect(page.get_by_text(re.compile(r"0:0\d:\d\d of 0:16:39"))).to_be_visible()
    arm, tare = (page.get_by_role("button", name=name, exact=True) for name in ("Arm", "Tare"))
    place = tare.bounding_box()
    page.get_by_role("button", name="Add note").scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="STOP ALL")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="STOP ALL").click()
    expect(page.get_by_text("carl1 (sim) stopped")).to_be_visible()
    wait_until(lambda: not moving(folder))
    arm.click()
    expect(page.get_by_text("the emergency stop is latched")).to_be_visible()
    page.get_by_role("tab").hover()
    page.mouse.wheel(0, -2000)
    wait_until(lambda: tare.bounding_box() == place)  # with a message showing, where none was
    tare.click()
    expect(page.get_by_text("carl1: tare taken")).to_be_visible()
    page.locator("input[type=text], input:not([type])").last.fill("<i>jet 2</i> & bubbles")
    page.get_by_role("button", name="Add note").click()
    expect(page.get_by_text("Noted: <i>jet 2</i> & bubbles")).to_be_visible()

    page.get_by_role("checkbox").last.click()
    wait_for_message(folder, "/carl1/manual/cmd_vel")
    page.get_by_role("button", name="Reset stop").click()
    expect(page.get_by_text("carl1 (sim) disarmed")).to_be_visible()
    arm.click()
    expect(page.get_by_text("carl1 (sim) armed driven by hand")).to_be_visible()
    page.get_by_role("button", name="Left").hover()
    page.mouse.down()
    wait_until(lambda: messages(folder, "/carl1/ground_truth")[-1].twist.twist.angular.z == 1)
    page.close()  # with the button held
    wait_until(lambda: messages(folder, "/carl1/ground_truth")[-1].twist.twist.angular.z == 0)
    assert not moving(folder)

    # Any other site that the operator has open is turned away.
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://127.0.0.1:{port}", origin="http://127.0.0.1.invalid", proxy=None)
    trial.send_signal(signal.SIGINT)
    trial.communicate(timeout=60)
    [note] = json.loads((folder / "run.json").read_text())["notes"]
    assert note["text"] == "<i>jet 2</i> & bubbles"
    neuromast_here("replay", folder, "--no-page", "--out", tmp_path / "again")
    again = tmp_path / "again"
    assert any(command.twist.angular.z == 1 for command in messages(again, "/carl1/drive"))
    tares = (messages(run, "/carl1/pitot")[:-10] for run in (folder, again))
    assert all((a.tare == b.tare).all() for a, b in zip(*tares, strict=False))


def test_a_run_plays_back_without_any_way_to_arm(launch, page, port, plume_run):
    console = launch("console", plume_run.folder, "--port", port, "--json")
    page.goto(json.loads(console.stdout.readline())["address"])
    expect(page.get_by_text("carl1 (sim) armed")).to_be_visible()
    wait_until(lambda: shows(page, RED) and shows(page, BLUE))
    expect(page.get_by_role("button", name="Arm")).to_have_count(0)
    page.close()
    console.send_signal(signal.SIGINT)
    assert console.wait(60) == 0


def test_a_port_in_use_is_named_before_the_trial_begins(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = neuromast_here("run", "plume", "--live", "--port", port, "--out", tmp_path / "run")
    assert done.returncode == 2
    assert f"port {port} (address already in use)" in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_terminal_arms_and_stops_a_fleet_and_markers_follow_it(launch, tmp_path):
    folder = tmp_path / "run"
    settings = ("--robots", 2, "--set", "guard.arm_in_simulation=false", "--duration", 999)
    trial = launch(*PLUME, "--realtime", *settings, "--out", folder)
    wait_for_message(folder, "/carl1/ground_truth")
    console = launch("console", "--no-page")
    assert "name the robots to arm (carl1, carl2)" in neuromast("arm").stderr
    assert neuromast("arm", "carl1").stdout == "carl1 is armed\n"
    wait_until(lambda: moving(folder))
    assert neuromast("stop").stdout == "carl1 is stopped\ncarl2 is stopped\n"
    wait_until(lambda: not moving(folder))
    refused = neuromast("arm", "--all")
    assert (refused.returncode, refused.stdout.count("is NOT armed")) == (1, 2)

    with ros_context(isolated=False) as context:
        viewer, executor, seen = Node("rviz", context=context), EventsExecutor(context=context), {}
        viewer.create_subscription(
            MarkerArray, "/markers", lambda array: seen.update({m.ns: m for m in array.markers}), 1
        )
        executor.add_node(viewer)
        wanted = {"/robots/carl1/body", "/surroundings/water"}
        wait_until(lambda: executor.spin_once(0.05) or wanted <= seen.keys())
        executor.shutdown()
    body, truth = seen["/robots/carl1/body"], messages(folder, "/carl1/ground_truth")[-1].pose.pose
    assert (body.type, body.header.frame_id) == (Marker.CYLINDER, "tank")
    assert body.pose.position.x == pytest.approx(truth.position.x, abs=1e-3)

    assert neuromast("arm", "carl2", "--reset").returncode == 0
    assert neuromast("disarm", "carl2").stdout == "carl2 is disarmed\n"
    trial.send_signal(signal.SIGINT)
    assert console.wait(60) == 0
    trial.wait(60)
    assert "no trial is running" in neuromast("stop").stderr
