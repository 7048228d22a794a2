"""CARL's topics and nodes."""

from carl_nav.episodes import Scoring
from carl_nav.navigator import STATUS_PERIOD, NavigatorSettings
from carl_nav.pitot import PitotSettings
from carl_nav.sim.settings import PlantSettings
from tank_trials.graph.guard import GUARD_STATE, TwistGuardSettings
from tank_trials.graph.system import Role, System, Topic

# fmt: off
TOPICS = (
    Topic("pressures", "neuromast/msg/PitotPressures", "plant", 100, "sensor",
          "Eight absolute pressures, raw.", needed=True),
    Topic("imu", "sensor_msgs/msg/Imu", "plant", 100, "sensor",
          "Rates and specific force, without orientation."),
    Topic("wall_contact", "neuromast/msg/WallContact", "plant", 10, "sensor",
          "Whether it is at a wall, and whether its motors ran.", needed=True),
    Topic("ground_truth", "nav_msgs/msg/Odometry", "plant", 10, "truth",
          "The true pose in the tank, for scoring only."),
    Topic("pitot", "neuromast/msg/PitotReading", "pitot", 10, "estimate",
          "Tared and averaged ΔP, flow speed and depth."),
    Topic("cmd_vel", "geometry_msgs/msg/TwistStamped", "navigator", 10, "command",
          "The velocity wanted, in the body frame."),
    Topic("drive", "neuromast/msg/GuardedTwist", "guard", 10, "command",
          "The velocity allowed, while armed."),
    GUARD_STATE,
)
# fmt: on

SYSTEM = System(
    topics=TOPICS,
    roles=(
        Role("plant", "carl_nav.sim.plant_node:PlantNode", PlantSettings, ("sim",), shared=True),
        Role("pitot", "carl_nav.nodes.pitot:PitotNode", PitotSettings),
        Role("navigator", "carl_nav.nodes.navigator:NavigatorNode", NavigatorSettings),
        Role("guard", "tank_trials.graph.twist_guard:TwistGuard", TwistGuardSettings),
    ),
    backends=("sim",),
    step=STATUS_PERIOD,
    analysis="carl_nav.report:ANALYSIS",
    scoring=Scoring,
    policy_key="navigator.policy",
    incidental=("plant.release",),
    prepare="carl_nav.sim.release:place_robots",
)
