"""The whisker head as ordinary nodes, with no trial. Copy this file and params/whisker_head.yaml.

    ros2 launch neuromast whisker_head.launch.py

For the real head, give the tracker's camera and `rest` in your copy of the parameters, and add
`backend:=hardware params:=FILE`.
"""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

BACKENDS = {"sim": ["whisker_head_plant"], "hardware": ["tracker"]}
PARAMS = PathJoinSubstitution([FindPackageShare("neuromast"), "params", "whisker_head.yaml"])


def nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    return [
        Node(
            package="neuromast",
            executable=executable,
            namespace="head",
            # As an argument, since launch would pass over a file that is not there.
            ros_arguments=["--params-file", given["params"]],
            parameters=[{"backend": given["backend"]}],
            output="screen",
            on_exit=Shutdown(),
        )
        for executable in [*BACKENDS[given["backend"]], "estimator"]
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("backend", default_value="sim", choices=list(BACKENDS)),
            DeclareLaunchArgument("params", default_value=PARAMS),
            OpaqueFunction(function=nodes),
        ]
    )
