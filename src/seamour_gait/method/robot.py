"""The one description of the robot, from which the model, the URDF and the limits all come.

Lengths are in m and masses in kg, flood water included. Positions are in the parent link's frame,
for the left side. Every part's centre of mass is on its own x axis.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from neuromast_core.errors import InputError, unknown
from neuromast_core.parameters import Parameters
from seamour_gait.joints import GROUPS, JOINTS
from seamour_gait.method.stored import Stored
from seamour_gait.method.strokes import Limits

DEFAULT_ROBOT = "seamour"
SECTIONS = 8
HULL_LEEWAY = 1.5  # by which a hull's figures may differ from those of its three ellipsoids

Length = Annotated[float, Field(ge=1e-3, le=5)]
Offset = Annotated[float, Field(ge=-5, le=5)]
Mass = Annotated[float, Field(ge=1e-3, le=1000)]
Inertia = Annotated[float, Field(gt=0, le=1000)]
Coefficient = Annotated[float, Field(ge=0, le=20)]
Angle = Annotated[float, Field(ge=-180, le=180)]


class Segment(Parameters):
    """A part of the hull."""

    mass: Mass
    """kg, flood water included."""
    inertia: tuple[Inertia, Inertia, Inertia]
    """kg·m², about its centre."""
    joint: tuple[Offset, Offset, Offset] = (0, 0, 0)
    """m from the body's centre to the joint that carries it."""
    centre: Offset = 0
    """m along x from that joint to its centre of mass."""
    semi_axes: tuple[Length, Length, Length]
    """m, as it is drawn and meets things. The pelvis ends where its ellipsoid does."""


class Plate(Parameters):
    """A flipper, or part of one, which reaches aft from its joint."""

    mass: Mass
    """kg."""
    joint: tuple[Offset, Offset, Offset] = (0, 0, 0)
    """m in the frame of the link that carries it, for the left side."""
    stem: float = Field(0, ge=0, le=1)
    """m from the joint to where the plate begins."""
    span: Length
    """m from there to its end."""
    chord: Length
    """m across."""
    thickness: Length
    """m."""

    @property
    def centre(self) -> float:
        return -self.stem - self.span / 2


class Section(Parameters):
    """A slice of the hull in cross-flow; each pair is for flow along y and along z."""

    x: Offset
    """m along its link."""
    drag: tuple[Coefficient, Coefficient]
    """Coefficients, for flow along y and along z."""
    area: tuple[Coefficient, Coefficient]
    """m²."""


class Physics(Parameters):
    """What cannot be weighed or measured with a ruler. `gait calibrate` fits some of it."""

    density: float = Field(997, ge=0, le=1e6)
    """kg/m³, of the water."""
    flipper_drag: Coefficient = 1.28
    """Of flow onto a flipper's face."""
    edge_drag: Coefficient = 0.08
    """Of flow onto a flipper's edge."""
    surge_drag: Coefficient = 0.15
    """Of the hull, on its frontal area."""
    flipper_added_mass: Coefficient = 1.0
    """Times that of a lone plate in ideal fluid."""
    shedding: float = Field(1.0, ge=0, le=1)
    """1 if trailing edges leave their momentum in the wake, as real ones do; 0 in ideal fluid."""
    tail_radius: float = Field(0.06, ge=0, le=1)
    """m, of the hull where the flow leaves it, which sets the hull's lift."""
    net_weight: float = Field(0.0, ge=-100, le=100)
    """N of weight less buoyancy, beyond that of the masses less `displacement`."""
    buoyancy_height: float = Field(0.002, ge=0, le=0.2)
    """m from the body's centre of mass up to its centre of buoyancy."""
    trim_deg: float = Field(0.0, ge=-60, le=60)
    """Nose up, at rest."""
    release_sink: float = Field(0.0, ge=0, le=1)
    """m/s at which it was already sinking as its measured swims began. Only a fit uses it."""
    hinge_stiffness: float = Field(2.5, ge=0.1, le=200)
    """N·m/rad."""
    hinge_damping: float = Field(0.05, ge=0, le=5)
    """N·m·s/rad."""


