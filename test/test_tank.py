"""The systems together: on one clock, across hosts, and beside other people's messages."""

import json
import os
import signal
import time

import numpy as np
import pytest
from rclpy.node import Node

from namespaces import ADDRESSES, namespaces_allowed, network
from neuromast_core.errors import InputError
from seamour_gait.method.servo_calibration import ServoCalibration
from seamour_gait.method.strokes import Stroke
from tank_trials.bags.reader import Bag
from tank_trials.console.markers import marker
from tank_trials.console.playback import recorded_scene
from tank_trials.graph.plan import plan_topics
from tank_trials.graph.stamps import SECOND
from tank_trials.graph.wiring import QOS, message_class
from tank_trials.replay.original import replay_scenario
from tank_trials.runner.network import ros_context
from tank_trials.trial import run_trial
from trials import (
    messages,
    neuromast,
    neuromast_here,
    processes_of,
    run_scenario,
    seconds,
    speed,
    start,
    wait_for_message,
    wait_until,
)

ROBOTS = ("carl1", "carl2", "seamour1", "swimmer1", "head1")


@pytest.fixture(scope="module")
def tank(tmp_path_factory):
    return run_scenario(tmp_path_factory.mktemp("tank") / "run", name="tank", duration=8, page=True)


def test_the_four_systems_share_a_bag_a_report_and_the_console_and_replay_exactly(tank, tmp_path):
    assert (tank.outcome, tank.metrics["notices"]) == ("completed", [])
    assert tuple(tank.metrics["robots"]) == ROBOTS
    for robot in ROBOTS:
        assert seconds(messages(tank.run.folder, f"/{robot}/ground_truth")[-1]) == 8
    again = neuromast_here(
        "replay", tank.run.folder, "--no-page", "--out", tmp_path / "b", "--json"
    )
    assert json.loads(again.stdout)["identical"], again.stdout

    scene = recorded_scene(tank.run)
    before, after = scene.shapes(4 * SECOND), scene.shapes(8 * SECOND)
    for part in ("carl2/body", "seamour1/left_fore_tip", "swimmer1/body"):
        assert (before[f"/robots/{part}"].position != after[f"/robots/{part}"].position).any()
    assert len(after["/robots/head1/whiskers"].segments) == 12 * 5
    assert np.ptp(after["/robots/swimmer1/wake"].values) > 1
    assert {marker(path, shape).ns for path, shape in after.items()} == after.keys()
    for name, drawing in scene.drawings.items():
        assert np.isfinite(scene.series(name, drawing.plots[0], 8 * SECOND)[:, -1]).all()


def test_a_replay_plays_a_stroke_as_it_was_before_it_was_edited(tmp_path):
    stroke = tmp_path / "mine.yaml"
    Stroke.load("a").save(stroke)
    run = run_scenario(tmp_path / "run", name="gait", policy=str(stroke), duration=2).run
    Stroke.load("b").save(stroke)
    again = run_trial(replay_scenario(run.folder), tmp_path / "again", page=False).run
    assert again.record()["replay"]["identical"]


def test_a_cut_link_takes_the_servos_on_another_host_to_neutral(tmp_path):
    if not namespaces_allowed():
        pytest.skip("network namespaces need root")
    hosts = f"hosts={{base: {ADDRESSES['base']}, pi: {ADDRESSES['pi']}}}"
    settings = (hosts, "place.servos=pi", "player.cycles=null", "checks.end_trial=never")
    gait = ("run", "gait", "--backend", "sil", "--no-page", *(f"--set={s}" for s in settings))
    folder, cuts = tmp_path / "run", []
    calibration = ServoCalibration.load("modelled")

    def pulses(since):
        """Stamps, and the largest angle from neutral in degrees; NaN when the outputs are off."""
        heard = [m for m in messages(folder, "/seamour1/servos/pulses") if seconds(m) > since]
        widths = [np.where(m.width_us, m.width_us, np.nan)[calibration.channels] for m in heard]
        angles = [np.degrees(np.abs(calibration.angles(row))).max() for row in widths]
        return np.array(list(map(seconds, heard))), np.array(angles)

    with network() as machines:
        base, pi, _ = machines.values()
        pi.neuromast(*gait, "--host", "pi")
        trial = base.neuromast(*gait, "--duration", 999, "--out", folder)
        wait_for_message(folder, "/seamour1/servos/state")
        for _ in range(3):
            assert base.neuromast("arm").communicate(timeout=60)[0] == "seamour1 is armed\n"
            since = time.time()
            wait_until(lambda since=since: (pulses(since)[1] > 45).any())
            base.ip("link set to_pi down")
            cuts.append(time.time())
            time.sleep(1.5)
            base.ip("link set to_pi up")
            wait_until(lambda: np.isnan(pulses(cuts[-1])[1]).any())
            base.neuromast("disarm").communicate(timeout=60)
        trial.send_signal(signal.SIGINT)
        trial.communicate(timeout=60)
    delays = []
    for cut in cuts:
        stamps, angles = pulses(cut - 1)
        off = np.flatnonzero(np.isnan(angles) & (stamps > cut))[0]
        delays.append(stamps[np.flatnonzero(angles[:off] > 1)[-1] + 1] - cut)
    print("s from each cut to neutral:", np.round(delays, 2))
    assert np.median(delays) < 0.5  # the median, since the tests share their cores


