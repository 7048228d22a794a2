"""SEAMOUR's topics and nodes."""

from dataclasses import replace

from neuromast_core.parameters import Parameters
from seamour_gait.joints import FRAME_PERIOD, LINKS
from seamour_gait.method.robot import Plate, Robot, Section, Segment
from seamour_gait.settings import (
    HelmSettings,
    Nodes,
    PilotSettings,
    PlantSettings,
    PlayerSettings,
    ServoSettings,
    files_of,
    is_steered,
)
from tank_trials.graph.system import Role, System, Topic
from tank_trials.safety.guard import GUARD_STATE, GuardSettings

# fmt: off
TOPICS = (
    Topic("servos/state", "neuromast/msg/ServoState", "servos", 50, "sensor",
          "The driver's mode and the angles that it commands. In `sim`, the plant sends it."),
    Topic("servos/pulses", "neuromast/msg/ServoPulses", "servos", None, "truth",
          "In `sil`: the pulses of the modelled PCA9685, at each change."),
    Topic("ground_truth", "nav_msgs/msg/Odometry", "plant", 25, "truth",
          "The true pose in the tank, for scoring only."),
    Topic("joint_states", "sensor_msgs/msg/JointState", "plant", 25, "truth",
          "The model's true joint and hinge angles. The real robot measures none."),
    Topic("gait/request", "neuromast/msg/GaitRequest", "player", None, "operator",
          "Each call of `gait/start` or `gait/stop` that was accepted."),
    Topic("gait/state", "neuromast/msg/GaitState", "player", None, "estimate",
          "The start of each cycle, and each stop.", "latched"),
    Topic("joint_command", "trajectory_msgs/msg/JointTrajectory", "player", 50, "command",
          "The angles wanted a frame from now, as one point."),
    Topic("drive", "neuromast/msg/GuardedJoints", "guard", 50, "command",
          "The angles allowed, while armed."),
    GUARD_STATE,
)
CMD_VEL = Topic("cmd_vel", "geometry_msgs/msg/TwistStamped", "helm", 10, "command",
                "With the pilot: the speed, rate of turn and rate of climb that are wanted.")

ROLES = (
    Role("plant", "seamour_gait.sim.plant_node:Seamour", PlantSettings, ("sim", "sil"),
         in_world=True),
    Role("servos", "seamour_gait.nodes.servos:ServosNode", ServoSettings, ("sil", "hardware"),
         after_kill="seamour_gait.devices.after_kill:turn_off"),
    Role("bridge", "seamour_gait.nodes.bridge:JointBridge", Parameters, ("external",)),
    Role("player", "seamour_gait.nodes.player:PlayerNode", PlayerSettings, needs=("servos/state",)),
    Role("pilot", "seamour_gait.nodes.pilot:PilotNode", PilotSettings,
         needs=("servos/state", "imu", "pressure")),
    Role("helm", "seamour_gait.nodes.helm:HelmNode", HelmSettings, needs=("servos/state",)),
    Role("guard", "seamour_gait.nodes.guard:JointGuard", GuardSettings),
)
# fmt: on


def _in_use(system: System, nodes: Nodes) -> System:
    """Either the player commands the joints, or the helm and the pilot do."""
    idle = ("player",) if is_steered(nodes) else ("pilot", "helm")
    roles = tuple(role for role in system.roles if role.name not in idle)
    topics = [row for row in system.topics if row.publisher not in idle]
    if not is_steered(nodes):
        return replace(system, roles=roles, topics=tuple(topics))
    [joints] = (row for row in TOPICS if row.name == "joint_command")
    return replace(
        system,
        roles=roles,
        topics=(*topics, replace(joints, publisher="pilot")),
        analysis="seamour_gait.report.steering:ANALYSIS",
        drawing="seamour_gait.report.drawing:SteeredDrawing",
    )


SYSTEM = System(
    topics=(*TOPICS, CMD_VEL),
    roles=ROLES,
    backends=("sim", "sil", "hardware", "external"),
    step=FRAME_PERIOD,
    analysis="seamour_gait.report.analysis:ANALYSIS",
    policy_key="player.stroke",
    models=files_of,
    description="seamour_gait.report.description:describe",
    drawing="seamour_gait.report.drawing:SeamourDrawing",
    incidental=("plant.release",),
    prepare="seamour_gait.preparation:prepare",
    links=LINKS,
    files=(
        ("a robot's file", Robot),
        ("its body, head and pelvis", Segment),
        ("its flippers", Plate),
        ("its sections", Section),
    ),
    in_use=_in_use,
)