class Robot(Stored):
    kind = "robot"
    folder = "robots"

    body: Segment
    """The middle of the hull."""
    head: Segment
    """With the keys of `body`."""
    pelvis: Segment
    """With the keys of `body`."""
    fore_root: Plate
    """A foreflipper from its shoulder to its hinge."""
    fore_tip: Plate
    """The rest of it, with the keys of `fore_root`."""
    hind_flipper: Plate
    """With the keys of `fore_root`."""
    displacement: Mass | None = None
    """kg of water that it displaces, flood water included. Any more mass sinks it, and the hull's
    sizes must agree with it. With null it is ballasted to its mass, whatever its size."""
    hull_semi_axes: tuple[Length, Length]
    """m along and across the spheroid that gives the hull's frontal area and Lamb's factors."""
    sections: tuple[Section, ...] = Field(min_length=SECTIONS, max_length=SECTIONS)
    """The first is on the head, the last on the pelvis, and the rest on the body."""
    range_deg: dict[str, tuple[Angle, Angle]]
    """Least and greatest angle, by joint or pair of joints."""
    max_speed_deg_s: float = Field(ge=10, le=2000)
    """Of every servo."""
    physics: Physics = Physics()

    @property
    def parts(self) -> dict[str, Segment | Plate]:
        """By link, for those that have mass."""
        parts: dict[str, Segment | Plate]
        parts = {"base_link": self.body, "head": self.head, "pelvis": self.pelvis}
        for side in ("left", "right"):
            for name in ("fore_root", "fore_tip", "hind_flipper"):
                parts[f"{side}_{name}"] = getattr(self, name)
        return parts

    @property
    def excess_mass(self) -> float:
        """kg beyond its `displacement`."""
        mass = sum(part.mass for part in self.parts.values())
        return round(mass - (self.displacement or mass), 6)

    def origin(self, joint: str) -> tuple[float, float, float]:
        """Of a joint in its parent link's frame. The axes of each gimbal meet in one point."""
        side = -1 if joint.startswith("right") else 1
        x, y, z = {
            "head_pitch": self.head.joint,
            "pelvis_pitch": self.pelvis.joint,
            "fore_pitch": self.fore_root.joint,
            "fore_hinge": self.fore_tip.joint,
            "hind_yaw": self.hind_flipper.joint,
        }.get(joint.removeprefix("left_").removeprefix("right_"), (0, 0, 0))
        return x, side * y, z

    @property
    def limits(self) -> Limits:
        ranges = np.zeros((len(JOINTS), 2))
        for name, angles in self.range_deg.items():
            ranges[list(GROUPS[name])] = np.radians(angles)
        speed = np.full(len(JOINTS), np.radians(self.max_speed_deg_s))
        return Limits(ranges[:, 0], ranges[:, 1], speed)

    def with_physics(self, **values: float) -> Self:
        return self.model_copy(update={"physics": self.physics.model_copy(update=values)})

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for name, (lower, upper) in self.range_deg.items():
            if name not in GROUPS:
                raise InputError(f"range_deg: {unknown('joint', name, GROUPS)}")
            if not lower <= 0 <= upper:
                raise InputError(f"range_deg: {name} must include 0, where the servos rest")
        covered = {joint for name in self.range_deg for joint in GROUPS[name]}
        if missing := [name for joint, name in enumerate(JOINTS) if joint not in covered]:
            raise InputError(f"range_deg: {missing[0]} needs a range")
        if self.hull_semi_axes[0] < 1.01 * self.hull_semi_axes[1]:
            raise InputError("hull_semi_axes: the hull must be longer than it is wide")
        if self.displacement:
            self._check_hull(self.displacement)
        return self

    def _check_hull(self, displacement: float) -> None:
        """Its size is given for drawing, for drag and for buoyancy, and each is used apart."""
        body, head, pelvis = segments = self.body, self.head, self.pelvis
        nose = head.joint[0] + head.centre + head.semi_axes[0]
        tail = pelvis.joint[0] + pelvis.centre - pelvis.semi_axes[0]
        litres = 1000 * sum(4 / 3 * np.pi * np.prod(each.semi_axes) for each in segments)
        plan = np.pi * sum(each.semi_axes[0] * each.semi_axes[1] for each in segments)
        for key, given, drawn in (
            ("displacement", displacement, litres),
            ("hull_semi_axes[0]", self.hull_semi_axes[0], (nose - tail) / 2),
            ("hull_semi_axes[1]", self.hull_semi_axes[1], max(body.semi_axes[1:])),
            ("the sum of the sections' area along z", sum(s.area[1] for s in self.sections), plan),
        ):
            if not 1 / HULL_LEEWAY < given / drawn < HULL_LEEWAY:
                raise InputError(
                    f"{key} is {given:.3g}, but the semi_axes of body, head and pelvis give about "
                    f"{drawn:.3g}; change them together"
                )


def extent(link: str, part: Segment | Plate) -> tuple[float, float, float]:
    """m along the link's x, y and z."""
    if isinstance(part, Segment):
        x, y, z = part.semi_axes
        return 2 * x, 2 * y, 2 * z
    if normal_axis(link) == 1:
        return part.span, part.thickness, part.chord
    return part.span, part.chord, part.thickness


def normal_axis(link: str) -> int:
    """Foreflippers face along y, and hind flippers along z."""
    return 1 if "_fore_" in link else 2


def inertia(link: str, part: Segment | Plate) -> tuple[float, float, float]:
    """kg·m² about the centre. A plate is taken for a uniform box."""
    if isinstance(part, Segment):
        return part.inertia
    x, y, z = (part.mass * side**2 / 12 for side in extent(link, part))
    return y + z, x + z, x + y
