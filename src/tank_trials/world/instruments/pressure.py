"""MS5803-02BA pressure sensors."""

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.datasheets import PRESSURE_NOISE, averaged
from tank_trials.world.body import GRAVITY
from tank_trials.world.instruments import PressureMount
from tank_trials.world.sensor import Ride


def static_pressure(depth: Floats, surface_pressure: float, density: float) -> Floats:
    """Pa, absolute, at `depth` m. Above the surface it is the air's."""
    return surface_pressure + density * GRAVITY * np.maximum(depth, 0)


class Transducers:
    """Each has an offset and a rate of drift of its own, drawn with these standard deviations."""

    def __init__(
        self, offset: float, drift: float, shape: tuple[int, ...], rng: np.random.Generator
    ) -> None:
        self._offsets, self._drifts = (rng.normal(0, each, shape) for each in (offset, drift))
        self._rng = rng

    def errors(self, times: Floats, noise: Floats | float) -> Floats:
        """Pa, [samples, *shape], with `noise` in Pa RMS."""
        white = self._rng.standard_normal((len(times), *self._offsets.shape), np.float32)
        errors: Floats = white * noise + np.multiply.outer(times, self._drifts)
        errors += self._offsets
        return errors


class DepthSensor:
    """A `Sensor`, whose port is shielded from the flow."""

    def __init__(
        self, settings: PressureMount, batch: int, period: float, rng: np.random.Generator
    ) -> None:
        self._settings, self.noise = settings, averaged(PRESSURE_NOISE, period)
        self._transducers = Transducers(settings.offset, settings.drift, (batch,), rng)

    def read(self, ride: Ride) -> Floats:
        """Pa, absolute, [samples, batch]."""
        settings, depth = self._settings, -ride.motion.position[..., 2]
        static = static_pressure(depth, settings.surface_pressure, settings.density)
        return np.rint(static + self._transducers.errors(ride.times, self.noise))
