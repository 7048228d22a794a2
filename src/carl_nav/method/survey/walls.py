"""Where a robot can touch the sides of a tank, and how it steers round an obstacle."""

from typing import NamedTuple, Self

import numpy as np

from carl_nav.method.angles import length, unit, wrapped
from neuromast_core.arrays import Floats
from neuromast_core.tank import SQUARE, Tank

CELLS = 10_000  # in the grid from which the places of contact are taken
NUDGE = 1e-4  # m along a side, over which its curvature is measured
CORNER = 0.03  # m; a corner of the tank is taken for a bend of this radius
BERTH = 0.2  # m from an obstacle within which the robot follows its side


def left_of(vectors: Floats) -> Floats:
    return vectors[..., ::-1] * [-1, 1]


def angle_of(vectors: Floats) -> Floats:
    angles: Floats = np.arctan2(vectors[..., 1], vectors[..., 0])
    return angles


class Contacts(NamedTuple):
    """Places of the robot's centre, all along the walls and the obstacles."""

    position: Floats
    normal: Floats
    curvature: Floats
    """rad by which the normal turns for each metre to its left."""
    spacing: float

    @classmethod
    def of(cls, tank: Tank, radius: float) -> Self:
        points = tank.grid(CELLS)[..., :2]
        spacing = float((points[1, 1] - points[0, 0]).max())
        distance, normal = tank.sides(points)
        near = np.abs(distance - radius) < 0.51 * spacing
        side, normal = np.nonzero(near)[0], normal[near]
        position = np.broadcast_to(points, (*near.shape, 2))[near]
        position = position - normal * (distance[near, None] - radius)
        beside = tank.sides(position + NUDGE * left_of(normal))[1][side, np.arange(len(side))]
        curvature = wrapped(angle_of(beside) - angle_of(normal)) / NUDGE
        if not tank.round:
            half, corners = np.divide(tank.size, 2), SQUARE[:4]
            position = np.vstack([position, half + corners * (half - radius)])
            normal = np.vstack([normal, -unit(corners)])
            curvature = np.append(curvature, [-1 / CORNER] * 4)
        free = tank.clearance(position) > radius - NUDGE
        return cls(position[free], normal[free], curvature[free], spacing)


def round_obstacles(tank: Tank, position: Floats, wanted: Floats, radius: float) -> Floats:
    """The unit direction for a move by `wanted` [batch, 2], turned along an obstacle in the way."""
    direction = unit(wanted)
    for obstacle in tank.obstacles:
        distance, normal = obstacle.distance(position)
        blocked = (distance < radius + BERTH) & ((direction * normal).sum(axis=1) < 0)
        blocked &= length(wanted) > distance
        # Round the side that the goal is on, unless a wall closes that side.
        outward, along = position - obstacle.centre, left_of(normal)
        goal_side = (left_of(outward) * wanted).sum(axis=1)
        walls = Tank(tank.size, round=tank.round).sides(np.array(obstacle.centre))
        for gap, inward in zip(*walls, strict=True):
            if gap - np.abs(inward) @ obstacle.half_sides - obstacle.radius < 2 * radius + BERTH:
                bearings = (angle_of(outward + move) - angle_of(inward) for move in (wanted, 0))
                goal_side = np.subtract(*map(wrapped, bearings))
        along = along * np.where(goal_side < 0, -1, 1)[:, None]
        direction = np.where(blocked[:, None], along, direction)
    return direction
