"""The wake swimmer as ordinary nodes, with no trial. Copy this file and params/wake_swimmer.yaml.

    ros2 launch neuromast wake_swimmer.launch.py

A real swimmer comes in through your own drivers (docs/drivers.md). In your copy, add
`"external": ["wake_swimmer_bridge"]` to BACKENDS, and give the bridge its `target`, `diameter` and
`stream`. Then add `backend:=external params:=FILE`, and call the service /swimmer1/arm.
"""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

BACKENDS = {"sim": ["wake_swimmer_plant"]}
ROLES = ["compensation", "observer", "controller", "wake_swimmer_guard"]
PARAMS = PathJoinSubstitution([FindPackageShare("neuromast"), "params", "wake_swimmer.yaml"])


def nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    return [
        Node(
            package="neuromast",
            executable=executable,
            namespace="swimmer1",
            # As an argument, since launch would pass over a file that is not there.
            ros_arguments=["--params-file", given["params"]],
            parameters=[{"backend": given["backend"]}],
            output="screen",
            on_exit=Shutdown(),
        )
        for executable in [*BACKENDS[given["backend"]], *ROLES]
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("backend", default_value="sim", choices=list(BACKENDS)),
            DeclareLaunchArgument("params", default_value=PARAMS),
            OpaqueFunction(function=nodes),
        ]
    )
