"""Where each link is, and how it moves, relative to the body.

The algebra uses only + − × on arrays, so that the model's kernel can run it on vector registers.
A twist is (velocity, angular velocity), and a wrench or a momentum is (linear, moment).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from neuromast_core.arrays import Floats
from seamour_gait.joints import BODY, SKELETON
from seamour_gait.method.robot import Robot, Segment, extent

Numbers = NDArray[Any]
"""Floats, or anything with their arithmetic."""


def cross(a: Numbers, b: Numbers) -> Numbers:
    return np.array(
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    )


@dataclass(frozen=True)
class Frame:
    """A frame on a link. By default it is the body's own."""

    rotation: Numbers
    position: Numbers
    twist: Numbers
    """What the joints alone give it, in its own axes."""

    @classmethod
    def of_body(cls) -> "Frame":
        return cls(np.eye(3), np.zeros(3), np.zeros(6))

    def shifted(self, offset: Numbers) -> "Frame":
        linear, angular = self.twist[:3], self.twist[3:]
        twist = np.concatenate([linear + cross(angular, offset), angular])
        return Frame(self.rotation, self.position + self.rotation @ offset, twist)

    def turned(self, axis: Sequence[int], sin: Any, cos: Any, rate: Any = 0) -> "Frame":
        """About one of its own axes."""
        unit = np.array(axis, float)
        along = np.outer(unit, unit)
        turn = along + (np.eye(3) - along) * cos + np.cross(np.eye(3), unit) * sin
        twist = np.concatenate([self.twist[:3] @ turn, self.twist[3:] @ turn + unit * rate])
        return Frame(self.rotation @ turn, self.position, twist)

    def absolute_twist(self, body_twist: Numbers) -> Numbers:
        """In its own axes, when the body moves too."""
        linear = body_twist[:3] + cross(body_twist[3:], self.position)
        carried = np.concatenate([linear @ self.rotation, body_twist[3:] @ self.rotation])
        twist: Numbers = carried + self.twist
        return twist

    def on_body(self, wrench: Numbers) -> Numbers:
        """A wrench or a momentum of this frame, in the body's frame."""
        force = self.rotation @ wrench[:3]
        return np.concatenate([force, self.rotation @ wrench[3:] + cross(self.position, force)])


@dataclass(frozen=True)
class Solid:
    link: str
    shape: Literal["ellipsoid", "box"]
    size: tuple[float, float, float]
    """m, its whole extent along its own x, y and z."""
    position: Floats
    """m, of its centre in the body's frame."""
    rotation: Floats
    """[3, 3], from its own axes to the body's."""


def link_poses(robot: Robot, angles: Sequence[float] | Floats) -> list[Solid]:
    """What to draw. `angles` are in rad: the 14 of `JOINTS`, and then the two hinges if known."""
    frames = {BODY: Frame.of_body()}
    for joint, angle in zip(SKELETON, [*angles, 0, 0], strict=False):
        at_joint = frames[joint.parent].shifted(np.array(robot.origin(joint.name)))
        frames[joint.child] = at_joint.turned(joint.axis, math.sin(angle), math.cos(angle))
    solids = []
    for link, part in robot.parts.items():
        centre = frames[link].shifted(np.array([part.centre, 0, 0]))
        shape: Literal["ellipsoid", "box"] = "ellipsoid" if isinstance(part, Segment) else "box"
        solids.append(Solid(link, shape, extent(link, part), centre.position, centre.rotation))
    return solids
