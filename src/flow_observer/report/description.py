"""The wake swimmer in RViz, as wide as its probes reach."""

from flow_observer.method.swimmer import ARM
from flow_observer.settings import scale_of
from tank_trials.graph.description import Description, one_piece
from tank_trials.graph.scenario import Robot


def describe(robot: Robot) -> Description:
    width = 2 * ARM * scale_of(robot.nodes).diameter
    return Description(one_piece(f'<box size="{2 * width} {width} {width}"/>'))
