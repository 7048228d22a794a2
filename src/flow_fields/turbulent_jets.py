"""Round jets with synthetic turbulence, which rise through the tank unless they are aimed."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import Field, field_validator

from flow_fields.flow import Flow, ramp
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.parameters import Parameters
from neuromast_core.tank import Tank

MODES = 32
PERIOD = 600.0  # s; the eddies repeat, which keeps their phases accurate in float32
FAINTEST = 1e-3  # of the centre speed; turbulence is not computed where the mean is below it
UP = (0.0, 0.0, 1.0)
CORE = 0.4  # of the way from the nozzle to the centre, over which a jet keeps its speed and width
BOUNDARY = 0.1  # m from the surface or a side, within which the flow into it dies away
# From `neuromast flow jet`:
OUTFLOW_RADIUS = 1.7  # half-widths to the fastest outflow
STIRRING_SIZE, STIRRING_TIME = 0.11, 1.1  # m and s of correlation, far from the core
STIRRING_REACH = 10.0  # half-widths; assumed, since the solved tank ends at 6
TRIAL_DELAY = PERIOD * (math.sqrt(5) - 1) / 2  # s; its multiples spread evenly over the period


class JetProfile(Parameters):
    """A jet at its centre. The defaults are Gunnarson and Dabiri's, 12 D from the nozzle."""

    speed: float = Field(0.58, ge=0, le=5)
    """m/s, mean speed along the axis at the centre."""
    half_width: float = Field(0.15, ge=0.01, le=5)
    """m from the centre to half that speed."""
    turbulence: float = Field(0.19, ge=0, le=1)
    """RMS fluctuation along the axis at the centre, as a fraction of the speed there."""
    eddy_size: float = Field(0.06, ge=0.005, le=5)
    """m, correlation length of the fluctuations."""
    eddy_time: float = Field(0.15, ge=0.03, le=10)
    """s, correlation time of the fluctuations."""
    depth: float = Field(0.3, ge=BOUNDARY, le=1000)
    """m from the surface down to the centre."""
    distance: float = Field(1.2, ge=0.05, le=100)
    """m from the nozzle to the centre. A jet widens and slows in proportion to that distance."""
    outflow: float = Field(0.026, ge=0, le=1)
    """The fastest mean flow away from the axis, as a fraction of the speed."""
    horizontal_turbulence: float = Field(0.16, ge=0, le=1)
    """RMS that the core adds on each horizontal axis, as a fraction of the speed."""
    stirring: float = Field(0.07, ge=0, le=1)
    """RMS of slower eddies on each horizontal axis, out to 10 half-widths, likewise."""


class Jet(Parameters):
    centre: tuple[float, float]
    """m."""
    speed: float | None = Field(None, ge=0, le=5)
    """m/s, in place of `jet.speed`."""
    depth: float | None = Field(None, ge=BOUNDARY, le=1000)
    """m, in place of `jet.depth`."""
    direction: tuple[float, float, float] = UP
    """Along x, y and up, of any length."""

    @field_validator("direction")
    @classmethod
    def _points_somewhere(cls, direction: tuple[float, ...]) -> tuple[float, ...]:
        if not 0 < math.hypot(*direction) < math.inf:
            raise InputError("a direction needs a length; [0, 0, 1] is straight up")
        return direction


