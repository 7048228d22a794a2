"""What a sensor is given, and what the world asks of it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from flow_fields.flow import Flow
from neuromast_core.arrays import Floats
from tank_trials.world.body import Motion


@dataclass(frozen=True)
class Ride:
    """How a sensor's mount moved through the water, at each of some samples."""

    times: Floats
    """s into the trial, [samples]."""
    motion: Motion
    """[samples, batch]."""
    acceleration: Floats
    """m/s² along the tank's axes, [samples, batch, 3], without gravity."""
    flow: Flow

    def places(self, points: Floats) -> Floats:
        """Where `points` [n, 3] of the mount's frame are in the tank, [samples, batch, n, 3]."""
        return self.motion.position[..., None, :] + self._arms(points)

    def relative_flow(self, points: Floats) -> Floats:
        """m/s of the water past those points, along the mount's axes, [samples, batch, n, 3]."""
        motion, arms = self.motion, self._arms(points)
        own = motion.velocity[..., None, :] + np.cross(motion.angular_velocity[..., None, :], arms)
        # Batch last, as a flow with jets of its own in each trial takes it.
        places = (motion.position[..., None, :] + arms).swapaxes(1, 2)
        water = self.flow.velocity(places, self.times[:, None, None]).swapaxes(1, 2)
        relative: Floats = (water - own) @ motion.rotation
        return relative

    def _arms(self, points: Floats) -> Floats:
        return points @ self.motion.rotation.swapaxes(-1, -2)


class Sensor(Protocol):
    def read(self, ride: Ride) -> Floats:
        """[samples, batch, ...]. Each ride begins where the last one ended."""
        ...
