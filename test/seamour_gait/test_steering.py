"""The `cruise` and `course` scenarios, through the nodes on real ROS."""

import json

import numpy as np
import pytest
import rclpy
from geometry_msgs.msg import TwistStamped

from neuromast_core.errors import InputError
from seamour_gait.sim import evaluation
from tank_trials.graph.plan import plan_nodes, plan_topics
from tank_trials.graph.stamps import nanoseconds, stamped
from tank_trials.replay.comparison import compare_outputs
from tank_trials.replay.original import replay_scenario
from tank_trials.runner.container import contained
from tank_trials.runs import Run
from tank_trials.safety.guard import BY_HAND
from tank_trials.trial import begun, perform
from trials import messages, run_scenario, scenario, seconds

BACKWARDS = f"robots.seamour1.sensors.imu.rpy=[0, 0, {np.pi}]"


def metrics_of(run):
    return json.loads(run.metrics_file.read_text())["robots"]["seamour1"]


def commands(run):
    sent = messages(run.folder, "/seamour1/joint_command")
    return np.array([*map(seconds, sent)]), np.array([m.points[0].positions for m in sent])


def faults(run, role):
    lines = (status for array in messages(run.folder, "/diagnostics") for status in array.status)
    return {line.message for line in lines if line.name == f"/seamour1/{role}"} - {"ok"}


def test_a_cruise_holds_its_depth_and_heading_with_an_imu_that_is_known_to_face_aft(tmp_path):
    known = f"pilot.imu_rpy=[0, 0, {np.pi}]"
    run = run_scenario(tmp_path / "run", BACKWARDS, known, name="cruise", duration=10).run
    metrics = metrics_of(run)
    assert metrics["depth_rms_m"] < 0.05
    assert metrics["heading_rms_deg"] < 5
    assert metrics["speed_m_s"] > 0.15  # from rest


def test_an_imu_that_faces_aft_keeps_it_from_swimming(tmp_path):
    run = run_scenario(tmp_path / "run", BACKWARDS, name="cruise", duration=2).run
    [fault] = faults(run, "pilot")
    assert "left along its -y" in fault
    assert not commands(run)[1][:, :6].any()


def test_it_swims_through_a_waypoint_and_rests_and_a_replay_repeats_that(tmp_path):
    aside = "helm.waypoints=[[3.9, 4.9, -1.4]]"
    run = run_scenario(tmp_path / "run", aside, name="course", duration=12, page=True).run
    assert metrics_of(run)["passed"] == 1
    assert not commands(run)[1][-1].any()
    with begun(replay_scenario(run.folder, []), tmp_path / "again", "lock-step") as replay:
        assert perform(replay, "lock-step") is None
    assert compare_outputs(replay).identical


def test_a_sensor_that_falls_silent_shows_on_diagnostics_and_ends_at_neutral(tmp_path):
    run = Run.create(loaded := scenario(name="cruise", duration=4.5), tmp_path / "run")
    with contained(run, plan_nodes(loaded), lock_step=True) as host:
        pilot = next(node for node in host.nodes if node.plan.role == "pilot")
        host.run(lambda: host.conductor.elapsed >= nanoseconds(2))
        pilot._pressure.take = lambda now: []
        host.run(lambda: False)
    [fault] = faults(run, "pilot")
    assert "pressure is silent" in fault
    time, angles = commands(run)
    assert angles[time < 2.5, :6].max() > 1
    assert not angles[time > 4.2].any()


def test_the_console_takes_the_pilot_from_the_helm(tmp_path):
    run = Run.create(loaded := scenario(name="cruise", duration=5), tmp_path / "run")
    with contained(run, plan_nodes(loaded), lock_step=True) as host:
        console = rclpy.create_node("console", context=host.trial.context)
        hand = console.create_publisher(TwistStamped, "/seamour1/manual/cmd_vel", 10)
        right = TwistStamped()
        right.twist.linear.x, right.twist.angular.z = 0.25, -0.35
        for tenth in range(5, 50):
            host.run(lambda tenth=tenth: host.conductor.elapsed >= nanoseconds(tenth / 10))
            host.trial.deliveries.under_way += hand.get_subscription_count()
            hand.publish(stamped(right, host.conductor.elapsed))
            host.settle()
        console.destroy_node()
    assert BY_HAND in [state.reason for state in messages(run.folder, "/seamour1/guard/state")]
    assert messages(run.folder, "/seamour1/ground_truth")[-1].pose.pose.orientation.z < -0.15


def test_open_loop_playback_has_no_node_or_topic_of_the_pilots():
    played, steered = scenario(name="gait"), scenario(name="cruise")
    assert {p.role for p in plan_nodes(played)} ^ {p.role for p in plan_nodes(steered)} == {
        "player",
        "pilot",
        "helm",
    }
    assert not any("cmd_vel" in topic for topic in plan_topics(played))


def test_the_course_is_the_one_that_pilots_are_scored_on():
    loaded = scenario(name="course")
    nodes = loaded.robots["seamour1"].nodes
    np.testing.assert_array_equal(nodes["helm"].waypoints, evaluation.EIGHT)
    np.testing.assert_array_equal(nodes["plant"].release, evaluation.RELEASE)
    assert loaded.duration == evaluation.COURSE


@pytest.mark.parametrize(
    ("name", "setting", "message"),
    [
        ("gait", "pilot.enabled=true", "the pilot needs `sensors"),
        ("gait", "helm.speed=0.2", "helm has no use while pilot.enabled is false"),
        ("cruise", "player.stroke=a", "player has no use while pilot.enabled is true"),
        ("cruise", "helm.waypoints=[[3, 3, -1]]", "need a pose"),
        ("course", "helm.waypoints=[[3, 3, 1]]", "z is up from the surface"),
        ("course", "helm.waypoints=[[30, 3, -1]]", "outside the water"),
    ],
)
def test_steering_that_cannot_work_is_refused(name, setting, message):
    with pytest.raises(InputError, match=message):
        scenario(setting, name=name)
