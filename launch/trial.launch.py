"""A trial with a process a node: `ros2 launch neuromast trial.launch.py scenario:=plume`."""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import OpaqueFunction
from launch.conditions import IfCondition

from tank_trials.console import DEFAULT_PORT
from tank_trials.graph.loading import load_scenario
from tank_trials.graph.overrides import Overrides
from tank_trials.launching import arguments, given, trial_actions

OVERRIDES = {
    "backend": "For every robot",
    "policy": "For every robot that has one",
    "robots": "How many; copies of the last",
    "seed": "Fixes all that is random",
    "duration": "Seconds",
}
OPTIONS = {
    "host": "Which of the scenario's hosts this is; by default the first",
    "live": "true for a console to open",
    "port": f"Of the console, on 127.0.0.1; by default {DEFAULT_PORT}",
}


def trial(context: LaunchContext) -> list[Action]:
    choices = {key: given(context, key) for key in OVERRIDES}
    name = context.launch_configurations["scenario"]
    live = IfCondition(given(context, "live") or "false").evaluate(context)
    port = int(given(context, "port") or DEFAULT_PORT) if live else None
    return trial_actions(
        lambda settings: load_scenario(name, Overrides(**choices, settings=settings)),
        context,
        given(context, "host"),
        port,
    )


def generate_launch_description() -> LaunchDescription:
    declared = arguments({"scenario": "A shipped scenario, or a YAML file"}, OVERRIDES | OPTIONS)
    return LaunchDescription([*declared, OpaqueFunction(function=trial)])
