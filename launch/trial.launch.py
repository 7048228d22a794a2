"""A trial with a process a node: `ros2 launch neuromast trial.launch.py scenario:=plume`."""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import OpaqueFunction

from tank_trials.graph.launching import arguments, given, given_list, trial_actions
from tank_trials.graph.loading import load_scenario
from tank_trials.graph.overrides import Overrides

OVERRIDES = {
    "backend": "For every robot",
    "policy": "For every robot that has one",
    "robots": "How many; copies of the last",
    "seed": "Fixes all that is random",
    "duration": "Seconds",
}


def trial(context: LaunchContext) -> list[Action]:
    choices = {name: given(context, name) for name in OVERRIDES}
    overrides = Overrides(**choices, settings=given_list(context, "set"))
    scenario = load_scenario(context.launch_configurations["scenario"], overrides)
    return trial_actions(scenario, context)


def generate_launch_description() -> LaunchDescription:
    declared = arguments({"scenario": "A shipped scenario, or a YAML file"}, OVERRIDES)
    return LaunchDescription([*declared, OpaqueFunction(function=trial)])
