"""How a system shows itself in the console."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from flow_fields.flow import Flow
from tank_trials.analysis.findings import TRUTH
from tank_trials.console.shapes import (
    BLUE,
    GREY,
    Colour,
    Label,
    Lines,
    Shape,
    Sheet,
    Solid,
    pose_of,
)
from tank_trials.graph.scenario import Scenario

SHEET_DEPTH = 0.5  # m; the water is drawn below the robots, so that it never hides them
SHEET_CELLS, STREAKS = 3000, 250
SLOW = 0.05  # m/s; the fastest horizontal flow, or this, is drawn as long as the arrows' spacing

Moves = Mapping[str, tuple[float, float, float]]
"""By the label of a button: m/s ahead, rad/s to the left and m/s up."""


@dataclass(frozen=True)
class Plot:
    title: str
    """With its unit."""
    topic: str
    lines: Sequence[str]
    values: Callable[[Any], Sequence[float]]
    """One for each line, from a message."""


@dataclass(frozen=True)
class Action:
    """A button that calls one of a robot's services, whose answer has `success` and `message`."""

    label: str
    service: str
    type: str
    """Import path."""
    fields: Callable[[str], Mapping[str, Any]] = lambda choice: {}
    """Of the request, from what the operator has chosen."""


@dataclass(frozen=True)
class Menu:
    title: str
    choices: Sequence[str]
    actions: Sequence[Action]


class Drawing:
    """As it stands, the tank's water and a box at the robot's true pose. Subclasses add to it."""

    topics: ClassVar[tuple[str, ...]] = (TRUTH,)
    """Those whose latest messages `shapes` needs."""
    plots: ClassVar[tuple[Plot, ...]] = ()
    moves: ClassVar[Moves] = {"Forward": (0.15, 0, 0), "Left": (0, 1, 0), "Right": (0, -1, 0)}
    """For driving by hand."""

    def __init__(self, scenario: Scenario, name: str, colour: Colour) -> None:
        self.scenario, self.name, self.colour = scenario, name, colour
        self.nodes: Mapping[str, Any] = scenario.robots[name].nodes
        self.modelled = not scenario.robots[name].real
        """Whether its flow is known."""

    def shapes(self, latest: Mapping[str, Any]) -> dict[str, Shape]:
        """By name. `latest` lacks a topic that has been silent so far."""
        if TRUTH not in latest:
            return {}
        position, orientation = pose_of(latest[TRUTH].pose.pose)
        return {
            "body": Solid("box", (0.15, 0.1, 0.1), position, self.colour, orientation),
            "name": Label(self.name, position + np.array([0, 0, 0.15])),
        }

    def activity(self, latest: Mapping[str, Any]) -> str:
        """What it is doing, in a few words."""
        return ""

    def menu(self) -> Menu | None:
        """What the operator can have it do."""
        return None

    def surroundings(self, time: float) -> dict[str, Shape]:
        """By name, at a stamp in s. Robots that give the same name share the shape."""
        water, tank = self.scenario.water, self.scenario.water.geometry
        wall = np.insert(tank.outlines()[0], 2, -SHEET_DEPTH, axis=1)
        shapes: dict[str, Shape] = {"tank": Lines.through(wall, GREY)}
        for number, obstacle in enumerate(tank.obstacles):
            length, width = 2 * (obstacle.half_sides + obstacle.radius)
            middle = np.array([*obstacle.centre, -SHEET_DEPTH / 2])
            form: Literal["box", "cylinder"] = "box" if obstacle.size else "cylinder"
            shapes[f"obstacle{number}"] = Solid(form, (length, width, SHEET_DEPTH), middle, GREY)
        if not self.modelled or water.still:
            return shapes
        points = tank.grid(SHEET_CELLS, water.jet.depth)
        upflow = self._water.upflow(points, time) * (tank.clearance(points) > 0)
        corner = 0.0, 0.0, -SHEET_DEPTH
        shapes["water"] = Sheet(upflow / max(water.jet.speed, 0.1), corner, tank.size)
        points = tank.grid(STREAKS, water.jet.depth)
        spacing, points = tank.size[0] / points.shape[1], points[tank.clearance(points) > 0]
        level = self._water.velocity(points, time) * (1, 1, 0)
        reach = spacing / max(np.linalg.norm(level, axis=1).max(initial=0), SLOW)
        points[:, 2] = -SHEET_DEPTH
        shapes["flow"] = Lines.arrows(points, level * reach, BLUE)
        return shapes

    @cached_property
    def _water(self) -> Flow:
        return self.scenario.water.field(self.scenario.seed)
