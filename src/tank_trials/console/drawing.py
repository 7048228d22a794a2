"""How a system shows itself in the console."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from flow_fields.field import FlowField
from tank_trials.analysis.findings import TRUTH
from tank_trials.console.shapes import Colour, Label, Shape, Sheet, Solid, grid, outline, pose_of
from tank_trials.graph.scenario import Scenario

SHEET_DEPTH = 0.5  # m; the water is drawn below the robots, so that it never hides them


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
        size, corner = self.scenario.water.tank, (0.0, 0.0, -SHEET_DEPTH)
        shapes: dict[str, Shape] = {"tank": outline(corner, size)}
        if self.modelled:
            velocity = self._water.velocity(grid(corner, size), time)
            speed = np.linalg.norm(velocity, axis=-1)
            shapes["water"] = Sheet(speed / max(self.scenario.water.jet.speed, 0.1), corner, size)
        return shapes

    @cached_property
    def _water(self) -> FlowField:
        return self.scenario.water.field(self.scenario.seed)