class _Noise:
    """Unit noise with correlation exp(−Δx²/2ℓ² − Δt²/2τ²).

    It is a sum of random Fourier modes, so it is the same whenever and however it is sampled.
    """

    def __init__(self, size: float, time: float, rng: np.random.Generator) -> None:
        level = rng.normal(size=(2, MODES)) / size
        harmonic = 2 * np.pi / PERIOD
        frequencies = harmonic * np.round(rng.normal(size=MODES) / time / harmonic)
        self._phases = rng.uniform(0, 2 * np.pi, (MODES, 1)).astype(np.float32)
        upward = rng.normal(size=MODES) / size
        self._modes = np.vstack([level, upward, frequencies]).T.astype(np.float32)

    def phases(self, events: Floats) -> Floats:
        """[modes, n] at `events` [4, n]: x, y, z and t."""
        # einsum, unlike BLAS, starts no threads, and treats a point alike in a batch of any size.
        phases: Floats = np.einsum("mc,cp->mp", self._modes, events)
        phases += self._phases
        return phases

    def one(self, events: Floats) -> Floats:
        waves = self.phases(events)
        noise: Floats = np.cos(waves, out=waves).sum(axis=0) * (2 / MODES) ** 0.5
        return noise

    def level(self, events: Floats) -> Floats:
        """[2, n], along x and y. Each wave moves across its own direction, so has no divergence."""
        across = self._modes[:, 1::-1] * np.array([1, -1], np.float32)
        across *= 2 / np.sqrt(MODES) / np.linalg.norm(across, axis=1, keepdims=True)
        noise: Floats = np.einsum("mc,mp->cp", across, np.cos(self.phases(events)))
        return noise


class _Abreast(NamedTuple):
    """A jet's section through each of some points."""

    speed: float
    axis: tuple[float, ...]
    narrowing: Floats
    """The jet's width at its centre, over its width here."""
    slowing: Floats
    """The speed on its axis here, over that at its centre."""
    offset: list[Floats]
    """m from its axis, along x and y at least."""
    widths: Floats
    """The square of that distance in half-widths."""
    profile: Floats


