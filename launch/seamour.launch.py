"""SEAMOUR as ordinary nodes, with no trial. Copy this file and params/seamour.yaml.

    ros2 launch neuromast seamour.launch.py

For the real robot, add `backend:=hardware calibration:=FILE` on its Raspberry Pi, and arm it:
`ros2 service call /seamour1/arm std_srvs/srv/Trigger`.
"""

import subprocess
from typing import Any

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from seamour_gait.settings import ServoSettings

BACKENDS = {"sim": ["seamour_plant"], "hardware": ["servos"]}
PARAMS = PathJoinSubstitution([FindPackageShare("neuromast"), "params", "seamour.yaml"])


def nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    common = {"backend": given["backend"]}
    on_exit = {}
    if given["calibration"] and given["backend"] == "sim":
        raise ValueError("a calibration is for real servos; add backend:=hardware")
    if given["backend"] == "hardware":
        common["calibration"] = given["calibration"]
        board = ServoSettings(calibration=given["calibration"] or None).calibrated("hardware")

        def turn_off(event: Any, _: LaunchContext) -> Action:
            """A PCA9685 goes on pulsing after its driver is killed."""
            if event.returncode < 0:  # launch itself starts no process while it shuts down
                command = ["neuromast", "gait", "off", "--address", str(board.address)]
                subprocess.run(command, check=True)
            return Shutdown()

        on_exit["servos"] = turn_off
    return [
        Node(
            package="neuromast",
            executable=executable,
            namespace="seamour1",
            # As an argument, since launch would pass over a file that is not there.
            ros_arguments=["--params-file", given["params"]],
            parameters=[common],
            output="screen",
            on_exit=on_exit.get(executable, Shutdown()),
        )
        for executable in [*BACKENDS[given["backend"]], "player", "seamour_guard"]
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("backend", default_value="sim", choices=list(BACKENDS)),
            DeclareLaunchArgument("params", default_value=PARAMS),
            DeclareLaunchArgument("calibration", default_value="", description="Of real servos"),
            OpaqueFunction(function=nodes),
        ]
    )
