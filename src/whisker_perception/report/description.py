"""The whisker head in RViz. Only a modelled one has a known place."""

from tank_trials.graph.description import Description, one_piece
from tank_trials.graph.scenario import Robot


def describe(robot: Robot) -> Description:
    modelled = getattr(robot.nodes["plant"], "place", (0, 0, 0))
    place = modelled if robot.backend in ("sim", "replay") else None
    return Description(one_piece('<sphere radius="0.04"/>'), place)
