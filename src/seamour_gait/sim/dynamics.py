"""The swimmer's equations of motion, in momentum form.

The servos follow their commands, which leaves eight degrees of freedom: the body's six and the two
hinges. The momenta of robot and water together are the state, as in Kirchhoff's equations, so added
mass sits inside the mass matrix and no joint acceleration is needed. PCHIP has none at its knots.

These functions work on floats, and on the vector registers that `kernel` gives them.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from seamour_gait.joints import (
    BODY,
    DRIVEN,
    HINGES,
    LINKS,
    PLATES,
    SHOULDERS,
    SKELETON,
    TIPS,
    Joint,
)
from seamour_gait.method.kinematics import Frame, Numbers, cross
from seamour_gait.method.robot import normal_axis
from seamour_gait.sim import forces
from seamour_gait.sim.algebra import rotation_of, sin_cos, solve_symmetric, turning_rate
from seamour_gait.sim.layout import FLOW, IN_FLOW, RATES, STATE, Packing

Named = Mapping[str, Any]

CARRIED = tuple(link for link in LINKS if link not in TIPS)
"""The links whose motion relative to the body is known beforehand."""
_MOVED = CARRIED[1:]

POSTURE = Packing(
    mass=(21,),  # the upper triangle of the carried links' mass matrix
    momentum=(6,),  # theirs, with the body held still
    rotation=(len(_MOVED), 3, 3),
    position=(len(_MOVED), 3),
    twist=(len(_MOVED), 6),
    axes=(len(SHOULDERS), 3),
    axis_rates=(len(SHOULDERS), 3),
)
_UPPER = np.triu_indices(6)


def posture(model: Named, angles: Numbers, rates: Numbers) -> Numbers:
    """All that depends on the servos alone, and so on nothing but the stroke's phase."""
    at_joint, axes, axis_rates = {BODY: Frame.of_body()}, [], []
    for joint, angle, rate in zip(DRIVEN, angles, rates, strict=True):
        parent = at_joint[joint.parent].shifted(model["origin"][SKELETON.index(joint)])
        at_joint[joint.child] = parent.turned(joint.axis, *sin_cos(angle), rate)
        if joint in SHOULDERS:
            axes.append(parent.rotation @ np.array(joint.axis, float))
            axis_rates.append(cross(parent.rotation @ parent.twist[3:], axes[-1]))
    frames = {link: at_joint[link].shifted(_centre(model, link)) for link in CARRIED}
    mass: Any = 0
    momentum: Any = 0
    for link, frame in frames.items():
        inertia = _inertia(model, link)
        jacobian = _jacobian(frame)
        mass = mass + (jacobian.T * inertia) @ jacobian
        momentum = momentum + frame.on_body(inertia * frame.twist)
    return POSTURE.pack(
        mass=mass[_UPPER],
        momentum=momentum,
        rotation=[frames[link].rotation for link in _MOVED],
        position=[frames[link].position for link in _MOVED],
        twist=[frames[link].twist for link in _MOVED],
        axes=axes,
        axis_rates=axis_rates,
    )


def rates(
    model: Named, posture_row: Numbers, state_row: Numbers, flow_row: Numbers | None = None
) -> Numbers:
    """The rate of the state and what is found on the way: `RATES`, or in a `FLOW`, `IN_FLOW`."""
    held, state = POSTURE.unpack(posture_row), STATE.unpack(state_row)
    frames = {BODY: Frame.of_body().shifted(_centre(model, BODY))}
    for link, *parts in zip(_MOVED, held["rotation"], held["position"], held["twist"], strict=True):
        frames[link] = Frame(*parts)
    for hinge, bend in zip(HINGES, state["bend"], strict=True):
        origin = model["origin"][SKELETON.index(hinge)] - _centre(model, hinge.parent)
        at_hinge = frames[hinge.parent].shifted(origin).turned(hinge.axis, *sin_cos(bend))
        frames[hinge.child] = at_hinge.shifted(_centre(model, hinge.child))

    twist, bend_rates = _velocities(model, held, state, frames)
    twists = {link: frame.absolute_twist(twist) for link, frame in frames.items()}
    for hinge, rate in zip(HINGES, bend_rates, strict=True):
        twists[hinge.child] = twists[hinge.child] + _screw(model, hinge) * rate
    rotation = rotation_of(state["attitude"])
    links: dict[str, Any] = {}
    if flow_row is None:
        wrenches = _drag(model, twists)
    else:
        flow = FLOW.unpack(flow_row)
        wrenches, links = _in_flow(model, flow, state["position"], rotation, frames, twists)
    on_body = {link: frames[link].on_body(wrench) for link, wrench in wrenches.items()}

    up = rotation[2]
    hydrostatic = np.concatenate([up * -model["weight"], cross(model["righting"], up)])
    stiffness, damping = model["hinge"]
    bending = [
        _screw(model, hinge)
        @ (wrenches[tip] - _carried_along(twists[tip], _inertia(model, tip) * twists[tip]))
        for hinge, tip in zip(HINGES, TIPS, strict=True)
    ]
    spins, loads = _shoulders(model, held, frames, twist, twists, on_body)
    return (IN_FLOW if links else RATES).pack(
        position=rotation @ twist[:3],
        attitude=turning_rate(state["attitude"], twist[3:]),
        bend=bend_rates,
        momentum=sum(on_body.values()) + hydrostatic - _carried_along(twist, state["momentum"]),
        hinge_momentum=np.array(bending) - state["bend"] * stiffness - bend_rates * damping,
        shoulder_impulse=loads,
        twist=twist,
        shoulder_momentum=spins,
        **links,
    )


