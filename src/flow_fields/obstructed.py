"""A current that goes around obstacles, and the vortex street that it sheds from a post."""

import math

import numpy as np
from pydantic import Field

from flow_fields.flow import LevelFlow, ramp
from neuromast_core.arrays import Floats
from neuromast_core.parameters import Parameters
from neuromast_core.tank import Obstacle

# A cylinder's wake at Reynolds numbers of 10³ to 10⁵, in its diameter D and the stream's speed U.
DRAG = 1.2
CONVECTION = 0.85  # the vortices' speed
SWAY = 0.5  # the greatest cross flow on the axis, assumed
FORMATION = 2.0  # behind the post, over which the street forms
WIDTH = 0.8  # of the street where it has formed, assumed
NUDGE = 1e-6  # m, for derivatives


class Wake(Parameters):
    centre: tuple[float, float]
    """m, of the post that sheds it, which is also an obstacle."""
    diameter: float = Field(0.1, ge=0.005, le=100)
    """m."""
    strouhal: float = Field(0.2, ge=0.05, le=0.5)
    """The shedding frequency, times the diameter, over the current's speed."""

    @property
    def post(self) -> Obstacle:
        return Obstacle(centre=self.centre, diameter=self.diameter)


class ObstructedCurrent(LevelFlow):
    """(u, v) = (∂ψ/∂y, −∂ψ/∂x). Towards each obstacle, ψ is blended to a constant.

    The wake adds a deficit that carries the post's drag, and a travelling wave for its vortices.
    Both widen as √x and weaken as 1/√x. `phase` is the wave's, or one for each trial.
    """

    def __init__(
        self,
        current: tuple[float, float],
        obstacles: tuple[Obstacle, ...],
        wake: Wake | None = None,
        phase: Floats | float = 0.0,
    ) -> None:
        self._current, self._wake, self._phase = np.array(current), wake, phase
        self._reaches = {}
        for each in obstacles:  # no blend reaches another obstacle
            gaps = (each.gap_to(other) for other in obstacles if other != each)
            self._reaches[each] = min([3 * (each.radius + each.half_sides.max()), *gaps])

    def velocity(self, points: Floats, time: Floats | float) -> Floats:
        level = points[..., :2]
        nudges = NUDGE * np.array([[0, 1], [0, -1], [-1, 0], [1, 0]])
        ahead = np.array([level + nudge for nudge in nudges])
        stream = self._open_stream(ahead, time)
        for obstacle, reach in self._reaches.items():
            fraction = obstacle.distance(ahead)[0] / reach
            on_it = self._uniform_stream(np.array(obstacle.centre))
            # Odd about the side, so that a derivative across it is right.
            stream = on_it + (stream - on_it) * np.copysign(ramp(np.abs(fraction))[0], fraction)
        velocity = np.zeros(points.shape)
        velocity[..., 0], velocity[..., 1] = (stream[::2] - stream[1::2]) / (2 * NUDGE)
        for obstacle in self._reaches:
            velocity *= obstacle.distance(level)[0][..., None] > -NUDGE
        return velocity

    def _uniform_stream(self, points: Floats) -> Floats:
        u, v = self._current
        stream: Floats = u * points[..., 1] - v * points[..., 0]
        return stream

    def _open_stream(self, points: Floats, time: Floats | float) -> Floats:
        stream, wake = self._uniform_stream(points), self._wake
        if wake is None:
            return stream
        speed, offset = math.hypot(*self._current), (points - wake.centre) / wake.diameter
        behind = (offset * self._current).sum(axis=-1) / speed
        aside = self._uniform_stream(offset) / speed
        width = WIDTH * np.hypot(1, np.sqrt(behind.clip(min=0)) / 3)
        wavenumber = 2 * np.pi * wake.strouhal / CONVECTION
        travelled = behind - CONVECTION * speed * time / wake.diameter
        wave = np.cos(wavenumber * travelled + self._phase) * np.exp(-((aside / width) ** 2) / 2)
        street = SWAY * WIDTH / width / wavenumber * wave - DRAG / 4 * np.tanh(aside / width)
        formed = ramp(behind / FORMATION)[0] ** 2
        total: Floats = stream + speed * wake.diameter * formed * street
        return total
