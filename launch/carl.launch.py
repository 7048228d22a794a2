"""CARL as ordinary nodes, with no trial. Copy this file and params/carl.yaml.

    ros2 launch neuromast carl.launch.py

For the real robot, give its device and limits in your copy of the parameters, add
`backend:=hardware params:=FILE`, and arm it: `ros2 service call /carl1/arm std_srvs/srv/Trigger`.
"""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

BACKENDS = {"sim": ["carl_plant"], "hardware": ["agent", "board"]}
PARAMS = PathJoinSubstitution([FindPackageShare("neuromast"), "params", "carl.yaml"])


def nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    return [
        Node(
            package="neuromast",
            executable=executable,
            namespace="carl1",
            # As an argument, since launch would pass over a file that is not there.
            ros_arguments=["--params-file", given["params"]],
            parameters=[{"backend": given["backend"]}],
            output="screen",
            on_exit=Shutdown(),
        )
        for executable in [*BACKENDS[given["backend"]], "pitot", "navigator", "carl_guard"]
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("backend", default_value="sim", choices=list(BACKENDS)),
            DeclareLaunchArgument("params", default_value=PARAMS),
            OpaqueFunction(function=nodes),
        ]
    )