def _velocities(
    model: Named, held: Named, state: Named, frames: Mapping[str, Frame]
) -> tuple[Numbers, Numbers]:
    """The body's twist and the hinges' rates, from momentum = mass · velocity + the servos'."""
    mass = np.zeros((8, 8), object)
    mass[_UPPER] = held["mass"]
    momentum = np.concatenate([state["momentum"] - held["momentum"], state["hinge_momentum"]])
    for hinge, column in zip(HINGES, np.eye(2), strict=True):
        frame = frames[hinge.child]
        jacobian = np.hstack([_jacobian(frame), np.outer(_screw(model, hinge), column)])
        weighted = jacobian.T * _inertia(model, hinge.child)
        mass = mass + weighted @ jacobian
        momentum = momentum - weighted @ frame.twist
    velocity = solve_symmetric(mass, momentum)
    return velocity[:6], velocity[6:]


def _in_flow(
    model: Named,
    flow: Named,
    position: Numbers,
    rotation: Numbers,
    frames: Mapping[str, Frame],
    twists: Mapping[str, Numbers],
) -> tuple[dict[str, Numbers], dict[str, Any]]:
    """The water's wrench on each link, and what `IN_FLOW` has beyond `RATES`."""
    axes = {link: rotation @ frames[link].rotation for link in LINKS}
    flows = {
        link: np.concatenate([velocity @ axes[link], np.zeros(3)])
        for link, velocity in zip(LINKS, flow["velocity"], strict=True)
    }
    through = {link: twists[link] - flows[link] for link in LINKS}
    drag = _drag(model, through, flow["sections"] @ rotation - flows[BODY][:3])
    wrenches = {
        link: drag[link]
        + forces.ideal_flow_wrench(
            through[link], _inertia(model, link)[:3], flows[link][:3], acceleration @ axes[link]
        )
        for link, acceleration in zip(LINKS, flow["acceleration"], strict=True)
    }
    drifting = {link: _inertia(model, link) * flows[link] for link in LINKS}
    whole: Any = sum(frames[link].on_body(drifting[link]) for link in LINKS)
    return wrenches, {
        "link_rotation": [axes[link] for link in LINKS],
        "link_position": [position + rotation @ frames[link].position for link in LINKS],
        "link_twist": [twists[link] for link in LINKS],
        "link_drag": [drag[link] for link in LINKS],
        "drifting": [*whole, *(_screw(model, each) @ drifting[each.child] for each in HINGES)],
    }


def _drag(
    model: Named, twists: Mapping[str, Numbers], along_body: Numbers | None = None
) -> dict[str, Numbers]:
    """Of twists through the water. `along_body` is how the flow differs at each section."""
    sections, body, pelvis = model["sections"], twists[BODY], twists["pelvis"]
    hull = {
        BODY: forces.cross_flow_wrench(body, sections[1:-1], along_body)
        + forces.surge_wrench(body, model["surge"]),
        "head": forces.cross_flow_wrench(twists["head"], sections[:1]),
        "pelvis": forces.cross_flow_wrench(pelvis, sections[-1:])
        + forces.tail_wrench(pelvis, model["tail"]),
    }
    return hull | {
        link: forces.plate_wrench(
            twists[link], plate, normal_axis(link), free_end="root" not in link
        )
        for link, plate in zip(PLATES, model["plates"], strict=True)
    }


def _shoulders(
    model: Named,
    held: Named,
    frames: Mapping[str, Frame],
    twist: Numbers,
    twists: Mapping[str, Numbers],
    wrenches: Mapping[str, Numbers],
) -> tuple[list[Any], list[Any]]:
    """For each shoulder servo, p and g such that its torque is dp/dt + g."""
    spins, loads = [], []
    for hinge, servos in zip(HINGES, (slice(0, 3), slice(3, 6)), strict=True):
        flipper, shoulder = (hinge.parent, hinge.child), model["origin"][servos.start]
        momentum: Any = sum(frames[k].on_body(_inertia(model, k) * twists[k]) for k in flipper)
        wrench = _carried_along(twist, momentum) - wrenches[hinge.parent] - wrenches[hinge.child]
        spin, moment = (each[3:] - cross(shoulder, each[:3]) for each in (momentum, wrench))
        spins.append(held["axes"][servos] @ spin)
        loads.append(held["axes"][servos] @ moment - held["axis_rates"][servos] @ spin)
    return spins, loads


def _carried_along(twist: Numbers, momentum: Numbers) -> Numbers:
    """The wrench that keeps a momentum constant in a moving frame."""
    velocity, turning, linear, angular = twist[:3], twist[3:], momentum[:3], momentum[3:]
    moment = cross(turning, angular) + cross(velocity, linear)
    return np.concatenate([cross(turning, linear), moment])


def _jacobian(frame: Frame) -> Numbers:
    """From the body's twist to the frame's."""
    return np.array([frame.on_body(unit) for unit in np.eye(6)])


def _screw(model: Named, hinge: Joint) -> Numbers:
    """A tip's twist at its centre, for a unit rate of its hinge."""
    axis = np.array(hinge.axis, float)
    return np.concatenate([cross(axis, _centre(model, hinge.child)), axis])


def _centre(model: Named, link: str) -> Numbers:
    return np.array([model["centre"][LINKS.index(link)], 0, 0])


def _inertia(model: Named, link: str) -> Any:
    return model["inertia"][LINKS.index(link)]
