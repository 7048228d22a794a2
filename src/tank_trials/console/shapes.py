"""What a system draws with. The page and the RViz markers both show these, in the tank frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from neuromast_core.arrays import Floats

Colour = tuple[int, int, int]

INK: Colour = (28, 37, 48)
GREY: Colour = (140, 150, 160)
BLUE: Colour = (0, 114, 178)
ORANGE: Colour = (230, 159, 0)
GREEN: Colour = (0, 158, 115)
RED: Colour = (213, 94, 0)
PALETTE = (BLUE, ORANGE, GREEN, RED, (204, 121, 167), (86, 180, 233), INK, GREY)
UNTURNED = (0.0, 0.0, 0.0, 1.0)


@dataclass(frozen=True)
class Solid:
    form: Literal["box", "ellipsoid", "cylinder"]
    """A cylinder's axis is its z."""
    size: tuple[float, float, float]
    """m, the whole extent along its own axes."""
    position: Floats
    colour: Colour
    orientation: Floats | tuple[float, float, float, float] = UNTURNED
    """A quaternion as x, y, z, w."""


@dataclass(frozen=True)
class Lines:
    segments: Floats
    """m, [segments, 2, 3]."""
    colour: Colour

    @classmethod
    def through(cls, points: Floats, colour: Colour) -> "Lines":
        return cls(np.stack([points[:-1], points[1:]], axis=1), colour)

    @classmethod
    def arrows(cls, starts: Floats, vectors: Floats, colour: Colour) -> "Lines":
        """Level ones, from `starts` [arrows, 3]."""
        tips, aside = starts + vectors, np.cross(vectors, (0, 0, 0.15))
        ends = starts, tips - 0.3 * vectors + aside, tips - 0.3 * vectors - aside
        return cls(np.concatenate([np.stack([end, tips], axis=1) for end in ends]), colour)


@dataclass(frozen=True)
class Sheet:
    """A signed quantity over a level rectangle: blue below zero, clear at it, red above."""

    values: Floats
    """From −1 to 1, [along y, along x]."""
    corner: tuple[float, float, float]
    """m, the one with the least x and y."""
    size: tuple[float, float]

    @property
    def colours(self) -> Any:
        """RGBA bytes, [along y, along x, 4]. Still water hides nothing beneath it."""
        values = np.nan_to_num(self.values)[..., None].clip(-1, 1)
        colours = np.concatenate([np.where(values < 0, BLUE, RED), 255 * np.abs(values)], axis=-1)
        return colours.astype(np.uint8)


@dataclass(frozen=True)
class Label:
    text: str
    position: Floats


Shape = Solid | Lines | Sheet | Label


def outline(corner: tuple[float, float, float], size: tuple[float, float]) -> Lines:
    unit = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 0]])
    return Lines.through(unit * [*size, 0] + corner, GREY)


def grid(corner: tuple[float, ...], size: tuple[float, float], cells: int = 3000) -> Floats:
    """The centres of about so many square cells that tile a rectangle, [along y, along x, 2]."""
    side = np.sqrt(size[0] * size[1] / cells)
    return cell_centres(corner, size, [max(round(length / side), 1) for length in size])


def cell_centres(corner: Sequence[float], size: Sequence[float], counts: Sequence[int]) -> Floats:
    axes = (c + (np.arange(n) + 0.5) * s / n for c, s, n in zip(corner, size, counts, strict=False))
    return np.stack(np.meshgrid(*axes), axis=-1)


def pose_of(pose: Any) -> tuple[Floats, Floats]:
    """The position and quaternion of a `geometry_msgs/Pose`."""
    p, q = pose.position, pose.orientation
    return np.array([p.x, p.y, p.z]), np.array([q.x, q.y, q.z, q.w])
