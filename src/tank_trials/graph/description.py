"""What a system says of a robot's shape, for `robot_description` and the transforms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

BASE = "base_link"


@dataclass(frozen=True)
class Description:
    urdf: str
    """Its root is `base_link`. The trial puts the robot's namespace before each link's name."""
    place: tuple[float, float, float] | None = None
    """m in the tank, of a robot that stands still and faces along x."""
    commanded: Mapping[str, Callable[[Any], Mapping[str, float]]] = field(default_factory=dict)
    """By topic, what gives the joints' positions by name while there are no `joint_states`."""


def one_piece(geometry: str = '<box size="0.15 0.1 0.1"/>') -> str:
    """The URDF of a rigid robot. Its hull is a link apart, since tf2 knows no frame alone."""
    return f"""<robot name="robot">
  <link name="{BASE}"/>
  <link name="hull"><visual><geometry>{geometry}</geometry></visual></link>
  <joint name="hull" type="fixed"><parent link="{BASE}"/><child link="hull"/></joint>
</robot>"""
