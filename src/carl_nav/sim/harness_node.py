"""A CARL of the `sil` backend, as the world's node runs it. The firmware's node lives inside it."""

import math
from threading import Thread
from typing import Self

import numpy as np

from carl_nav.method.datasheets import SAMPLE_PERIOD, SAMPLES
from carl_nav.sim.harness import DISARM, Harness
from carl_nav.sim.settings import HarnessSettings, PlantSettings
from neuromast_core.parameters import settings_in
from tank_trials.graph.cadence import LONGEST_CATCH_UP
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.stamps import nanoseconds
from tank_trials.world.parts import InWater, Simulated
from tank_trials.world.surroundings import Surroundings

STRIDE = 2  # samples at a time; fewer would cost more in sampling the flow than they save in delay
STRIDE_NS = nanoseconds(STRIDE * SAMPLE_PERIOD)
PARTING_TIME = 2.0  # s; Fast DDS 2.14 can spin for ever in leaving just as its peers do


class Described(InWater):
    plant: PlantSettings = PlantSettings()

    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        plant = settings_in(scenario.robots[robot].nodes, "plant", PlantSettings)
        return cls(water=scenario.water, plant=plant)


class Board(Simulated[HarnessSettings]):
    """Keeps the board's time up with the wall clock. Its card is the folder card/ROBOT."""

    required = ("plant.release",)
    supplied: Described
    period = STRIDE * SAMPLE_PERIOD
    early = True
    body: Harness

    def setup(self) -> None:
        self._plant, self._switched_on = self.supplied.plant, False

    def reset(self, surroundings: Surroundings) -> None:
        if self._switched_on:  # a board does not restart when its host's clock is set back
            return
        card = self.node.assignment.folder / "card" / self.robot
        release = np.array([self._plant.release])
        self.body = Harness(
            self._plant,
            self.settings,
            surroundings,
            release,
            self.random(),
            card,
        )
        card.mkdir(parents=True, exist_ok=True)
        self.body.time = -math.inf
        self.body.advance(STRIDE)  # whatever the water must compile or load
        self._switched_on, self._stamp, self._strides = True, self.node.now(), 0
        self.body.connect(self.robot, self.node.context.get_domain_id(), self._stamp - STRIDE_NS)

    def begins(self, now: int) -> int:
        return self._stamp if self._stamp - now <= LONGEST_CATCH_UP else now

    def close(self) -> None:
        self.body.command(DISARM)
        self.body.advance(STRIDE)
        self.body.spin()

    def release(self) -> None:
        parting = Thread(target=self.body.close, daemon=True)
        parting.start()
        parting.join(PARTING_TIME)

    def step(self, stamp: int) -> None:
        harness, fails_at = self.body, self._plant.fails_at
        if harness.time < 0 and self.node.started():
            harness.time = 0
        if fails_at is not None and harness.time >= fails_at:
            return
        if skipped := stamp - STRIDE_NS - self._stamp:
            harness.skip(skipped)
        harness.spin()
        harness.advance(STRIDE)
        harness.spin()
        self._stamp, self._strides = stamp, self._strides + 1
        if harness.time > 0 and self._strides % (SAMPLES // STRIDE) == 0:
            self.publish_truth(stamp)
