"""A lab's nodes in a trial, and parameters that are set while it runs."""

from contextlib import ExitStack, contextmanager

import pytest
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from std_srvs.srv import Trigger

from neuromast.msg import GuardState, PitotReading
from neuromast_core.errors import InputError
from plain_nodes import Peer
from tank_trials.analysis.pooling import pool
from tank_trials.graph import external
from tank_trials.graph.plan import plan_nodes
from tank_trials.graph.wiring import QOS
from tank_trials.replay.original import replay_scenario
from tank_trials.runner.container import contained
from tank_trials.runner.network import ros_context
from tank_trials.runs import Run
from tank_trials.trial import conclude, run_trial
from trials import in_process, messages, neuromast, run_scenario, scenario, seconds, speed

PATIENT = [f"{key}=2" for key in ("guard.timeout", "plant.watchdog", "board.watchdog")]


@contextmanager
def opened(folder, *settings, backend="sim"):
    usual = (*PATIENT, "plant={release: [1, 0.3, 0], speed_error: 0}", "checks.end_trial=never")
    run = Run.create(scenario(*usual, *settings, backend=backend), folder)
    with contained(run, plan_nodes(run.scenario), lock_step=False) as trial, ExitStack() as stack:

        def peer(name):
            made = Peer(trial.executor, trial.trial.context, name, beside=trial.nodes)
            stack.callback(made.destroy_node)
            stack.callback(trial.executor.remove_node, made)
            return made

        yield peer
    run.update(outcome="completed")


def replayed(folder):
    again = run_trial(replay_scenario(folder), folder.with_name("again"), page=False)
    return again.run.record()["replay"]


@pytest.mark.parametrize("backend", ["sim", "sil"])
def test_a_plain_controller_drives_through_the_guard_and_a_second_disarms(tmp_path, backend):
    with opened(tmp_path / "run", "replace.navigator=external", backend=backend) as peer:
        controller = peer("controller")
        controller.steer("carl1", 9.0)
        truth = controller.hear(Odometry, "/carl1/ground_truth")
        states = controller.hear(GuardState, "/carl1/guard/state", QOS["latched"])
        controller.until(lambda: states and controller.ask(Trigger, "/carl1/arm").success)
        controller.until(lambda: truth and speed(truth[-1].twist) > 0.15)
        peer("rival").steer("carl1", 0.1)
        controller.until(lambda: "/controller and /rival both publish" in states[-1].reason)
        controller.until(lambda: speed(truth[-1].twist) < 0.05)
    assert max(map(speed, messages(tmp_path / "run", "/carl1/drive"))) == pytest.approx(0.3)
    replayed(tmp_path / "run")
    assert max(map(speed, messages(tmp_path / "again", "/carl1/drive"))) == pytest.approx(0.3)


def test_a_joystick_takes_the_robot_from_its_policy(tmp_path):
    with opened(tmp_path / "run", "replace.manual=external", "water.jets=[]") as peer:
        joystick = peer("teleop_twist_joy_node")
        joystick.steer("carl1", 0.07, "manual/cmd_vel")
        truth = joystick.hear(Odometry, "/carl1/ground_truth")
        joystick.until(lambda: truth and speed(truth[-1].twist) == pytest.approx(0.07))
    assert messages(tmp_path / "run", "/carl1/guard/state")[-2].reason == "driven by hand"


