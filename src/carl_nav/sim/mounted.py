"""Four pitot pairs on a mount."""

from typing import Self

import numpy as np
from pydantic import Field

from carl_nav.method.datasheets import SAMPLE_PERIOD
from carl_nav.method.navigator import STATUS_PERIOD
from carl_nav.method.pitot import PitotSettings
from carl_nav.mounted import PitotMount
from carl_nav.nodes.sensor_messages import SensorMessages
from carl_nav.sim.sensors import PressureSensors
from carl_nav.sim.settings import PlantSettings
from neuromast_core.arrays import Floats
from neuromast_core.parameters import settings_in
from tank_trials.graph.scenario import Scenario
from tank_trials.world.parts import InWater, Mounted
from tank_trials.world.sensor import Ride

DIRECTIONS = np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]])  # of `PAIRS`


class PitotPairs:
    """A `Sensor`. The pairs face down the mount's z axis, and feel no flow for `capped` s."""

    def __init__(
        self,
        settings: PitotMount,
        batch: int,
        period: float,
        rng: np.random.Generator,
        capped: float = 0,
    ) -> None:
        shared = settings.model_dump(include=set(PlantSettings.model_fields))
        self._sensors = PressureSensors(PlantSettings(**shared), batch, period, rng)
        self._points, self._capped = DIRECTIONS * settings.spacing / 2, capped
        self._thrusting = np.zeros(batch, bool)  # the noise of CARL's own thrusters stays on CARL

    def read(self, ride: Ride) -> Floats:
        """Pa, absolute, [samples, batch, 8], in the order of `SENSORS`."""
        onto = ride.relative_flow(self._points)[..., 2] * (ride.times > self._capped)[:, None, None]
        depth = np.tile(-ride.places(self._points)[..., 2], 2)
        return self._sensors.read(
            ride.times, onto.swapaxes(1, 2), depth.swapaxes(1, 2), self._thrusting
        )


class Capped(InWater):
    capped: float = Field(0.5, ge=0)
    """s at the start for which the pairs feel no flow, so that the pitot node can take its tare."""

    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        averaging = settings_in(scenario.robots[robot].nodes, "pitot", PitotSettings).averaging
        return cls(water=scenario.water, capped=averaging + 2 * STATUS_PERIOD)


class MountedPitot(Mounted[PitotMount]):
    period = SAMPLE_PERIOD
    supplied: Capped

    def setup(self) -> None:
        self._output = self.output("pressures")
        self._messages = SensorMessages(self.frame(self.name))

    def reset(self) -> None:
        self._pairs = PitotPairs(self.settings, 1, self.period, self.random(), self.supplied.capped)

    def publish(self, stamp: int, ride: Ride) -> None:
        self._output.publish(self._messages.pressures(stamp, self._pairs.read(ride)[0, 0]))
