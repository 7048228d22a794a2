"""The wake swimmer's topics and nodes."""

from collections.abc import Mapping
from pathlib import Path

from flow_observer.method.controller import CONTROLLER
from flow_observer.method.interfaces import LEARNED
from flow_observer.method.networks import model_path
from flow_observer.settings import (
    QUICKEST_PERIOD,
    BridgeSettings,
    CompensationSettings,
    ObserverSettings,
    observer_of,
    scale_of,
)
from flow_observer.sim.settings import PlantSettings
from neuromast_core.parameters import Parameters
from tank_trials.graph.system import Role, System, Topic
from tank_trials.safety.guard import GUARD_STATE, TwistGuardSettings

# fmt: off
TOPICS = (
    Topic("odometry", "nav_msgs/msg/Odometry", "plant", 10, "sensor",
          "Pose, and velocity over the ground in the body frame; noisy and late."),
    Topic("mission", "neuromast/msg/WakeMission", "plant", 10, "sensor",
          "The target, and the time that is left."),
    Topic("probe", "neuromast/msg/ProbeFlow", "plant", 10, "sensor",
          "Flow relative to the probes, and the yaw rate. Every rate here is U over 0.05 D."),
    Topic("ground_truth", "nav_msgs/msg/Odometry", "plant", 10, "truth",
          "The true pose in the tank, for scoring only."),
    Topic("ambient", "neuromast/msg/AmbientFlow", "compensation", 10, "estimate",
          "Flow over the ground, and the goal, in the body frame."),
    Topic("lateral", "neuromast/msg/LateralFlow", "observer", 10, "estimate",
          "Flow at the left and right, and whether its history is available."),
    Topic("cmd_vel", "geometry_msgs/msg/TwistStamped", "controller", 10, "command",
          "The speed through the water and the yaw rate that are wanted."),
    Topic("drive", "neuromast/msg/GuardedTwist", "guard", 10, "command",
          "The same as allowed, while armed."),
    GUARD_STATE,
)
# fmt: on


def _models(nodes: Mapping[str, Parameters]) -> list[Path]:
    observer = observer_of(nodes)
    roles = [CONTROLLER] * (observer.sensing != "pursuit")
    roles += [observer.sensing] * (observer.sensing in LEARNED)
    return [model_path(role, observer.models) for role in roles]


def _rates(nodes: Mapping[str, Parameters]) -> dict[str, float]:
    return {topic.name: 1 / scale_of(nodes).period for topic in TOPICS if topic.rate}


SYSTEM = System(
    topics=TOPICS,
    roles=(
        Role(
            "plant", "flow_observer.sim.plant_node:PlantNode", PlantSettings, ("sim",), shared=True
        ),
        Role("bridge", "flow_observer.nodes.bridge:SwimmerBridge", BridgeSettings, ("external",)),
        Role(
            "compensation",
            "flow_observer.nodes.compensation:CompensationNode",
            CompensationSettings,
            needs=("odometry", "mission", "probe"),
        ),
        Role("observer", "flow_observer.nodes.observer:ObserverNode", ObserverSettings),
        Role("controller", "flow_observer.nodes.controller:ControllerNode", Parameters),
        Role("guard", "tank_trials.safety.twist_guard:TwistGuard", TwistGuardSettings),
    ),
    backends=("sim", "external"),
    step=QUICKEST_PERIOD,
    analysis="flow_observer.report.analysis:ANALYSIS",
    policy_key="observer.sensing",
    models=_models,
    rates=_rates,
    description="flow_observer.report.description:describe",
    drawing="flow_observer.report.drawing:SwimmerDrawing",
    prepare="flow_observer.preparation:prepare",
)
