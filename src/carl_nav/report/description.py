"""CARL in RViz."""

from carl_nav.report.drawing import HEIGHT, WIDTH
from tank_trials.graph.description import Description, one_piece
from tank_trials.graph.scenario import Robot


def describe(robot: Robot) -> Description:
    return Description(one_piece(f'<cylinder radius="{WIDTH / 2}" length="{HEIGHT}"/>'))
