"""The swimmer's nodes together, in lock-step on real ROS."""

import numpy as np
import pytest

from edited_runs import ARMED, STOPPED, edited
from flow_observer.method.compensation import Compensator, Odometry, Probed
from flow_observer.method.controller import Controller
from flow_observer.method.history import Status
from flow_observer.method.sensing import load_sensing
from flow_observer.method.swimmer import STEP
from flow_observer.system import TOPICS
from neuromast_core.errors import InputError
from tank_trials.bags.decoding import leading_stamp
from tank_trials.bags.reader import Bag
from tank_trials.bags.writer import BagWriter
from tank_trials.graph.stamps import SECOND
from tank_trials.replay.original import replay_scenario
from tank_trials.trial import run_trial
from trials import messages, run_scenario, scenario, seconds

D, U = 0.1, 0.05  # not the default scale, at the default rate


@pytest.fixture(scope="module")
def settings(write_street, tmp_path_factory):
    field = write_street(tmp_path_factory.mktemp("piv") / "piv.nc", D, U, body=0.3 + 0.2j)
    return f"plant={{field: {field}, diameter: {D}, stream: {U}, body: [0.3, 0.2]}}"


@pytest.fixture(scope="module")
def trial(settings, tmp_path_factory):
    out = tmp_path_factory.mktemp("wake") / "run"
    return run_scenario(out, settings, name="wake", duration=30, seed=1, page=True)


def recorded(trial, topic):
    return messages(trial.run.folder, f"/swimmer1/{topic}")


def test_topics_keep_the_rates_of_their_table(trial):
    for topic in (topic for topic in TOPICS if topic.rate):
        times = [seconds(message) for message in recorded(trial, topic.name)]
        assert len(times) == pytest.approx(30 * topic.rate, abs=2), topic.name


def test_the_batch_gives_the_graphs_actions_on_the_same_inputs(trial):
    def vector(x, y, unit):
        return np.array([complex(x, y) / unit])

    compensator, sensing, controller = Compensator(1), load_sensing("best"), Controller.load()
    sensing.start(1)
    topics = (recorded(trial, name) for name in ("probe", "odometry", "mission", "cmd_vel"))
    for step, (probe, odometry, mission, command) in enumerate(zip(*topics, strict=True)):
        if not mission.time_left:
            break
        assert seconds(probe) - seconds(odometry) == pytest.approx(0.1)
        pose, velocity = odometry.pose.pose, odometry.twist.twist.linear
        relative = [vector(*each, U) for each in (probe.centre, probe.left, probe.right)]
        seen, measured = compensator.update(
            step * STEP,
            Probed(np.column_stack(relative), np.array([probe.yaw_rate * D / U])),
            Odometry(
                vector(pose.position.x, pose.position.y, D),
                vector(pose.orientation.w, pose.orientation.z, 1) ** 2,
                vector(velocity.x, velocity.y, U),
            ),
            vector(*mission.target, D),
            np.array([mission.time_left * U / D]),
        )
        yaw_rate = controller.steer(seen, sensing.estimate(step * STEP, seen, measured).lateral)
        assert command.twist.angular.z == pytest.approx(yaw_rate[0] * U / D, abs=1e-4)
    assert step > 50


def test_the_swimmer_arrives_stops_and_begins_the_next_mission_afresh(trial):
    missions = recorded(trial, "mission")
    end = next(index for index, mission in enumerate(missions) if not mission.time_left)
    place = recorded(trial, "ground_truth")[end].pose.pose.position
    assert np.hypot(*(missions[end].target - [place.x, place.y])) <= 0.15 * D
    assert recorded(trial, "drive")[end].twist.linear.x == 0
    assert [mission.number for mission in missions[end : end + 2]] == [1, 2]
    assert [m.available for m in recorded(trial, "lateral")[end : end + 2]] == [True, False]
    metrics = trial.metrics["robots"]["swimmer1"]
    assert metrics["successes"] == metrics["missions"] == sum(not m.time_left for m in missions)
    assert trial.run.report_file.read_text().count("data:image/png") == 2


def test_a_replay_is_identical_although_it_delivers_the_odometry_early(trial, tmp_path):
    again = run_trial(replay_scenario(trial.run.folder, (), ()), tmp_path / "again")
    assert again.run.record()["replay"]["identical"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("plant.diameter=0.15", "does not cover the missions"),
        ("plant.stream=1", "diameter over stream is 0.1 s, and must be from 0.4"),
        ("observer.models=nowhere", "there is no model file"),
    ],
)
def test_a_scenario_that_cannot_work_is_refused_before_it_starts(settings, setting, message):
    with pytest.raises(InputError, match=message):
        scenario(settings, setting, name="wake")


def test_the_memory_limit_is_on_all_the_different_fields_together(settings, monkeypatch):
    monkeypatch.setattr("flow_observer.sim.recorded_wake.MAX_BYTES", 4_000_000)
    assert len(scenario(settings, name="wake", robots=3).robots) == 3
    with pytest.raises(InputError, match=r"the fields up to robots\.swimmer2 would take"):
        scenario(settings, "swimmer2.plant.body=[0.31, 0.2]", name="wake", robots=3)


def test_the_guards_limits_follow_the_scale_unless_they_are_given(settings):
    guard = (
        scenario(settings, "guard.max_turn_rate=1", name="wake").robots["swimmer1"].nodes["guard"]
    )
    assert (guard.max_speed, guard.max_turn_rate) == (U, 1)


@pytest.mark.parametrize(
    ("topic", "status", "stopped"),
    [("probe", Status.GAP, []), ("odometry", Status.NOT_FINITE, [4.1, 4.2, 4.3])],
)
def test_lost_samples_are_told_and_never_made_up(trial, tmp_path, topic, status, stopped):
    records = [r for r in Bag(trial.run.bag).records() if leading_stamp(r[2]) < 8 * SECOND]
    writer = BagWriter(tmp_path / "bag", dict.fromkeys(record[0] for record in records))
    for channel, time, payload in records:
        if channel.topic != f"/swimmer1/{topic}" or not 4 <= leading_stamp(payload) / SECOND < 4.25:
            writer.write(channel, time, payload)
    writer.close()
    scale = f"plant={{diameter: {D}, stream: {U}}}"
    out = tmp_path / "again"
    run_trial(replay_scenario(tmp_path / "bag", [scale], (), "wake"), out)

    lateral = {round(seconds(m), 1): m for m in messages(out, "/swimmer1/lateral")}
    assert [lateral[time].status for time in (3.9, 4.5, 7.7)] == [
        Status.READY,
        status,
        Status.READY,
    ]
    commands = messages(out, "/swimmer1/cmd_vel")
    assert [seconds(m) for m in commands if not m.twist.linear.x] == pytest.approx(stopped)
    faults = [m.status[0].message for m in messages(out, "/diagnostics")]
    assert any(fault.startswith("history is unavailable") for fault in faults)


def test_a_mission_that_was_stopped_is_neither_won_nor_lost(trial, tmp_path):
    ended = trial.metrics["robots"]["swimmer1"]["missions"]
    stop = [(1, STOPPED, "emergency stop"), (2, ARMED, "armed")]
    metrics = edited(trial.run, tmp_path / "run", stop).metrics["robots"]["swimmer1"]
    assert metrics["missions"] == ended - 1 >= 0


def test_a_controller_of_your_own_is_named_in_the_report(settings, tmp_path):
    own = "flow_observer.nodes.controller:ControllerNode"
    text = run_scenario(
        tmp_path / "run", settings, f"replace.controller={own}", name="wake", duration=1
    ).text
    assert f"steered by {own}" in text
