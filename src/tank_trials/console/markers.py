"""The scene for RViz and Foxglove, as markers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from neuromast_core.arrays import Floats
from tank_trials.console.scene import Scene
from tank_trials.console.shapes import INK, Label, Lines, Shape, Sheet, Solid, cell_centres
from tank_trials.graph.stamps import stamped
from tank_trials.graph.system import TANK_LINK

LINE_WIDTH, TEXT_HEIGHT = 0.005, 0.06  # m
FORMS = {"box": Marker.CUBE, "ellipsoid": Marker.SPHERE, "cylinder": Marker.CYLINDER}


class MarkerOutput:
    """Costs nothing until someone subscribes."""

    def __init__(self, node: Any, scene: Scene) -> None:
        self._scene = scene
        self._markers = node.create_publisher(MarkerArray, "/markers", 2)
        self._shown: Mapping[str, Shape] = {}

    def publish(self, now: int) -> None:
        if self._markers.get_subscription_count():
            shapes = self._scene.shapes(now)
            changed = [marker(p, s) for p, s in shapes.items() if s is not self._shown.get(p)]
            gone = [Marker(ns=path, action=Marker.DELETE) for path in self._shown.keys() - shapes]
            self._markers.publish(MarkerArray(markers=[stamped(m, now) for m in changed + gone]))
            self._shown = shapes


def marker(path: str, shape: Shape) -> Any:
    message = Marker(ns=path)
    message.header.frame_id = TANK_LINK
    scale, turn = message.scale, message.pose.orientation
    match shape:
        case Solid():
            message.type, message.color = FORMS[shape.form], _colour(shape.colour)
            message.pose.position = _points(shape.position)[0]
            turn.x, turn.y, turn.z, turn.w = map(float, shape.orientation)
            scale.x, scale.y, scale.z = map(float, shape.size)
        case Lines():
            message.type, message.color = Marker.LINE_LIST, _colour(shape.colour)
            message.points, scale.x = _points(shape.segments), LINE_WIDTH
        case Label():
            message.type, message.color = Marker.TEXT_VIEW_FACING, _colour(INK)
            message.pose.position = _points(shape.position)[0]
            message.text, scale.z = shape.text, TEXT_HEIGHT
        case Sheet():
            rows, columns = shape.values.shape
            centres = cell_centres(shape.corner, shape.size, (columns, rows))
            message.type, message.color = Marker.CUBE_LIST, _colour(INK)
            message.points = _points(np.insert(centres, 2, shape.corner[2], axis=-1))
            message.colors = list(map(_colour, shape.colours.reshape(-1, 4).tolist()))
            scale.x, scale.y, scale.z = shape.size[0] / columns, shape.size[1] / rows, LINE_WIDTH
    return message


def _points(points: Floats) -> list[Any]:
    return [Point(x=x, y=y, z=z) for x, y, z in points.astype(float).reshape(-1, 3).tolist()]


def _colour(colour: Any) -> Any:
    return ColorRGBA(
        **{name: part / 255 for name, part in zip("rgba", (*colour, 255), strict=False)}
    )
