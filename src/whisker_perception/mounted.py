"""The whisker head, as a sensor for any robot, and what it shares with the head in the tunnel."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from neuromast_core.parameters import Parameters
from tank_trials.graph.system import Mount, Role, SensorKind, Topic
from whisker_perception.method.frame_batches import BATCH_PERIOD
from whisker_perception.settings import UPDATE_PERIOD, EstimatorSettings, model_path

# fmt: off
DEFLECTIONS = Topic(
    "deflections", "neuromast/msg/WhiskerDeflections", "plant or tracker", 1 / BATCH_PERIOD,
    "sensor", "The twelve tips in each camera frame since the last message.")
ESTIMATES = (
    Topic("wake", "neuromast/msg/WakeDetection", "estimator", 1 / UPDATE_PERIOD, "estimate",
          "Whether it feels a wake, feels none, cannot place what it feels, or cannot tell yet."),
    Topic("source", "geometry_msgs/msg/PoseWithCovarianceStamped", "estimator", None, "estimate",
          "While it feels a wake, the source in the head's frame: x upstream, y to the left."),
)
ESTIMATOR = Role("estimator", "whisker_perception.nodes.estimator:EstimatorNode",
                 EstimatorSettings, needs=("deflections",))
# fmt: on


class WhiskerMount(Mount):
    rest_speed: float = Field(0.0, ge=0, le=0.5)
    """m/s of the water from ahead when the rest positions were taken."""
    vibration: float = Field(0.03, ge=0, le=0.3)
    """RMS, over the speed of the water past it, of the unsteady flow that each whisker makes."""
    pixel_noise: float = Field(5e-6, ge=0, le=0.01)
    """m RMS of a tip's measured position; by default the tracker's own 0.02 px."""
    lost: tuple[Annotated[int, Field(ge=1, le=12)], ...] = ()
    """The whiskers whose tips are never seen."""


def estimator_models(nodes: Mapping[str, Parameters]) -> list[Path]:
    settings = nodes["estimator"]
    return [model_path(settings.model)] if isinstance(settings, EstimatorSettings) else []


WHISKERS_SENSOR = SensorKind(
    "whiskers",
    "whisker_perception.sim.mounted:MountedWhiskers",
    WhiskerMount,
    topics=(replace(DEFLECTIONS, publisher="whiskers"), *ESTIMATES),
    roles=(ESTIMATOR,),
    analysis="whisker_perception.report.mounted:ANALYSIS",
    prepare="whisker_perception.preparation:prepare",
    models=estimator_models,
)
