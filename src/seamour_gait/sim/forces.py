"""What water does to a moving link, beyond its added mass. In still water none of it adds energy.

Each function takes a twist through the water at the link's centre, in its own axes, and gives a
wrench there.
"""

from typing import Any

import numpy as np

from seamour_gait.method.kinematics import Numbers, cross

GAUSS_POINT = 12**-0.5  # of the span, either side of the middle: exact for a swinging plate


def plate_wrench(twist: Numbers, plate: Numbers, normal: int, *, free_end: bool) -> Numbers:
    """Strip drag. The face's goes as the sine of the angle of attack, so it includes lift."""
    span, face, edge, added_mass = plate
    wrench = _shed(twist, span * -0.5, added_mass, (normal,)) if free_end else np.zeros(6)
    for side in (-GAUSS_POINT, GAUSS_POINT):
        velocity = _velocity_at(twist, span * side)
        speed = (velocity[1] * velocity[1] + velocity[2] * velocity[2]) ** 0.5
        drag = np.array([0, face, edge] if normal == 1 else [0, edge, face])
        wrench = wrench + _acting_at(span * side, drag * velocity * (speed * -0.5))
    return wrench


def cross_flow_wrench(twist: Numbers, sections: Numbers, flows: Numbers | None = None) -> Numbers:
    """`flows` are the water's velocities at the sections, less that which `twist` allows for."""
    wrench: Numbers = np.zeros(6)
    for index, (x, along_y, along_z) in enumerate(sections):
        velocity = _velocity_at(twist, x) - (0 if flows is None else flows[index])
        speed = (velocity[1] * velocity[1] + velocity[2] * velocity[2]) ** 0.5
        wrench = wrench - _acting_at(x, np.array([0, along_y, along_z]) * velocity * speed)
    return wrench


def surge_wrench(twist: Numbers, drag: Any) -> Numbers:
    return np.array([-drag * twist[0] * _magnitude(twist[0]), 0, 0, 0, 0, 0])


def tail_wrench(twist: Numbers, tail: Numbers) -> Numbers:
    return _shed(twist, tail[0], tail[1], (1, 2))


def ideal_flow_wrench(
    twist: Numbers, inertia: Numbers, flow: Numbers, acceleration: Numbers
) -> Numbers:
    """What a flow adds to Kirchhoff's equations, so that they hold for motion relative to it.

    The link displaces its own mass, so the pressure that accelerates the water gives it the same
    acceleration (Auton, Hunt and Prud'homme, 1988). The rest takes the flow out of the turning of
    its added mass, and out of Munk's moment. `inertia` is along its axes, with the added mass.
    """
    through, turning = twist[:3], twist[3:]
    over_ground = through + flow
    force = inertia * (acceleration - cross(turning, flow)) + cross(turning, inertia * flow)
    munk = cross(over_ground, inertia * over_ground) - cross(through, inertia * through)
    return np.concatenate([force, munk])


def _shed(twist: Numbers, x: Any, added_mass: Any, axes: tuple[int, ...]) -> Numbers:
    """The force at an aft edge, in Lighthill's large-amplitude elongated-body theory (1971).

    Ideal flow turns the corner and sucks on it. Real flow separates, which loses that suction,
    ½mw², and leaves in the wake the momentum m·w of the water that runs off at speed u.
    """
    velocity = _velocity_at(twist, x)
    outflow = (velocity[0] + _magnitude(velocity[0])) * 0.5
    force: list[Any] = [0, 0, 0]
    for axis in axes:
        momentum = added_mass * velocity[axis]
        force[0] = force[0] + momentum * velocity[axis] * 0.5
        force[axis] = -momentum * outflow
    return _acting_at(x, np.array(force))


def _velocity_at(twist: Numbers, x: Any) -> Numbers:
    velocity: Numbers = twist[:3] + cross(twist[3:], np.array([x, 0, 0]))
    return velocity


def _acting_at(x: Any, force: Numbers) -> Numbers:
    return np.concatenate([force, cross(np.array([x, 0, 0]), force)])


def _magnitude(value: Any) -> Any:
    return (value * value) ** 0.5
