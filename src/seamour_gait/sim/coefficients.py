"""A robot's description, reduced to the numbers in its equations of motion."""

import math
from operator import add, mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seamour_gait.joints import LINKS, PLATES, SKELETON
from seamour_gait.method.robot import SECTIONS, Plate, Robot, Segment, inertia, normal_axis
from seamour_gait.sim.added_mass import lamb_factors, strip_volume

GRAVITY = 9.81  # m/s²
BALLASTED_FOR = 997.0  # kg/m³; for its added mass, a part displaces its own mass of this water

COEFFICIENTS = np.dtype(
    [
        ("origin", "f4", (len(SKELETON), 3)),  # m, of each joint
        ("centre", "f4", (len(LINKS),)),  # m along each link's x
        ("inertia", "f4", (len(LINKS), 6)),  # the diagonal at its centre, with the water's
        ("plates", "f4", (len(PLATES), 4)),  # span; ½ρ·Cd·A of face and edge; added mass a metre
        ("sections", "f4", (SECTIONS, 3)),  # x from its link's centre; ½ρ·Cd·A along y and z
        ("surge", "f4"),  # ½ρ·Cd·A
        ("tail", "f4", (2,)),  # x from the pelvis's centre; added mass a metre
        ("hinge", "f4", (2,)),  # stiffness and damping
        ("weight", "f4"),  # N, less buoyancy
        ("righting", "f4", (3,)),  # N·m; the hydrostatic moment is this × up
    ]
)
Coefficients = NDArray[Any]
"""Records of `COEFFICIENTS`, one a swim."""


def coefficients(robot: Robot) -> Coefficients:
    """A batch of one. Plain Python is quicker than NumPy here, and a fit asks for thousands."""
    physics, parts = robot.physics, robot.parts
    half_density = physics.density / 2
    inertias, plates = [], []
    for link in LINKS:
        part = parts[link]
        if isinstance(part, Segment):
            added = _segment_added(robot, part)
        else:
            added, plate = _plate(robot, link, part)
            plates.append(plate)
        own = part.mass, part.mass, part.mass, *inertia(link, part)
        inertias.append(list(map(add, own, added)))
    owners = (robot.head, *[robot.body] * (SECTIONS - 2), robot.pelvis)
    tail_mass = physics.shedding * physics.density * math.pi * physics.tail_radius**2
    righting = robot.body.mass * GRAVITY * physics.buoyancy_height
    record = {
        "origin": [robot.origin(joint.name) for joint in SKELETON],
        "centre": [parts[link].centre for link in LINKS],
        "inertia": inertias,
        "plates": plates,
        "sections": [
            (each.x - owner.centre, *(half_density * cda for cda in map(mul, each.drag, each.area)))
            for each, owner in zip(robot.sections, owners, strict=True)
        ],
        "surge": half_density * physics.surge_drag * math.pi * robot.hull_semi_axes[1] ** 2,
        "tail": (-robot.pelvis.semi_axes[0], tail_mass),
        "hinge": (physics.hinge_stiffness, physics.hinge_damping),
        "weight": physics.net_weight + GRAVITY * robot.excess_mass,
        "righting": (righting * math.tan(math.radians(physics.trim_deg)), 0, righting),
    }
    return np.array([tuple(record[name] for name in COEFFICIENTS.names or ())], COEFFICIENTS)


def _segment_added(robot: Robot, part: Segment) -> list[float]:
    """Each takes its share of the whole hull's."""
    length, radius = robot.hull_semi_axes
    scale = robot.physics.density / BALLASTED_FOR
    along, across, turning = (scale * factor for factor in lamb_factors(length / radius))
    linear = [along * part.mass, across * part.mass, across * part.mass]
    return [*linear, 0, turning * part.inertia[1], turning * part.inertia[2]]


def _plate(robot: Robot, link: str, part: Plate) -> tuple[list[float], list[float]]:
    """Its added inertia, and its row of `plates`."""
    physics, normal = robot.physics, normal_axis(link)
    chordwise = 3 - normal
    # A foreflipper's root and tip are one plate to the flow around their edges.
    span = part.span if "hind" in link else robot.fore_root.span + robot.fore_tip.span
    face = physics.flipper_added_mass * physics.density * strip_volume(part.chord, span)
    edge = physics.density * strip_volume(part.thickness, span)
    added = [0.0] * 6
    added[normal], added[chordwise] = face * part.span, edge * part.span
    added[3] = face * part.span * part.chord**2 / 32  # a strip turning about its middle
    added[3 + chordwise], added[3 + normal] = (m * part.span**3 / 12 for m in (face, edge))
    pressure = physics.density / 2 * part.span
    drag = physics.flipper_drag * part.chord, physics.edge_drag * part.thickness
    return added, [part.span, pressure * drag[0], pressure * drag[1], physics.shedding * face]