class TurbulentJets(Flow):
    """Along its axis a jet flows at U·(f + I·√f·g), where f is its Gaussian profile and g is noise.

    The factor √f makes the fluctuations reach further out than the mean, as they do in a round
    jet. To that are added an outflow and horizontal turbulence, which turn along a `tank`'s sides.

    `centres` is [jets, 2] in metres, or [batch, jets, 2] for points [..., batch, 3]. `jets` says
    how each differs from the `profile`. Each of the `trials` meets other horizontal eddies.
    """

    def __init__(
        self,
        centres: Floats,
        profile: JetProfile,
        rng: np.random.Generator,
        jets: Sequence[Jet] = (),
        tank: Tank | None = None,
        trials: Sequence[int] = (0,),
    ) -> None:
        self._centres = np.moveaxis(centres, (-2, -1), (0, 1)).astype(np.float32, order="C")
        self._profile, self._tank = profile, tank
        self._jets = [
            (
                profile.speed if jet.speed is None else jet.speed,
                profile.depth - (jet.depth or profile.depth),
                tuple(part / math.hypot(*jet.direction) for part in jet.direction),
            )
            for jet in jets or [Jet(centre=(0, 0))] * len(self._centres)
        ]
        self._axial = _Noise(profile.eddy_size, profile.eddy_time, rng)
        self._core = _Noise(profile.eddy_size, profile.eddy_time, rng)
        self._stirring = _Noise(STIRRING_SIZE, STIRRING_TIME, rng)
        self._delays = np.squeeze(np.multiply(trials, TRIAL_DELAY))

    def upflow(self, points: Floats, time: Floats | float) -> Floats:
        place = self._place(points)
        shape, mean = np.zeros((2, *points.shape[:-1]), np.float32)
        for jet in self._abreast(place):
            shape += jet.profile
            mean += jet.profile * jet.slowing * (jet.speed * jet.axis[2])
        mean *= self._gusts(place, time, shape) * self._below_surface(place[2])
        return np.asarray(mean, float)

    def velocity(self, points: Floats, time: Floats | float) -> Floats:
        place, settings = self._place(points), self._profile
        shape, core, stirring = np.zeros((3, *points.shape[:-1]), np.float32)
        mean, outflow = np.zeros(place.shape, np.float32), np.zeros(place[:2].shape, np.float32)
        for jet in self._abreast(place):
            speed, shape = jet.speed * jet.slowing, shape + jet.profile
            mean += np.multiply.outer(jet.axis, speed * jet.profile)
            # It grows as r from the axis, and falls as 1/r³ far from it.
            spreading = jet.narrowing * speed * (4 / (3 + jet.widths / OUTFLOW_RADIUS**2)) ** 2
            outflow += np.array(jet.offset[:2]) * spreading
            core = np.maximum(core, speed * np.sqrt(np.sqrt(jet.profile)))
            reach = np.minimum(jet.widths / STIRRING_REACH**2, 6)
            stirring = np.maximum(stirring, jet.speed * np.exp(-(reach**2)))

        across = outflow * (settings.outflow / OUTFLOW_RADIUS / settings.half_width)
        events = _events(place, time + self._delays).reshape(4, -1)
        for noise, strength in (
            (self._core, settings.horizontal_turbulence * core),
            (self._stirring, settings.stirring * stirring),
        ):
            across += strength * noise.level(events).reshape(2, *shape.shape)
        velocity = np.moveaxis(mean * self._gusts(place, time, shape), 0, -1).astype(float)
        velocity[..., :2] += self._along_sides(points, np.moveaxis(across, 0, -1))
        velocity[..., 2] *= self._below_surface(place[2])
        return velocity

    def _place(self, points: Floats) -> Floats:
        """[3, ...], with z from the depth of the profile."""
        place = points.transpose(-1, *range(points.ndim - 1)).astype(np.float32, order="C")
        place[2] += self._profile.depth
        return place

    def _abreast(self, place: Floats) -> Iterator[_Abreast]:
        (x, y, z), upright = place, {}
        for (centre_x, centre_y), (speed, height, axis) in zip(
            self._centres, self._jets, strict=True
        ):
            offset = [x - centre_x, y - centre_y]
            widths = offset[0] ** 2 + offset[1] ** 2
            if axis == UP:  # such jets share their sections, which saves a batch's time
                if height not in upright:
                    upright[height] = self._section(z - height)
                narrowing, slowing, per_area = upright[height]
            else:
                offset.append(z - height)
                along = offset[0] * axis[0] + offset[1] * axis[1] + offset[2] * axis[2]
                offset = [part - along * way for part, way in zip(offset, axis, strict=True)]
                widths = offset[0] ** 2 + offset[1] ** 2 + offset[2] ** 2
                narrowing, slowing, per_area = self._section(along)
            widths *= per_area
            profile = np.exp(np.minimum(widths, 57) * -math.log(2))  # no slow denormals
            yield _Abreast(speed, axis, narrowing, slowing, offset, widths, profile)

    def _section(self, along: Floats) -> tuple[Floats, Floats, Floats]:
        """`along` m beyond the centre: narrowing, slowing, and one over the half-width squared."""
        run = 1 + along / self._profile.distance
        narrowing = 1 / np.maximum(run, CORE)
        slowing = narrowing * _fraction(run * (10 / CORE))  # nothing behind the nozzle
        return narrowing, slowing, (narrowing / self._profile.half_width) ** 2

    def _gusts(self, place: Floats, time: Floats | float, shape: Floats) -> Floats:
        """The flow along the axes, over its mean."""
        inside = np.flatnonzero(shape > FAINTEST)
        noise = self._axial.one(_events(place, time).reshape(4, -1).take(inside, axis=1))
        gusts, there = np.ones(shape.size, np.float32), shape.take(inside)
        gusts[inside] = 1 + self._profile.turbulence * np.sqrt(there - FAINTEST) / there * noise
        return gusts.reshape(shape.shape)

    def _below_surface(self, z: Floats) -> Floats:
        return _fraction((self._profile.depth - z) / BOUNDARY)

    def _along_sides(self, points: Floats, level: Floats) -> Floats:
        if self._tank is not None:
            for distance, normal in zip(*self._tank.sides(points), strict=True):
                into = (level * normal).sum(axis=-1) * (1 - ramp(distance / BOUNDARY)[0])
                level = level - into[..., None] * normal
        return level


def _fraction(values: Floats) -> Floats:
    """`clip` takes several times as long to call."""
    return np.minimum(np.maximum(values, 0), 1)


def _events(place: Floats, time: Floats | float) -> Floats:
    events = np.empty((4, *place.shape[1:]), np.float32)
    events[:3], events[3] = place, np.mod(time, PERIOD)
    return events
