"""Eddies that come and go, stand from floor to surface, and cross no wall or obstacle."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from flow_fields.flow import LevelFlow, ramp
from neuromast_core.arrays import Floats
from neuromast_core.parameters import Parameters
from neuromast_core.tank import Tank

MODES = 32
OCTAVES = 1.0  # that the modes' wavelengths span


class EddySettings(Parameters):
    speed: float = Field(ge=0, le=2)
    """m/s RMS on each horizontal axis, over the whole tank."""
    size: float = Field(0.6, ge=0.02, le=1000)
    """m across one eddy, which is half a wavelength."""
    lifetime: float = Field(20.0, ge=0.1, le=1e6)
    """s, correlation time of the flow at a point."""


class Eddies(LevelFlow):
    """(u, v) = (∂/∂y, −∂/∂x) of m·ψ, so there is no divergence.

    ψ is a sum of random waves, with correlation exp(−Δt²/2τ²). The mask m falls to zero at every
    wall and obstacle, which makes each a streamline. With several `rngs`, each is a trial's.
    """

    def __init__(
        self, settings: EddySettings, tank: Tank, rngs: Sequence[np.random.Generator]
    ) -> None:
        self._tank, self._reach = tank, settings.size / 2
        wavenumbers = np.pi / settings.size * 2 ** (OCTAVES * np.linspace(-0.5, 0.5, MODES))
        modes = np.array([_draw(rng) for rng in rngs]).swapaxes(0, 1)
        angles, rates, self._phases = modes[:, 0] if len(rngs) == 1 else modes
        self._directions = np.cos(angles), np.sin(angles)
        self._wavenumbers, self._frequencies = wavenumbers, rates / settings.lifetime

        # With waves of unit speed, the mean of u² + v² is (m² + |∇m|²·mean(1/k²))·MODES/2.
        mask, slope = self._mask(tank.open_water())
        energy = np.mean(mask**2 + (slope**2).sum(axis=-1) * np.mean(wavenumbers**-2.0))
        self._amplitude = settings.speed * np.sqrt(4 / MODES / energy)

    def velocity(self, points: Floats, time: Floats | float) -> Floats:
        along_x, along_y = self._directions
        phases = (points[..., :1] * along_x + points[..., 1:2] * along_y) * self._wavenumbers
        phases += np.asarray(time)[..., None] * self._frequencies + self._phases
        # Single precision is several times quicker, and is enough once whole turns are gone.
        phases = (phases - 2 * np.pi * np.rint(phases / (2 * np.pi))).astype(np.float32)
        stream, waves = (np.sin(phases) / self._wavenumbers).sum(axis=-1), np.cos(phases)
        mask, slope = self._mask(points)
        velocity = np.zeros(points.shape)
        velocity[..., 0] = mask * (waves * along_y).sum(axis=-1) + stream * slope[..., 1]
        velocity[..., 1] = -mask * (waves * along_x).sum(axis=-1) - stream * slope[..., 0]
        velocity *= self._amplitude
        return velocity

    def _mask(self, points: Floats) -> tuple[Floats, Floats]:
        """m, the product of a ramp from each side, and its gradient [..., 2]."""
        mask, gradient = np.ones(points.shape[:-1]), np.zeros((*points.shape[:-1], 2))
        for distance, normal in zip(*self._tank.sides(points), strict=True):
            height, slope = ramp(distance / self._reach)
            rising = mask * slope / self._reach
            gradient = gradient * height[..., None] + rising[..., None] * normal
            mask = mask * height
        return mask, gradient


def _draw(rng: np.random.Generator) -> Floats:
    """Each wave's direction, frequency in lifetimes and phase. Even directions give isotropy."""
    angles = 2 * np.pi * (rng.permutation(MODES) + rng.random()) / MODES
    return np.array([angles, rng.normal(size=MODES), rng.uniform(0, 2 * np.pi, MODES)])
