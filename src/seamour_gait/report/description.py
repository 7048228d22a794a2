"""SEAMOUR in RViz. A real one measures no angles, so it is shown as commanded."""

from typing import Any

from neuromast_core.parameters import settings_in
from seamour_gait.joints import JOINTS
from seamour_gait.method import robot as model
from seamour_gait.method.urdf import urdf
from seamour_gait.settings import PlantSettings
from tank_trials.graph.description import Description
from tank_trials.graph.scenario import Robot


def describe(robot: Robot) -> Description:
    file = settings_in(robot.nodes, "plant", PlantSettings).robot
    return Description(urdf(model.Robot.load(file)), commanded={"servos/state": _angles})


def _angles(state: Any) -> dict[str, float]:
    return dict(zip(JOINTS, state.commanded, strict=True))