@pytest.mark.parametrize(("name", "robot"), [("plume", "carl1"), ("gait", "seamour1")])
def test_neither_a_replay_nor_a_played_bag_moves_an_armed_robot(tank, tmp_path, name, robot):
    folder = tmp_path / "run"
    idle = "replace.navigator" if name == "plume" else "replace.player"
    settings = (
        "--set",
        f"{idle}=tank_trials.graph.node:TrialNode",
        "--set=water.jets=[]",
        "--no-page",
    )
    trial = start("run", name, "--backend", "sil", *settings, "--duration", 999, "--out", folder)
    try:
        wait_for_message(folder, f"/{robot}/ground_truth")
        assert neuromast("arm").returncode == 0
        with pytest.raises(InputError, match="already on the ROS graph"):
            run_trial(replay_scenario(tank.run.folder), tmp_path / "replay", "realtime")
        # As `ros2 bag play` does, and with the stamps made fresh, so that only the token is wrong.
        topic = f"/{robot}/drive"
        row = plan_topics(tank.run.scenario)[topic]
        with ros_context(isolated=False) as context:
            player = Node("rosbag2_player", context=context)
            publisher = player.create_publisher(message_class(row), topic, QOS[row.qos])
            wait_until(lambda: publisher.get_subscription_count() >= 2)
            played = time.time()
            for _, _, payload in list(Bag(tank.run.bag).records([topic]))[:40]:
                stamp = np.array(divmod(time.time_ns(), SECOND), "<u4").tobytes()
                publisher.publish(payload[:4] + stamp + payload[12:])
                time.sleep(0.05)
            wait_until(lambda: len(messages(folder, topic)) >= 40)
            player.destroy_node()
    finally:
        trial.send_signal(signal.SIGINT)
        trial.communicate(timeout=60)
    states = [state.reason for state in messages(folder, f"/{robot}/guard/state")]
    assert states[-2:] == ["armed", "the trial ended"]
    if name == "plume":
        assert max(map(speed, messages(folder, topic))) > 0.1
        truth = [m for m in messages(folder, "/carl1/ground_truth") if seconds(m) > played]
        assert max(speed(odometry.twist) for odometry in truth) < 0.005
    else:
        assert max(np.abs(command.position).max() for command in messages(folder, topic)) > 0.5
        assert not any(m.width_us.any() for m in messages(folder, "/seamour1/servos/pulses"))


def test_a_killed_guard_ends_the_whole_tank_with_every_robot_stopped(tank, tmp_path):
    folder = tmp_path / "run"
    trial = start("run", "tank", "--processes", "--no-page", "--out", folder)
    try:
        wait_until(lambda: any(folder.glob("bag/*.mcap")) and messages(folder, "/carl2/drive"), 240)
        [guard] = (pid for pid, words in processes_of(folder).items() if "/seamour1/guard" in words)
        os.kill(guard, signal.SIGKILL)
        assert "/seamour1/guard was killed" in trial.communicate(timeout=120)[0]
    finally:
        trial.kill()
    for robot in ("carl1", "carl2", "swimmer1"):
        assert speed(messages(folder, f"/{robot}/drive")[-1]) == 0
    assert processes_of(folder) == {}
