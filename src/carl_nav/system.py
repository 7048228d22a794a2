"""CARL's topics and nodes."""

from collections.abc import Mapping
from pathlib import Path

from carl_nav.board.settings import AgentSettings, BoardSettings
from carl_nav.method.episodes import Scoring
from carl_nav.method.navigator import STATUS_PERIOD, SURVEY, NavigatorSettings
from carl_nav.method.pitot import PitotSettings
from carl_nav.method.policies import model_path
from carl_nav.sim.settings import HarnessSettings, PlantSettings
from neuromast_core.parameters import Parameters
from tank_trials.graph.system import Role, System, Topic
from tank_trials.safety.guard import GUARD_STATE, TwistBridgeSettings, TwistGuardSettings

# fmt: off
TOPICS = (
    Topic("pressures", "neuromast/msg/PitotPressures", "plant", 100, "sensor",
          "Eight absolute pressures, raw."),
    Topic("imu", "sensor_msgs/msg/Imu", "plant", 100, "sensor",
          "Rates and specific force, without orientation."),
    Topic("wall_contact", "neuromast/msg/WallContact", "plant", 10, "sensor",
          "Whether it is at a wall, and whether its motors ran."),
    Topic("board/status", "neuromast/msg/BoardStatus", "board", None, "sensor",
          "From `sil` and `hardware`, at 10 Hz: arming, faults, battery and motors."),
    Topic("ground_truth", "nav_msgs/msg/Odometry", "plant", 10, "truth",
          "The true pose in the tank, for scoring only."),
    Topic("tare", "neuromast/msg/Tare", "console", None, "operator",
          "The operator says that it is at rest in still water."),
    Topic("pitot", "neuromast/msg/PitotReading", "pitot", 10, "estimate",
          "Tared and averaged ΔP, flow speed and depth."),
    Topic("cmd_vel", "geometry_msgs/msg/TwistStamped", "navigator", 10, "command",
          "The velocity wanted, in the body frame."),
    Topic("drive", "neuromast/msg/GuardedTwist", "guard", 10, "command",
          "The velocity allowed, while armed."),
    Topic("sources", "neuromast/msg/Sources", "navigator", None, "estimate",
          "From `survey` or a mission, once a second: the jets found by it and its fleet."),
    Topic("survey/news", "neuromast/msg/SurveyNews", "navigator", None, "estimate",
          "From `survey`, at each decision that has a link: its position, coverage and finds."),
    GUARD_STATE,
)
# fmt: on

SURVEYOR = Role("navigator", "carl_nav.nodes.survey:SurveyNode", NavigatorSettings, needs=("imu",))
MAPPER = Role("navigator", "carl_nav.nodes.mapper:MapperNode", NavigatorSettings)


def _onboard(settings: Parameters) -> bool:
    return isinstance(settings, NavigatorSettings) and settings.onboard


def _navigator(settings: Parameters) -> Role | None:
    if _onboard(settings):
        return MAPPER
    surveys = isinstance(settings, NavigatorSettings) and settings.policy == SURVEY
    return SURVEYOR if surveys else None


def _models(nodes: Mapping[str, Parameters]) -> list[Path]:
    settings = nodes["navigator"]
    path = model_path(settings) if isinstance(settings, NavigatorSettings) else None
    # A log holds the network that it swam by, so the file need not be where it is imported.
    return [path] if path and path.is_file() else []


SYSTEM = System(
    topics=TOPICS,
    roles=(
        Role("plant", "carl_nav.sim.plant_node:PlantNode", PlantSettings, ("sim",), shared=True),
        Role("harness", "carl_nav.sim.harness_node:HarnessNode", HarnessSettings, ("sil",)),
        Role("agent", "carl_nav.nodes.agent:AgentNode", AgentSettings, ("hardware",)),
        Role("board", "carl_nav.nodes.board:BoardNode", BoardSettings, ("sil", "hardware")),
        Role("bridge", "carl_nav.nodes.bridge:CarlBridge", TwistBridgeSettings, ("external",)),
        Role(
            "pitot",
            "carl_nav.nodes.pitot:PitotNode",
            PitotSettings,
            needs=("pressures", "wall_contact"),
        ),
        Role(
            "navigator",
            "carl_nav.nodes.navigator:NavigatorNode",
            NavigatorSettings,
            variant=_navigator,
        ),
        Role("guard", "tank_trials.safety.twist_guard:TwistGuard", TwistGuardSettings),
    ),
    backends=("sim", "sil", "hardware", "external"),
    step=STATUS_PERIOD,
    analysis="carl_nav.report.analysis:ANALYSIS",
    scoring=Scoring,
    policy_key="navigator.policy",
    models=_models,
    incidental=(
        "plant.release",
        "navigator.survey.release",
        "agent.device",
        "pitot.tare",
        "pitot.surface_pressure",
    ),
    roams=lambda nodes: _onboard(nodes["navigator"]),
    description="carl_nav.report.description:describe",
    drawing="carl_nav.report.drawing:CarlDrawing",
    log_importer="carl_nav.log_import:IMPORTER",
    prepare="carl_nav.preparation:prepare",
)