LATCHED = QoSProfile(depth=1, durability=QOS["latched"].durability)
FAULTS = {
    "no node publishes /carl1/cmd_vel .* remap": lambda peer: None,
    "/a and /b both publish|/b and /a": lambda peer: [peer(n).steer("carl1", 0.1) for n in "ab"],
    "/a publishes /carl1/cmd_vel with best-effort QoS; make it reliable": lambda peer: peer(
        "a"
    ).steer("carl1", 0.1, qos=qos_profile_sensor_data),
    "/a subscribes to /carl1/pitot with transient-local": lambda peer: peer("a").hear(
        PitotReading, "/carl1/pitot", LATCHED
    ),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_faulty_external_node_is_named_with_the_fix(tmp_path, monkeypatch, message):
    monkeypatch.setattr(external, "SETTLING", 0.3)
    monkeypatch.setattr(external, "PATIENCE", 0.6)
    with ExitStack() as stack:
        peer = stack.enter_context(opened(tmp_path / "run", "replace.navigator=external"))
        FAULTS[message](peer)
        with pytest.raises(InputError, match=message):
            peer("idle").until(lambda: False)


def test_the_command_names_an_external_node_of_the_wrong_type_that_was_there_first(tmp_path):
    with ros_context(isolated=False) as context:
        teleop = Node("teleop", namespace="carl1", context=context)
        teleop.create_publisher(Twist, "cmd_vel", 1)
        done = neuromast(
            "run", "plume", "--set=replace.navigator=external", "--out", tmp_path / "a"
        )
        teleop.destroy_node()
    assert done.returncode == 1
    assert "as geometry_msgs/msg/Twist; make it geometry_msgs/msg/TwistStamped" in done.stdout
    assert "Traceback" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("replace.guard=external", "cannot be external"),
        ("replace.plant=external", "use `backend: external`"),
        ("replace.manual=own_nodes:Spinner", "can only be external"),
        ("extra.pitot=own_nodes:Spinner", "the name pitot is taken"),
        ("extra.log=own_nodes:AlwaysLeft", "subclass of TrialNode"),
        ("extra.log=own_nodes:Headless", "must begin with a header"),
    ],
)
def test_a_node_that_cannot_take_its_place_is_refused(setting, message):
    with pytest.raises(InputError, match=message):
        scenario(setting)


def test_an_extra_node_has_its_own_parameters_and_topics_and_is_replayed(tmp_path):
    settings = "extra.gauge=own_nodes:DepthGauge", "gauge.offset=1"
    folder = run_scenario(tmp_path / "run", *settings, duration=1).run.folder
    depths = zip(messages(folder, "/carl1/depth"), messages(folder, "/carl1/pitot"), strict=True)
    assert {round(own.point.z - reading.depth, 9) for own, reading in depths} == {1}
    assert replayed(folder)["identical"]


def test_a_gain_is_tuned_live_and_a_replay_repeats_the_change(tmp_path):
    folder = tmp_path / "run"
    with opened(folder) as peer:
        operator = peer("operator")
        commands = operator.hear(TwistStamped, "/carl1/cmd_vel")

        def set_to(**values):
            parameters = [Parameter(k, value=v).to_parameter_msg() for k, v in values.items()]
            service = "/carl1/navigator/set_parameters"
            return operator.ask(SetParameters, service, parameters=parameters).results[0]

        operator.until(lambda: commands)
        assert "less than or equal to 2" in set_to(speed=5.0).reason
        assert "read-only" in set_to(policy="random").reason
        assert set_to(speed=0.1).successful
        operator.until(lambda: sum(speed(each) == pytest.approx(0.1) for each in commands) > 3)
    [change] = messages(folder, "/carl1/parameter_changes")
    assert (change.node, change.name, change.value) == ("navigator", "speed", "0.1")
    slower = next(c for c in messages(folder, "/carl1/cmd_vel") if speed(c) == pytest.approx(0.1))
    assert 0.3 - 1e-6 <= seconds(slower) - seconds(change) <= 0.6 + 1e-6  # at its next decision
    assert replayed(folder)["identical"]
    assert "navigator.speed was set to 0.1" in conclude(Run(folder), None, page=False).text
    untouched = run_scenario(tmp_path / "untouched", *PATIENT, duration=1).run
    groups = pool([Run(folder), untouched], ignore=["plant.speed_error"]).groups
    assert sorted("navigator.speed" in group.settings["changes"] for group in groups) == [0, 1]


def test_a_policy_has_its_own_parameters_sees_time_and_depth_and_sets_the_speed(tmp_path):
    policy, until = "own_nodes:LateStarter", "navigator.parameters.until=0.8"
    folder = run_scenario(tmp_path / "run", until, policy=policy, duration=2).run.folder
    speeds = list(map(speed, messages(folder, "/carl1/cmd_vel")))
    assert speeds == pytest.approx([0] * 9 + [0.1] * 9, abs=0.01)
    assert replayed(folder)["identical"]
    batch = ("plume", "evaluate", f"--policy=random,{policy}", "--trials=5", "--duration=60")
    resting = "--set=navigator.parameters.until=999", "--set=plant.carried=false"
    scores = in_process(*batch, *resting)["policies"]
    assert (scores[policy]["episodes"], scores["random"]["episodes"] > 0) == (0, True)
    with pytest.raises(InputError, match="did you mean 'until'"):
        scenario("navigator.parameters.untl=1", policy=policy)
    with pytest.raises(InputError, match=r"navigator\.parameters: unknown key 'until'"):
        scenario(until)
