"""The names of the numbers in a row of the swimmer's state."""

import math
from typing import Any

import numpy as np

from seamour_gait.joints import LINKS
from seamour_gait.method.kinematics import Numbers
from seamour_gait.method.robot import SECTIONS


class Packing:
    """Named arrays, end to end along the last axis."""

    def __init__(self, **shapes: tuple[int, ...]) -> None:
        self.shapes = shapes
        self.slices: dict[str, slice] = {}
        self.size = 0
        for name, shape in shapes.items():
            self.slices[name] = slice(self.size, self.size + math.prod(shape))
            self.size += math.prod(shape)

    def pack(self, **parts: Any) -> Numbers:
        return np.concatenate([np.ravel(np.array(parts[name])) for name in self.shapes])

    def unpack(self, row: Numbers) -> dict[str, Any]:
        return {
            name: row[self.slices[name]].reshape(shape)[()] for name, shape in self.shapes.items()
        }


STATE = Packing(
    position=(3,),  # m, in the world
    attitude=(4,),  # a quaternion x, y, z, w, from the body to the world
    bend=(2,),  # rad, of the hinges
    momentum=(6,),  # of the robot and its water, in the body's frame
    hinge_momentum=(2,),
    shoulder_impulse=(6,),  # N·m·s; with `shoulder_momentum`, the integral of each servo's torque
)
RATES = Packing(**STATE.shapes, twist=(6,), shoulder_momentum=(6,))
"""The state or its rate, and then what follows from the state at that instant."""

FLOW = Packing(
    velocity=(len(LINKS), 3),  # m/s at each link, in the world's axes
    acceleration=(len(LINKS), 3),  # m/s², of the water that is there
    sections=(SECTIONS - 2, 3),  # m/s at each of the body's own sections
)
IN_FLOW = Packing(
    **RATES.shapes,
    link_rotation=(len(LINKS), 3, 3),  # from each link's axes to the world's
    link_position=(len(LINKS), 3),  # m, of its centre in the world
    link_twist=(len(LINKS), 6),  # there, in its own axes
    link_drag=(len(LINKS), 6),  # the wrench there whose opposite it leaves in the water
    drifting=(8,),  # `momentum` and `hinge_momentum` with which it would move with the flow
)
"""What the model gives in a `FLOW`."""
