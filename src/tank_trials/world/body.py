"""What the world asks of a body. All is in SI and in the tank's frame, with z up from the surface.

The first axis is the batch: independent trials, of which a node has one.
"""

from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from neuromast_core.arrays import Floats

GRAVITY = 9.80665  # m/s², standard


@dataclass(frozen=True)
class Motion:
    """The pose and twist of a frame, whose x is forward, y to the left and z up."""

    position: Floats
    """m, [..., 3]."""
    rotation: Floats
    """[..., 3, 3], from the frame to the tank; its columns are the frame's axes."""
    velocity: Floats
    """m/s over the ground, [..., 3]."""
    angular_velocity: Floats
    """rad/s, [..., 3]."""

    @classmethod
    def level(cls, position: Floats, heading: Floats, velocity: Floats, yaw_rate: Floats) -> Self:
        """Of a frame that neither rolls nor pitches."""
        rotation = np.zeros((*heading.shape, 3, 3))
        rotation[..., 0, 0] = rotation[..., 1, 1] = np.cos(heading)
        rotation[..., 1, 0], rotation[..., 2, 2] = np.sin(heading), 1
        rotation[..., 0, 1] = -rotation[..., 1, 0]
        return cls(position, rotation, velocity, yaw_rate[..., None] * np.array([0.0, 0.0, 1.0]))

    def in_tank(self, vectors: Floats) -> Floats:
        """Vectors [..., 3] along the frame's axes, as they are along the tank's."""
        return (self.rotation @ vectors[..., None])[..., 0]

    def in_frame(self, vectors: Floats) -> Floats:
        """The reverse of `in_tank`."""
        return (vectors[..., None, :] @ self.rotation)[..., 0, :]

    def carrying(self, offset: Floats, rotation: Floats) -> "Motion":
        """Of a frame that is fixed in this one, at `offset` [3] and turned by `rotation` [3, 3]."""
        arm = self.in_tank(offset)
        velocity = self.velocity + np.cross(self.angular_velocity, arm)
        return Motion(
            self.position + arm, self.rotation @ rotation, velocity, self.angular_velocity
        )


class Shape(NamedTuple):
    """Spheres that together stand for a body in contact."""

    centres: Floats
    """m, [batch, spheres, 3]."""
    radii: Floats
    """m, [spheres]."""


class Forces(NamedTuple):
    """What a body does to the water: the reverse of its drag and its thrust."""

    points: Floats
    """m, [batch, n, 3]."""
    forces: Floats
    """N, [batch, n, 3]."""


class Body(Protocol):
    """A batch of one robot, as at the end of its last step.

    It is built with its `Surroundings`. Its own `advance` takes whatever command suits it, moves
    in `surroundings.flow`, and ends with `surroundings.stop`.
    """

    def link(self, name: str) -> Motion:
        """[batch]. Every body has a `base_link`, which is its ground truth."""
        ...

    def shape(self) -> Shape: ...

    def forces(self) -> Forces:
        """Over the last step. Nothing in a trial's own loop asks for them."""
        ...


class Fixed:
    """A body that stays at `position` [batch, 3], facing along x."""

    def __init__(self, position: Floats, radius: float = 0.0) -> None:
        still = np.zeros(position.shape)
        self._motion = Motion.level(position, still[..., 0], still, still[..., 0])
        self._shape = Shape(position[:, None], np.array([radius]))

    def link(self, name: str) -> Motion:
        return self._motion

    def shape(self) -> Shape:
        return self._shape

    def forces(self) -> Forces:
        return Forces(self._shape.centres, np.zeros(self._shape.centres.shape))
