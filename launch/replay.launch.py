"""A replay with a process a node: `ros2 launch neuromast replay.launch.py bag:=RUN`."""

from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import OpaqueFunction

from tank_trials.launching import arguments, given, given_list, trial_actions
from tank_trials.replay.original import replay_scenario

OPTIONAL = {
    "scenario": "Gives the nodes; the run's own, or plume for a bag",
    "remap": "OLD:=NEW topics or namespaces, separated by spaces",
}


def replay(context: LaunchContext) -> list[Action]:
    bag = Path(context.launch_configurations["bag"]).expanduser()
    remaps, scenario = given_list(context, "remap"), given(context, "scenario")
    return trial_actions(lambda settings: replay_scenario(bag, settings, remaps, scenario), context)


def generate_launch_description() -> LaunchDescription:
    declared = arguments({"bag": "A run, a bag folder or a storage file"}, OPTIONAL)
    return LaunchDescription([*declared, OpaqueFunction(function=replay)])
