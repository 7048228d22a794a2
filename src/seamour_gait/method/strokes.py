"""A stroke: one cycle of joint angles, as PCHIP knots that a person can edit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError, unknown
from seamour_gait.joints import GROUPS, JOINTS
from seamour_gait.method.curves import Curves
from seamour_gait.method.stored import Stored

PAPER_STROKES = ("characteristic", "a", "b", "c")
MAX_KNOTS = 200
CLOSEST_KNOTS = 1e-4  # s

Knots = Annotated[tuple[tuple[float, float], ...], Field(min_length=2, max_length=MAX_KNOTS)]


@dataclass(frozen=True)
class Limits:
    """By servo, in rad and rad/s."""

    lower: Floats
    upper: Floats
    speed: Floats

    def within(self, other: "Limits") -> "Limits":
        return Limits(
            np.maximum(self.lower, other.lower),
            np.minimum(self.upper, other.upper),
            np.minimum(self.speed, other.speed),
        )


@dataclass(frozen=True)
class Beats:
    """A batch of strokes of one period, ready to be sampled."""

    period: float
    curves: Mapping[str, Curves]
    """In rad, by joint or pair of joints."""

    def at(self, time: Floats) -> tuple[Floats, Floats]:
        """Angles in rad and rates in rad/s, [strokes, joints, times], within one cycle."""
        strokes = len(next(iter(self.curves.values())).times)
        angles, rates = np.zeros((2, strokes, len(JOINTS), len(time)))
        for name, curves in self.curves.items():
            angle, rate = curves.at(time)
            for joint in GROUPS[name]:
                angles[:, joint], rates[:, joint] = angle, rate
        return angles, rates


class Stroke(Stored):
    kind = "stroke"
    folder = "strokes"

    period: float = Field(ge=0.2, le=60)
    """s."""
    joints: dict[str, Knots] = Field(min_length=1)
    """[s, degrees] from 0 to the period, by joint or pair of joints. Others stay at zero."""

    @classmethod
    def load_within(cls, name_or_file: str | Path, limits: Limits) -> Self:
        stroke = cls.load(name_or_file)
        stroke.check(limits, name_or_file)
        return stroke

    def beats(self) -> Beats:
        """As a batch of one."""
        knots = {name: np.array(knots).T[:, None] for name, knots in self.joints.items()}
        return Beats(self.period, {n: Curves(t, np.radians(a)) for n, (t, a) in knots.items()})

    def check(self, limits: Limits, place: object) -> None:
        """Refuse what the servos cannot follow. PCHIP never overshoots, so knots bound angles."""
        for name, curve in self.beats().curves.items():
            speed, when = (float(each[0]) for each in curve.fastest())
            for joint in GROUPS[name]:
                lower, upper = np.degrees([limits.lower[joint], limits.upper[joint]]).round(6)
                for time, angle in self.joints[name]:
                    if not lower <= angle <= upper:
                        raise InputError(
                            f"{place}: {name} at {time:g} s: {angle:g}° is outside the range of "
                            f"{JOINTS[joint]}; keep it from {lower:g}° to {upper:g}°"
                        )
                if speed > limits.speed[joint] * (1 + 1e-9):
                    raise InputError(
                        f"{place}: {name} at {when:.2f} s: {math.degrees(speed):.0f}°/s is too "
                        f"fast for {JOINTS[joint]}, whose limit is "
                        f"{math.degrees(limits.speed[joint]):.0f}°/s; move the knots further apart"
                    )

    @model_validator(mode="after")
    def _is_a_cycle_in_degrees(self) -> Self:
        owners: dict[int, str] = {}
        for name, knots in self.joints.items():
            if name not in GROUPS:
                raise unknown("joint", name, GROUPS)
            for joint in GROUPS[name]:
                if owners.setdefault(joint, name) != name:
                    raise InputError(f"{owners[joint]} and {name} move the same servo; keep one")
            _check_cycle(name, knots, self.period)
        _check_unit(self.joints)
        return self


def _check_cycle(name: str, knots: Knots, period: float) -> None:
    for (earlier, _), (time, _) in pairwise(knots):
        if time - earlier < CLOSEST_KNOTS:
            raise InputError(
                f"{name} at {time:g} s: this knot follows one at {earlier:g} s; "
                "list knots as [s, degrees], in order of time"
            )
    (start, first), (end, last) = knots[0], knots[-1]
    if start != 0:
        raise InputError(f"{name} at {start:g} s: the first knot must be at 0 s")
    if end != period:
        raise InputError(f"{name} at {end:g} s: the last knot must be at the period, {period:g} s")
    if last != first:
        raise InputError(
            f"{name} at {end:g} s: the stroke does not close; it ends at {last:g}°, and must "
            f"return to its first angle, {first:g}°"
        )


def _check_unit(joints: Mapping[str, Knots]) -> None:
    peaks = {name: max(knots, key=lambda knot: abs(knot[1])) for name, knots in joints.items()}
    all_small = all(abs(angle) <= math.pi for _, angle in peaks.values())
    for name, (time, angle) in peaks.items():
        # Among large angles, a small one may be meant, but not to a hundredth of a degree.
        if 0 < abs(angle) <= math.pi and (all_small or round(angle, 1) != angle):
            raise InputError(
                f"{name} at {time:g} s: its largest angle, {angle:g}, looks like radians; write "
                f"degrees ({math.degrees(angle):.0f}), or round it to a tenth if it is in degrees "
                "and another joint moves further"
            )
        if abs(angle) > 360:
            raise InputError(f"{name} at {time:g} s: {angle:g} is over a turn; write degrees")
