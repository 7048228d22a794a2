"""From a table's coordinates to metres."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from tank_trials.tracking.axes import Axes
from tank_trials.tracking.camera import Lens, by_known_points, refracted

IMAGE_AXES = Axes(("x", "y"), (1, -1), side=False)
UNIT_SQUARE = ((0, 0), (1, 0), (1, 1), (0, 1))


@dataclass(frozen=True)
class View:
    """How the camera saw the tank: by a scale, by known points, or by neither for a track in m."""

    scale: float | None = None
    """m a pixel, or whatever the table's unit is."""
    origin: Floats | None = None
    """The tank's corner (0, 0) in the table's coordinates."""
    known: Floats | None = None
    """[n, 4]: each pixel's u and v, and its x and y in m."""
    lens: Lens | None = None
    depth: float = 0.0
    """m that it swims beyond the surface, or the glass, at which the view was calibrated."""
    camera: Floats | None = None
    """Its x, y and distance from that surface, in m. A lens and known points give it too."""

    def __post_init__(self) -> None:
        if self.camera is not None and not (self.depth and self.camera[2] > 0):
            raise InputError("the camera's place needs a height above 0, and a depth to allow for")
        if self.depth and self.known is None and self.origin is None:
            raise InputError("a depth needs the tank's corners, known points or an origin")
        if self.depth and self.camera is None and (self.known is None or not self.lens):
            raise InputError(
                "to allow for a depth, give the camera's place, or its lens and corners"
            )

    def questions(self, axes: Axes, length: float | None) -> list[str]:
        """What is still to be said of a table along these axes, whose unit is `length` m."""
        if self.known is not None:
            if self.scale or self.origin is not None or (axes.stated and axes.signs != (1, 1)):
                raise InputError("--known points take the place of --scale, --origin and any minus")
            return []
        from_the_top = not (axes.side or length) and axes.names[1] == "y" and axes.signs[1] < 0
        corner = "the pixel of the tank's corner (0, 0) by --origin"
        questions = [axes.question] if axes.question else []
        if not (self.scale or length) and from_the_top:
            questions.append(
                f"it names no unit, so give --scale in metres a pixel and {corner}; or, if it is "
                "in lengths, --axes x,y and --scale 1 for m, 0.01 for cm or 0.001 for mm"
            )
        elif not (self.scale or length):
            questions.append(
                "it names no unit, so give --scale: 1 for m, 0.01 for cm, 0.001 for mm, or the "
                "metres in a pixel"
            )
        elif from_the_top and self.origin is None:
            questions.append(f"give {corner}")
        if length and self.lens:
            questions.append("it is in lengths, and a lens bends pixels, so leave out --lens")
        if length and self.scale and not axes.stated and not axes.question:
            questions.append(
                "it is in lengths already, so leave out --scale and --origin; or, if it is really "
                "in an image's pixels, add --axes x,-y"
            )
        return questions

    def in_metres(self, points: Floats, axes: Axes, length: float | None) -> Floats:
        """[n, 2]: x and y in the tank, or forward and up in a side view."""
        undistort = self.lens.undistort if self.lens else np.asarray
        points = undistort(points)
        if self.known is not None:
            metres = by_known_points(points, undistort(self.known[:, :2]), self.known[:, 2:])
        else:
            points = points - (0 if self.origin is None else undistort(self.origin[None]))
            metres = points * (self.scale or length or 1) * np.array(axes.signs)
        return refracted(metres, self._viewpoint, self.depth) if self.depth else metres

    def from_above(self, pixels: Floats) -> Floats:
        return self.in_metres(pixels, IMAGE_AXES, None)

    @cached_property
    def _viewpoint(self) -> Floats:
        if self.camera is not None:
            return self.camera
        assert self.lens
        assert self.known is not None
        return self.lens.position(self.known[:, :2], self.known[:, 2:])


def at_corners(pixels: ArrayLike, tank: Sequence[float]) -> Floats:
    """Known points from the pixels of (0, 0), the corner along x, and the next two round."""
    return np.column_stack([np.reshape(pixels, (4, 2)), np.multiply(tank, UNIT_SQUARE)])
