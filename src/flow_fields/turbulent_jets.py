"""Vertical round jets crossing a horizontal plane, with synthetic turbulence."""

import numpy as np
from pydantic import Field

from neuromast_core.arrays import Floats
from neuromast_core.parameters import Parameters

MODES = 32
PERIOD = 600.0  # s; the eddies repeat, which keeps their phases accurate in float32
FAINTEST = 1e-3  # of the centre speed; turbulence is not computed where the mean is below it


class JetProfile(Parameters):
    """One jet where it crosses the plane. The defaults are Gunnarson and Dabiri's at 12 D."""

    speed: float = Field(0.58, ge=0, le=5)
    """m/s, mean upward speed at the centre."""
    half_width: float = Field(0.15, ge=0.01, le=5)
    """m from the centre to half that speed."""
    turbulence: float = Field(0.19, ge=0, le=1)
    """RMS fluctuation at the centre, as a fraction of the speed there."""
    eddy_size: float = Field(0.06, ge=0.005, le=5)
    """m, correlation length of the fluctuations."""
    eddy_time: float = Field(0.15, ge=0.03, le=10)
    """s, correlation time of the fluctuations."""


class TurbulentJets:
    """w = U·(f + I·√f·g), where f sums the jets' Gaussian profiles and g is unit noise.

    g is a sum of random Fourier modes, so it is the same whenever and however it is sampled,
    with correlation exp(−Δx²/2ℓ² − Δt²/2τ²). The factor √f makes the fluctuations reach
    further out than the mean, as they do in a round jet.

    `centres` is [jets, 2] in metres, or [batch, jets, 2] for points [..., batch, 2].
    """

    def __init__(self, centres: Floats, profile: JetProfile, rng: np.random.Generator) -> None:
        self._centres = np.moveaxis(centres, (-2, -1), (0, 1)).astype(np.float32, order="C")
        self._profile = profile
        wavenumbers = rng.normal(size=(2, MODES)) / profile.eddy_size
        harmonic = 2 * np.pi / PERIOD
        frequencies = harmonic * np.round(rng.normal(size=MODES) / profile.eddy_time / harmonic)
        self._modes = np.vstack([wavenumbers, frequencies]).T.astype(np.float32)
        self._phases = rng.uniform(0, 2 * np.pi, (MODES, 1)).astype(np.float32)

    def velocity(self, points: Floats, time: Floats | float) -> Floats:
        x, y = points[..., 0].astype(np.float32), points[..., 1].astype(np.float32)
        shape = self._mean_shape(x, y)
        inside = np.flatnonzero(shape > FAINTEST)
        t = np.broadcast_to(np.mod(time, PERIOD).astype(np.float32), shape.shape)
        events = np.stack([x.take(inside), y.take(inside), t.take(inside)])
        # einsum, unlike BLAS, starts no threads, and treats a point alike in a batch of any size.
        waves = np.einsum("mc,cp->mp", self._modes, events)
        waves += self._phases
        eddies = np.cos(waves, out=waves).sum(axis=0) * (2 / MODES) ** 0.5
        upflow = shape.ravel()
        upflow[inside] += self._profile.turbulence * np.sqrt(upflow[inside] - FAINTEST) * eddies

        velocity = np.zeros((*shape.shape, 3))
        velocity[..., 2] = self._profile.speed * upflow.reshape(shape.shape)
        return velocity

    def _mean_shape(self, x: Floats, y: Floats) -> Floats:
        decay = np.float32(-np.log(2) / self._profile.half_width**2)
        shape = np.zeros(x.shape, np.float32)
        for centre_x, centre_y in self._centres:
            exponent = decay * ((x - centre_x) ** 2 + (y - centre_y) ** 2)
            shape += np.exp(np.maximum(exponent, -40))  # no slow denormals
        return shape
