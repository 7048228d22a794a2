"""One robot's whole chain, from plant to navigator, across a batch of trials."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from carl_nav.method.navigator import STATUS_PERIOD, SURVEY, Navigator, NavigatorSettings
from carl_nav.method.pitot import Pitot, PitotSettings, Reading
from carl_nav.method.survey.fleet import News
from carl_nav.method.survey.mapping import Mapper
from carl_nav.method.survey.pilot import Senses, Survey
from carl_nav.sim.harness_plant import HarnessPlant
from carl_nav.sim.hull import Hull
from carl_nav.sim.plant import Plant, Sensed
from carl_nav.sim.release import as_believed, with_spacing
from carl_nav.sim.settings import PlantSettings
from carl_nav.sim.suitability import check_water
from neuromast_core.arrays import Floats
from tank_trials.graph.pose import LocatorSettings, locators
from tank_trials.graph.scenario import Scenario
from tank_trials.world.surroundings import Surroundings

YAW_RATE = 2  # its column in the IMU's readings


class Swimmer:
    def __init__(
        self,
        scenario: Scenario,
        name: str,
        surroundings: Surroundings,
        release: Floats,
        surveying: Sequence[str],
        rng: np.random.Generator,
    ) -> None:
        check_water(scenario, name)
        nodes, tank, batch = scenario.robots[name].nodes, scenario.water.geometry, len(release)
        body = cast("PlantSettings", nodes["plant"])
        steering = with_spacing(cast("NavigatorSettings", nodes["navigator"]), body)
        step = steering.period
        samples = round(step / STATUS_PERIOD)
        self._pitot = Pitot(cast("PitotSettings", nodes["pitot"]), batch, step)
        self.command: Floats = np.zeros((batch, 3))
        backend, believed = scenario.robots[name].backend, release
        if steering.survey.release and (steering.policy == SURVEY or steering.onboard):
            believed = np.tile(steering.survey.release, (batch, 1))
        elif steering.policy == SURVEY or steering.onboard:
            believed = as_believed(release, rng)
        self.plant: Plant | HarnessPlant
        if backend == "sil":
            self.plant = HarnessPlant(
                scenario, name, steering, surroundings, release, believed, rng
            )
            self.body: Hull = self.plant.harness
        else:
            self.plant = Plant(body, surroundings, release, rng, step=step, samples=samples)
            self.body = self.plant
        located = locators(nodes, backend, {})
        self._camera = cast("LocatorSettings", nodes["locator"]).simulation if located else None
        self._rng, self._frames = rng, 0
        self.pilot: Navigator | Survey | Mapper
        if steering.onboard:
            self.pilot = Mapper(steering, tank, believed)
        elif steering.policy == SURVEY:
            self.pilot = Survey(steering, tank, believed, name, surveying)
        else:
            self.pilot = Navigator(steering, batch, rng)

    def step(self, time: float, news: Mapping[str, News]) -> tuple[Sensed, Reading | None]:
        """Swim for the period that ends at `time`, and decide on the next."""
        pilot = self.pilot
        sensed = self.plant.advance(
            self.command, pilot.surfacing if isinstance(pilot, Survey) else None
        )
        reading = self._pitot.update(sensed.pressures, sensed.touching, sensed.thrusting)
        if reading and isinstance(pilot, Survey | Mapper):
            senses = Senses(
                time,
                reading.dynamic_pressure,
                reading.depth,
                sensed.touching,
                sensed.normal_bearing,
                sensed.thrusting * 1.0,
                self.plant.read_imu()[..., YAW_RATE].mean(axis=0),
                self._seen(time),
            )
            if isinstance(pilot, Survey):
                self.command = pilot.decide(senses, news)
            else:
                pilot.follow(senses, cast("HarnessPlant", self.plant).reckoned_velocity())
        elif reading and isinstance(pilot, Navigator):
            self.command = pilot.decide(
                reading.dynamic_pressure, sensed.touching, sensed.normal_bearing, reading.depth
            )
        return sensed, reading

    def _seen(self, time: float) -> Floats | None:
        """The pose [batch, 3] from its simulated camera, if that has taken a new frame."""
        camera = self._camera
        if camera is None or int(time * camera.rate) == self._frames:
            return None
        self._frames = int(time * camera.rate)
        pose = np.column_stack([self.body.position, self.body.heading])
        errors = np.array([camera.noise, camera.noise, camera.heading_noise], float)
        seen: Floats = pose + errors * self._rng.standard_normal(pose.shape)
        return seen
