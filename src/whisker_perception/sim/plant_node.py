"""The head and its camera, in its tunnel or in the tank, as the world's node runs them."""

import numpy as np

from neuromast.msg import WhiskerDeflections
from neuromast_core.arrays import Floats
from tank_trials.graph.stamps import stamped
from tank_trials.graph.system import BASE_LINK
from tank_trials.world.body import Fixed
from tank_trials.world.parts import Simulated
from tank_trials.world.private import feels_tank
from tank_trials.world.sensor import Ride
from tank_trials.world.surroundings import Surroundings
from tank_trials.world.truth import Truth
from whisker_perception.method.frame_batches import BATCH_PERIOD, packed
from whisker_perception.method.layout import RATE
from whisker_perception.mounted import WhiskerMount
from whisker_perception.sim.mounted import WhiskerHead
from whisker_perception.sim.settings import PlantSettings
from whisker_perception.sim.tunnel import Tunnel
from whisker_perception.sim.wakes import Playback, scenario_wake, whole_cycles

FRAMES = round(BATCH_PERIOD * RATE)
AGES = np.arange(FRAMES)[::-1] / RATE
MUZZLE = 0.04  # m, its radius


class Head(Simulated[PlantSettings]):
    period = BATCH_PERIOD

    def setup(self) -> None:
        settings, self.private = self.settings, self.settings.tunnel
        self._field = scenario_wake(settings.flow) if settings.tunnel and settings.source else None
        self._deflections = self.output("deflections")
        self._cylinder = Truth(self.frame("cylinder"))

    def reset(self, surroundings: Surroundings) -> None:
        settings, rng, wake = self.settings, self.random(), None
        self.body = Fixed(np.array([settings.place]), MUZZLE)
        self._flow, self._steps, self._tunnel = surroundings.flow, 0, None
        if not settings.tunnel:
            flaws = settings.model_dump(include=set(WhiskerMount.model_fields), exclude_none=True)
            self._whiskers = WhiskerHead(WhiskerMount(**flaws), 1, rng)
            return
        if self._field:
            loop = whole_cycles(self._field.file)
            wake = Playback(self._field, rng.uniform(0, loop), mirrored=False, loop=loop)
        felt = feels_tank(self.supplied.water, settings.origin)
        self._tunnel = Tunnel(settings, wake, rng, self._flow if felt else None)

    def step(self, stamp: int) -> None:
        self._steps += 1
        elapsed, tunnel = round(self._steps * BATCH_PERIOD, 9), self._tunnel
        deflections = tunnel.deflections(FRAMES) if tunnel else self._in_tank(elapsed - AGES)
        message = WhiskerDeflections(**packed(AGES, deflections))
        message.header.frame_id = self.frame()
        self._deflections.publish(stamped(message, stamp))
        if tunnel and (cylinder := tunnel.cylinder):
            (x, y, z), across = self.settings.place, float(cylinder.across(np.array(elapsed)))
            self._truths.publish(self._cylinder.at(stamp, (x + cylinder.along, y + across, z)))

    def _in_tank(self, times: Floats) -> Floats:
        held = Fixed(np.tile(self.settings.place, (len(times), 1, 1))).link(BASE_LINK)
        return self._whiskers.read(Ride(times, held, held.velocity, self._flow))[:, 0]
