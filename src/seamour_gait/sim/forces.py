"""What still water does to a moving link, beyond its added mass. None of it can add energy.

Each function takes a twist at the link's centre, in its own axes, and gives a wrench there.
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


def cross_flow_wrench(twist: Numbers, sections: Numbers) -> Numbers:
    wrench: Numbers = np.zeros(6)
    for x, along_y, along_z in sections:
        velocity = _velocity_at(twist, x)
        speed = (velocity[1] * velocity[1] + velocity[2] * velocity[2]) ** 0.5
        wrench = wrench - _acting_at(x, np.array([0, along_y, along_z]) * velocity * speed)
    return wrench


def surge_wrench(twist: Numbers, drag: Any) -> Numbers:
    return np.array([-drag * twist[0] * _magnitude(twist[0]), 0, 0, 0, 0, 0])


def tail_wrench(twist: Numbers, tail: Numbers) -> Numbers:
    return _shed(twist, tail[0], tail[1], (1, 2))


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
