"""What a launch file sets around a trial, as launch_ros keeps it. These need no launch."""

import subprocess

import pytest

from neuromast_core.errors import InputError
from tank_trials.graph.plan import plan_nodes
from tank_trials.runner.launch_scope import Scope, to_reach_a_trial
from trials import scenario

FILE = """
/**:
  ros__parameters: {seed: 7, use_sim_time: true, water: {jets: "[[1, 1]]"}}
/**/navigator:
  ros__parameters: {speed: 0.15, survey: {revisit: 30.0}}
carl2:
  navigator:
    ros__parameters: {speed: 1.0e-2}
/carl2/plant:
  ros__parameters: {release: [1.0, 0.5, 0.0]}
"""


@pytest.fixture
def from_file(tmp_path):
    def scope(text, *later):
        (tmp_path / "lab.yaml").write_text(text)
        return Scope({"global_params": [str(tmp_path / "lab.yaml"), *later]})

    return scope


def test_parameters_reach_the_robots_that_they_name_and_the_last_one_holds(from_file):
    scope = from_file(FILE, ("seed", 8), ("navigator.policy", "random"))
    loaded = scenario(*scope.settings, robots=2)
    scope.check_time(loaded)
    first, second = (robot.nodes for robot in loaded.robots.values())
    assert (loaded.seed, loaded.water.jets) == (8, ((1, 1),))
    assert (first["navigator"].speed, second["navigator"].speed) == (0.15, 0.01)
    assert (first["navigator"].policy, first["navigator"].survey.revisit) == ("random", 30)
    assert first["plant"].release != second["plant"].release == (1, 0.5, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("/carl1/navigater: {ros__parameters: {speed: 0.1}}", "did you mean 'navigator'"),
        ("/joy: {ros__parameters: {deadzone: 0.1}}", "unknown key 'joy'"),
        ("/**: {ros__parameters: {averaging: 1}}", "unknown key 'averaging'"),
        ("/carl1/navigator: {speed: 0.1}", "navigator.speed is not under a node's ros__param"),
    ],
)
def test_a_parameter_that_no_node_of_the_trial_has_is_refused(from_file, text, message):
    with pytest.raises(InputError, match=message):
        scenario(*from_file(text).settings)


@pytest.mark.parametrize(
    ("configurations", "backend", "message"),
    [
        ({"ros_remaps": [("pitot", "flow")]}, "sim", "remapped, as by pitot:=flow"),
        ({"ros_namespace": "/lab"}, "sim", "the namespace /lab"),
        ({"global_params": ["absent.yaml"]}, "sim", "no parameter file absent.yaml"),
        ({"global_params": [("use_sim_time", False)]}, "sim", "on /clock; make it true"),
        ({"global_params": [("use_sim_time", True)]}, "sil", "wall clock; make it false"),
        ({"use_sim_time": "False"}, "sim", "use_sim_time is False"),
    ],
)
def test_what_a_trial_cannot_apply_is_refused_by_name(configurations, backend, message):
    with pytest.raises(InputError, match=message):
        Scope(configurations).check_time(scenario(backend=backend))


def test_only_variables_that_hide_the_trial_are_changed_and_none_is_widened():
    usual = {"RMW_IMPLEMENTATION": "rmw_fastrtps_cpp", "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}
    assert to_reach_a_trial(usual) == to_reach_a_trial({}) == {}
    other = to_reach_a_trial({"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"})
    assert other == {"RMW_IMPLEMENTATION": "rmw_fastrtps_cpp"}
    local = {"ROS_DISCOVERY_SERVER": "", "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    assert to_reach_a_trial(usual | {"ROS_DISCOVERY_SERVER": "127.0.0.1:11811"}) == local
    assert to_reach_a_trial({"ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF"}) == local


def test_a_trials_process_refuses_ros_arguments(tmp_path):
    command = [*plan_nodes(scenario())[0].command(tmp_path), "--ros-args", "-p", "speed:=0.1"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert "and not --ros-args -p speed:=0.1" in done.stderr
