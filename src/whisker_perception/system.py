"""The whisker head's topics and nodes."""

from tank_trials.graph.system import Role, System, Topic
from whisker_perception.method.frame_batches import BATCH_PERIOD
from whisker_perception.mounted import (
    DEFLECTIONS,
    ESTIMATES,
    ESTIMATOR,
    WHISKERS_SENSOR,
    estimator_models,
)
from whisker_perception.settings import Scoring, TrackerSettings
from whisker_perception.sim.settings import PlantSettings

# fmt: off
TOPICS = (
    DEFLECTIONS,
    Topic("ground_truth", "nav_msgs/msg/Odometry", "plant", 1 / BATCH_PERIOD, "truth",
          "Where the cylinder is in the tank, if there is one; for scoring only."),
    *ESTIMATES,
)
# fmt: on

SYSTEM = System(
    topics=TOPICS,
    roles=(
        Role(
            "plant",
            "whisker_perception.sim.plant_node:Head",
            PlantSettings,
            ("sim",),
            in_world=True,
        ),
        Role(
            "tracker",
            "whisker_perception.nodes.tracker:TrackerNode",
            TrackerSettings,
            ("hardware", "external"),
        ),
        ESTIMATOR,
    ),
    backends=("sim", "hardware", "external"),
    step=BATCH_PERIOD,
    analysis="whisker_perception.report.analysis:ANALYSIS",
    scoring=Scoring,
    models=estimator_models,
    description="whisker_perception.report.description:describe",
    drawing="whisker_perception.report.drawing:HeadDrawing",
    incidental=("plant.source",),
    prepare="whisker_perception.preparation:prepare",
    sensors=(WHISKERS_SENSOR,),
)
