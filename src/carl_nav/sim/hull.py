"""What the `sim` and `sil` bodies share: their place in the world, and how the flow takes them."""

import numpy as np

from carl_nav.sim.settings import PlantSettings
from neuromast_core.arrays import Floats
from tank_trials.world.body import Forces, Motion, Shape
from tank_trials.world.surroundings import Surroundings

PAIR_DIRECTIONS = np.array([[1], [1j], [-1], [-1j]])  # front, left, back, right
SWIM_DRAG = 4.0  # N/(m/s)², as in firmware/models/body.hpp
LONGEST_DRIFT = 0.31  # s for which one sample of the flow serves


def with_height(level: Floats, upward: Floats) -> Floats:
    """[batch, 3] from [batch, 2] and [batch], each axis contiguous, as NumPy is quickest on."""
    return np.array([level[:, 0], level[:, 1], upward]).T


class Hull:
    """A batch of spheres that neither roll nor pitch, each from its `release` [batch, 3].

    Each moves at its own velocity through the water plus its `drift`, which follows the horizontal
    flow with a lag. The lag stands for its inertia, and for its being larger than the fast eddies.
    """

    def __init__(
        self, settings: PlantSettings, surroundings: Surroundings, release: Floats, depth: float
    ) -> None:
        self._settings, self._surroundings = settings, surroundings
        self.time = 0.0
        """s since the trial began."""
        self.position = release[:, :2].astype(float)
        self.heading = release[:, 2].astype(float)
        self.depth = np.full(len(release), depth)
        self.yaw_rate = np.zeros(len(release))
        self.velocity: Floats = np.zeros((len(release), 3))
        """m/s over the ground, in the tank's frame."""
        if settings.carried:
            self.velocity[:, :2] = surroundings.flow.velocity(self.centre, 0.0)[:, :2]
        self.drift = self.velocity[:, :2].copy()

    @property
    def centre(self) -> Floats:
        return with_height(self.position, -self.depth)

    @property
    def failed(self) -> bool:
        return self._settings.fails_at is not None and self.time >= self._settings.fails_at

    def link(self, name: str) -> Motion:
        return Motion.level(self.centre, self.heading, self.velocity, self.yaw_rate)

    def shape(self) -> Shape:
        """One that has dropped out is buoyant, so the others meet it only at the surface."""
        return self._sphere(self.centre * (1, 1, 0) if self.failed else self.centre)

    def forces(self) -> Forces:
        """Its drag at its centre, and the thrust that balances that in its wash, a radius back."""
        through = self.velocity * (1, 1, 0)
        through[:, :2] -= self.drift
        speed = np.linalg.norm(through, axis=1, keepdims=True)
        drag, back = SWIM_DRAG * speed * through, through / np.maximum(speed, 1e-9)
        points = np.stack([self.centre, self.centre - self._settings.radius * back], axis=1)
        return Forces(points, np.stack([drag, -drag], axis=1))

    def _sphere(self, centre: Floats) -> Shape:
        return Shape(centre[:, None], np.array([self._settings.radius]))

    def _carry(self, swimming: Floats, time: float, step: float) -> Floats:
        """The mean drift [batch, 2] over a step from `time`, while it swims at that velocity."""
        settings, around = self._settings, self._surroundings
        if not settings.carried:
            return self.drift
        parts = int(np.ceil(step / LONGEST_DRIFT))
        part, moved, point = step / parts, np.zeros(swimming.shape), self.centre
        caught_up = -np.expm1(-part / settings.drift_lag)
        for middle in (np.arange(parts) + 0.5) * part:
            ahead = self.position + swimming * middle + moved + self.drift * (part / 2)
            point[:, :2] = around.tank.confine(ahead, settings.radius)
            flow = around.flow.velocity(point, time + middle)[:, :2]
            change = (flow - self.drift) * caught_up
            moved += flow * part - change * settings.drift_lag
            self.drift = self.drift + change
        return moved / step

    def _upflow(self, path: Floats, facing: Floats, times: Floats) -> Floats:
        """m/s at the pairs, [samples, 4, batch], along `path` [samples, batch, 2].

        `facing` is the heading as a complex number, [batch] or [samples, 1, batch].
        """
        settings = self._settings
        arms = facing * (PAIR_DIRECTIONS * (settings.spacing / 2))
        path = self._surroundings.tank.confine(path, settings.radius)
        points = np.empty((3, len(path), 4, len(self.depth)))  # each axis contiguous
        np.add(path[:, None, :, 0], arms.real, out=points[0])
        np.add(path[:, None, :, 1], arms.imag, out=points[1])
        points[2] = -self.depth if settings.carried else -settings.depth
        return self._surroundings.flow.upflow(points.transpose(1, 2, 3, 0), times[:, None, None])
