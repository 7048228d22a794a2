"""The robot as a URDF, for RViz and other simulators."""

import math
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from seamour_gait.joints import BODY, DRIVEN, SKELETON
from seamour_gait.method.robot import Plate, Robot, Segment, extent, inertia

EFFORT = 10.0  # N·m; the format requires one, and the servo's is not known


def urdf(robot: Robot) -> str:
    """The format has no ellipsoid, no spring and no water, so those are left out."""
    root = Element("robot", name="seamour")
    for name in (BODY, *(joint.child for joint in SKELETON)):
        link = SubElement(root, "link", name=name)
        if name in robot.parts:
            _fill(link, name, robot.parts[name])
    limits = robot.limits
    for index, joint in enumerate(SKELETON):
        driven = joint in DRIVEN
        element = SubElement(
            root, "joint", name=joint.name, type="revolute" if driven else "continuous"
        )
        SubElement(element, "parent", link=joint.parent)
        SubElement(element, "child", link=joint.child)
        SubElement(element, "origin", xyz=_words(robot.origin(joint.name)))
        SubElement(element, "axis", xyz=_words(joint.axis))
        if driven:
            bounds = limits.lower[index], limits.upper[index], limits.speed[index], EFFORT
            keys = ("lower", "upper", "velocity", "effort")
            SubElement(element, "limit", _attributes(keys, bounds))
        else:
            SubElement(element, "dynamics", damping=_words([robot.physics.hinge_damping]))
    indent(root)
    return tostring(root, encoding="unicode", xml_declaration=True) + "\n"


def _fill(link: Element, name: str, part: Segment | Plate) -> None:
    centre, size = _words([part.centre, 0, 0]), extent(name, part)
    inertial = SubElement(link, "inertial")
    SubElement(inertial, "origin", xyz=centre)
    SubElement(inertial, "mass", value=_words([part.mass]))
    keys = ("ixx", "iyy", "izz", "ixy", "ixz", "iyz")
    SubElement(inertial, "inertia", _attributes(keys, (*inertia(name, part), 0, 0, 0)))

    visual = SubElement(link, "visual")
    origin, geometry = SubElement(visual, "origin", xyz=centre), SubElement(visual, "geometry")
    if isinstance(part, Plate):
        SubElement(geometry, "box", size=_words(size))
    else:
        origin.set("rpy", _words([0, math.pi / 2, 0]))
        cylinder = _attributes(("length", "radius"), (size[0], min(size[1:]) / 2))
        SubElement(geometry, "cylinder", cylinder)


def _words(numbers: Iterable[float]) -> str:
    return " ".join(f"{number + 0.0:.9g}" for number in numbers)


def _attributes(keys: Iterable[str], numbers: Iterable[float]) -> dict[str, str]:
    return dict(zip(keys, _words(numbers).split(), strict=True))
