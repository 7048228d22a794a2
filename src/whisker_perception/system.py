"""The whisker head's topics and nodes."""

from collections.abc import Mapping
from pathlib import Path

from neuromast_core.parameters import Parameters
from tank_trials.graph.system import Role, System, Topic
from whisker_perception.method.frame_batches import BATCH_PERIOD
from whisker_perception.settings import (
    UPDATE_PERIOD,
    EstimatorSettings,
    Scoring,
    TrackerSettings,
    model_path,
)
from whisker_perception.sim.settings import PlantSettings

# fmt: off
TOPICS = (
    Topic("deflections", "neuromast/msg/WhiskerDeflections", "plant or tracker", 1 / BATCH_PERIOD,
          "sensor", "The twelve tips in each camera frame since the last message."),
    Topic("ground_truth", "nav_msgs/msg/Odometry", "plant", 1 / BATCH_PERIOD, "truth",
          "Where the cylinder is in the tank, if there is one; for scoring only."),
    Topic("wake", "neuromast/msg/WakeDetection", "estimator", 1 / UPDATE_PERIOD, "estimate",
          "Whether it feels a wake, feels none, or cannot tell yet."),
    Topic("source", "geometry_msgs/msg/PoseWithCovarianceStamped", "estimator", None, "estimate",
          "While it feels a wake, the source in the head's frame: x upstream, y to the left."),
)
# fmt: on


def _models(nodes: Mapping[str, Parameters]) -> list[Path]:
    settings = nodes["estimator"]
    return [model_path(settings.model)] if isinstance(settings, EstimatorSettings) else []


SYSTEM = System(
    topics=TOPICS,
    roles=(
        Role("plant", "whisker_perception.sim.plant_node:PlantNode", PlantSettings, ("sim",)),
        Role(
            "tracker",
            "whisker_perception.nodes.tracker:TrackerNode",
            TrackerSettings,
            ("hardware", "external"),
        ),
        Role(
            "estimator",
            "whisker_perception.nodes.estimator:EstimatorNode",
            EstimatorSettings,
            needs=("deflections",),
        ),
    ),
    backends=("sim", "hardware", "external"),
    step=BATCH_PERIOD,
    analysis="whisker_perception.report.analysis:ANALYSIS",
    scoring=Scoring,
    models=_models,
    description="whisker_perception.report.description:describe",
    drawing="whisker_perception.report.drawing:HeadDrawing",
    incidental=("plant.source",),
    prepare="whisker_perception.preparation:prepare",
)
