"""The `gait` scenario from end to end, in lock-step on real ROS."""

import json

import numpy as np
import pytest

from neuromast.srv import PlayStroke
from neuromast_core.errors import InputError
from seamour_gait.method.robot import Robot
from seamour_gait.method.servo_calibration import ServoCalibration
from seamour_gait.method.strokes import Stroke
from seamour_gait.report.analysis import examine
from seamour_gait.sim.summary import summarise
from seamour_gait.system import TOPICS
from tank_trials.analysis.findings import Recording, Series
from tank_trials.analysis.report import analyse
from tank_trials.graph.plan import plan_nodes
from tank_trials.graph.stamps import nanoseconds
from tank_trials.replay.comparison import compare_outputs
from tank_trials.replay.original import replay_scenario
from tank_trials.runner.container import contained
from tank_trials.runs import Run
from tank_trials.trial import begun, perform
from trials import messages, run_scenario, scenario, seconds


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("gait") / "run"
    return run_scenario(
        out, "player.cycles=2", name="gait", policy="c", duration=6.2, page=True
    ).run


def test_topics_keep_the_rates_of_their_table(run):
    for topic in (topic for topic in TOPICS if topic.rate):
        times = [seconds(m) for m in messages(run.folder, f"/seamour1/{topic.name}")]
        assert np.median(np.diff(times)) == pytest.approx(1 / topic.rate)


def test_the_graph_swims_as_the_batch_does_and_reports_it_beside_the_pool(run):
    metrics = json.loads(run.metrics_file.read_text())["robots"]["seamour1"]
    batch = summarise(Robot.load("seamour"), Stroke.load("c"), duration=6)
    graph = np.array([list(cycle.values()) for cycle in metrics["per_cycle"]])
    np.testing.assert_allclose(graph[:, :2], batch.cycles[:, :2], atol=0.002)
    np.testing.assert_allclose(graph[:, 2], batch.cycles[:, 2], atol=0.2)
    assert metrics["forward_m"] == pytest.approx(batch.metrics["forward_m"], rel=0.01)
    assert "0.228" in run.report_file.read_text()


def test_a_replay_repeats_an_operators_requests_and_notices_another_stroke(tmp_path):
    loaded = scenario(name="gait", policy="a", duration=2, robots=2)
    run = Run.create(loaded, tmp_path / "run")
    with contained(run, plan_nodes(loaded), lock_step=True) as host:
        player = next(node for node in host.nodes if node.plan.full_name == "/seamour2/player")
        host.run(lambda: host.conductor.elapsed >= nanoseconds(0.3))
        player._stop(None, PlayStroke.Response())
        assert player._start(PlayStroke.Request(stroke="b"), PlayStroke.Response()).success
        host.run(lambda: False)
    played = {n: messages(run.folder, f"/seamour{n}/gait/state")[-1].stroke for n in (1, 2)}
    assert played == {1: "a", 2: "b"}
    for stroke, identical in ("a", True), ("c", False):
        replayed = replay_scenario(run.folder, [f"player.stroke={stroke}"])
        with begun(replayed, tmp_path / stroke, "lock-step") as replay:
            assert perform(replay, "lock-step") is None
        assert compare_outputs(replay).identical is identical


def test_a_robot_that_reaches_a_wall_stops_there_and_is_scored_up_to_there(tmp_path):
    loaded = scenario("plant.release=[8, 1, -1]", name="gait", policy="c", duration=6.2)
    run = Run.create(loaded, tmp_path / "run")
    with contained(run, plan_nodes(loaded), lock_step=True) as host:
        host.run(lambda: False)
    x = np.array([m.pose.pose.position.x for m in messages(run.folder, "/seamour1/ground_truth")])
    assert x.max() == pytest.approx(9 - 0.43, abs=0.02)  # its nose is at the wall
    assert np.diff(x).min() > -0.01
    metrics = analyse(run, loaded).metrics["robots"]["seamour1"]
    assert (metrics["cycles"], len(metrics["per_cycle"])) == (2, 1)
    assert metrics["contacts"] >= 1


@pytest.mark.parametrize(("contacts", "scored"), [(False, 1), (True, 2)], ids=["redocked", "swept"])
def test_a_jump_ends_the_score_only_in_a_run_that_holds_no_contacts(contacts, scored):
    time = np.arange(0, 6.1, 0.04)
    poses = np.zeros((len(time), 7))
    poses[:, 0], poses[:, 6] = 0.2 * time - (time > 4), 1
    series = {
        "ground_truth": Series(time, poses),
        "servos/state": Series(time, np.ones((len(time), 15))),
        "gait/state": Series(np.array([0, 3]), np.array([[1, 3], [1, 3]])),
    } | ({"contact": Series(np.zeros(1), np.zeros((1, 1)))} if contacts else {})
    findings = examine(Recording(scenario(name="gait"), "seamour1", series))
    assert len(findings.metrics["per_cycle"]) == scored


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ((), "need a measured calibration"),
        (("servos.calibration=modelled",), "marked as modelled"),
        (("servos.calibration=mine.yaml",), "there is no servo calibration file"),
    ],
)
def test_hardware_is_refused_without_a_calibration(settings, message):
    with pytest.raises(InputError, match=message):
        scenario(*settings, name="gait", backend="hardware")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"max_speed_deg_s": 300}, "yaw at 1.24 s: 368°/s is too fast for right_fore_yaw"),
        ({"min_us": 1200}, "yaw at 0.85 s: 98° is outside the range of right_fore_yaw"),
    ],
)
def test_a_stroke_is_refused_if_one_calibrated_servo_cannot_follow_it(tmp_path, change, message):
    calibration = ServoCalibration.load("modelled")
    weak = calibration.servos["right_fore_yaw"].model_copy(update=change)
    measured = {"modelled": False, "servos": calibration.servos | {"right_fore_yaw": weak}}
    calibration.model_copy(update=measured).save(path := tmp_path / "servos.yaml")
    with pytest.raises(InputError, match=message):
        scenario(f"servos.calibration={path}", name="gait", backend="hardware", policy="c")


def test_a_run_hashes_the_stroke_and_the_robot(run):
    assert {path.rpartition("/")[2] for path in run.record()["models"]} == {
        "c.yaml",
        "seamour.yaml",
    }
