"""A trial with a process a node: `ros2 launch neuromast trial.launch.py scenario:=plume`."""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction

from tank_trials.graph.launching import given, given_path, given_settings, node_actions
from tank_trials.graph.loading import load_scenario
from tank_trials.graph.overrides import Overrides
from tank_trials.trial import begin

OVERRIDES = {
    "backend": "For every robot",
    "policy": "For every robot that has one",
    "robots": "How many; copies of the last",
    "seed": "Fixes all that is random",
    "duration": "Seconds",
}
OTHERS = {"set": "KEY=VALUE settings, separated by spaces", "out": "A new folder for the run"}


def trial(context: LaunchContext) -> list[Action]:
    choices = {name: given(context, name) for name in OVERRIDES}
    overrides = Overrides(**choices, settings=given_settings(context))
    scenario = load_scenario(context.launch_configurations["scenario"], overrides)
    return node_actions(begin(scenario, given_path(context, "out"), "launch"))


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("scenario", description="A shipped scenario, or a YAML file"),
            *(
                DeclareLaunchArgument(name, default_value="", description=meaning)
                for name, meaning in (OVERRIDES | OTHERS).items()
            ),
            OpaqueFunction(function=trial),
        ]
    )
