"""The solid things that bound the water: walls, a floor, and obstacles from floor to surface."""

import math
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.parameters import Parameters

BOX_NORMALS = np.array([[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]])
CIRCLE = np.exp(2j * np.pi * np.arange(65) / 64)[:, None].view(float)
SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])

Extent = Annotated[float, Field(ge=0.005, le=1000)]


class Obstacle(Parameters):
    centre: tuple[float, float]
    """m."""
    diameter: Extent | None = None
    """m, of a round post."""
    size: tuple[Extent, Extent] | None = None
    """m along x and y, of a block."""

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if (self.diameter is None) == (self.size is None):
            raise InputError("give a `diameter` for a post, or a `size` for a block")
        return self

    @property
    def half_sides(self) -> Floats:
        """A post is a block with no sides, grown by its `radius`."""
        return np.array([side / 2 for side in self.size or (0.0, 0.0)])

    @property
    def radius(self) -> float:
        return (self.diameter or 0.0) / 2

    def gap_to(self, other: "Obstacle") -> float:
        apart = np.abs(np.subtract(self.centre, other.centre)) - self.half_sides - other.half_sides
        return math.hypot(*apart.clip(min=0)) - self.radius - other.radius

    def distance(self, points: Floats) -> tuple[Floats, Floats]:
        """m from its side, below zero within it, and the outward normal, at `points` [..., 2]."""
        offset = points - self.centre
        beyond = np.abs(offset) - self.half_sides
        deepest = beyond.max(axis=-1)
        nearest_side = np.eye(2)[beyond.argmax(axis=-1)]
        away = np.where(deepest[..., None] > 0, beyond.clip(min=0), nearest_side)
        length = np.hypot(away[..., 0], away[..., 1])
        distance = np.where(deepest > 0, length, deepest) - self.radius
        return distance, np.copysign(away, offset) / length[..., None]


@dataclass(frozen=True)
class Tank:
    """Points are [..., 2] or [..., 3] in m. Distances are positive in the water."""

    size: tuple[float, float]
    """m along x and y. A round tank fits in this square."""
    depth: float = math.inf
    round: bool = False
    obstacles: tuple[Obstacle, ...] = ()

    @property
    def plain(self) -> bool:
        """Whether it is a box with nothing in it."""
        return not (self.round or self.obstacles)

    def sides(self, points: Floats) -> tuple[Floats, Floats]:
        """The distance [sides, ...] to each wall and obstacle, and its normal [sides, ..., 2]."""
        level = points[..., :2]
        if self.round:
            inward = np.divide(self.size, 2) - level
            off_axis = np.hypot(inward[..., 0], inward[..., 1])
            distances = [self.size[0] / 2 - off_axis]
            normals = [inward / np.maximum(off_axis, 1e-12)[..., None]]
        else:
            x, y = level[..., 0], level[..., 1]
            distances = [x, self.size[0] - x, y, self.size[1] - y]
            normals = [np.zeros(level.shape) + normal for normal in BOX_NORMALS]
        for obstacle in self.obstacles:
            distance, normal = obstacle.distance(level)
            distances.append(distance)
            normals.append(normal)
        return np.array(distances), np.array(normals)

    def clearance(self, points: Floats) -> Floats:
        """The distance [...] to the nearest wall or obstacle."""
        nearest: Floats = self.sides(points)[0].min(axis=0)
        return nearest

    def distance(self, points: Floats) -> tuple[Floats, Floats]:
        """To the nearest wall, obstacle or floor from `points` [..., 3], and its normal [..., 3].

        The surface is no solid.
        """
        distances, normals = self.sides(points)
        nearest = distances.argmin(axis=0)[None, ..., None]
        normal = np.zeros(points.shape)
        normal[..., :2] = np.take_along_axis(normals, nearest, axis=0)[0]
        aside, above = distances.min(axis=0), points[..., 2] + self.depth
        return np.minimum(aside, above), np.where((above < aside)[..., None], (0, 0, 1), normal)

    def confine(self, points: Floats, radius: float) -> Floats:
        """`points` [..., 2], pushed out of each side in turn until `radius` clear of it."""
        if self.round:
            (distance, *_), (normal, *_) = self.sides(points)
            points = points + normal * np.maximum(radius - distance, 0)[..., None]
        else:
            points = np.maximum(points, radius)
            for axis, length in enumerate(self.size):  # NumPy is slow to broadcast over a pair
                np.minimum(points[..., axis], length - radius, out=points[..., axis])
        for obstacle in self.obstacles:
            distance, normal = obstacle.distance(points)
            points = points + normal * np.maximum(radius - distance, 0)[..., None]
        return points

    def grid(self, cells: int, depth: float = 0.0) -> Floats:
        """The centres [along y, along x, 3] of about so many squares that tile it at a depth."""
        side = math.sqrt(math.prod(self.size) / cells)
        counts = [max(round(length / side), 2) for length in self.size]
        axes = ((np.arange(n) + 0.5) * s / n for s, n in zip(self.size, counts, strict=True))
        x, y = np.meshgrid(*axes)
        return np.stack([x, y, np.full(x.shape, -depth)], axis=-1)

    def open_water(self) -> Floats:
        """Points [n, 3] that are spread evenly over the water's surface."""
        points = self.grid(10_000)
        return points[self.clearance(points) > 0]

    def outlines(self) -> list[Floats]:
        """Closed paths [points, 2]: the wall's, and then each obstacle's."""
        half = np.divide(self.size, 2)
        return [half + half * (CIRCLE if self.round else SQUARE)] + [
            each.centre + (each.half_sides * SQUARE if each.size else each.radius * CIRCLE)
            for each in self.obstacles
        ]
