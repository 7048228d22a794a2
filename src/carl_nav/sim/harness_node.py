"""The node that is one CARL of the `sil` backend. The firmware's own node lives inside it."""

import math
from threading import Thread
from typing import Self

import numpy as np

from carl_nav.method.angles import rotated
from carl_nav.method.datasheets import SAMPLE_PERIOD, SAMPLES
from carl_nav.sim.harness import DISARM, Harness
from carl_nav.sim.plant_node import InWater
from carl_nav.sim.settings import HarnessSettings, PlantSettings
from carl_nav.sim.truth import TruthMessage
from neuromast_core.parameters import settings_in
from tank_trials.graph.node import TrialNode
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.stamps import nanoseconds

STRIDE = 2  # samples at a time; fewer would cost more in sampling the flow than they save in delay
STRIDE_NS = nanoseconds(STRIDE * SAMPLE_PERIOD)
MOST_STRIDES = 25  # in one callback, so that other nodes and signals have their turn
MOST_BEHIND = nanoseconds(3)  # more is skipped, since the link's queues would not hold its frames
PARTING_TIME = 2.0  # s; Fast DDS 2.14 can spin for ever in leaving just as its peers do


class Hull(InWater):
    plant: PlantSettings = PlantSettings()

    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        plant = settings_in(scenario.robots[robot].nodes, "plant", PlantSettings)
        return cls(water=scenario.water, plant=plant)


class HarnessNode(TrialNode[HarnessSettings]):
    """Keeps the board's time up with the wall clock. Its card is the folder card/ROBOT."""

    required = ("plant.release",)
    supplied: Hull

    def setup(self) -> None:
        name, water, self._plant = self.robot, self.supplied.water, self.supplied.plant
        card = self.assignment.folder / "card" / name
        self.harness = Harness(
            self._plant,
            self.settings,
            water.field(self.assignment.seed),
            water.tank,
            np.array([self._plant.release]),
            self.random(),
            card,
        )
        card.mkdir(parents=True, exist_ok=True)
        self.harness.time = -math.inf
        self.harness.advance(STRIDE)  # whatever the water must compile or load
        self._stamp, self._strides = self.now(), 0
        domain = self.context.get_domain_id()
        self.harness.link(name, domain, self._stamp - STRIDE_NS)
        self._output, self._truth = self.output("ground_truth"), TruthMessage(self.frame())
        self.every(STRIDE * SAMPLE_PERIOD / 2, self._keep_up)

    def close(self) -> None:
        self.harness.command(DISARM)
        self.harness.advance(STRIDE)
        self.harness.spin()

    def release(self) -> None:
        parting = Thread(target=self.harness.close, daemon=True)
        parting.start()
        parting.join(PARTING_TIME)

    def _keep_up(self) -> None:
        harness = self.harness
        if harness.time < 0 and self.started():
            harness.time = 0
        behind = self.now() - self._stamp
        if abs(behind) > MOST_BEHIND and not self._failed():
            harness.skip(behind)
            self._stamp += behind
            return
        for _ in range(min(behind // STRIDE_NS, MOST_STRIDES)):
            if self._failed():
                return
            harness.spin()
            harness.advance(STRIDE)
            harness.spin()
            self._stamp += STRIDE_NS
            self._strides += 1
            if harness.time > 0 and self._strides % (SAMPLES // STRIDE) == 0:
                self._publish_truth(harness.truth[0])

    def _failed(self) -> bool:
        return self._plant.fails_at is not None and self.harness.time >= self._plant.fails_at

    def _publish_truth(self, truth: np.void) -> None:
        heading, depth = float(truth["heading"]), float(truth["depth"])
        level = rotated(truth["velocity"][None], np.array([-heading]))[0].tolist()
        position, velocity = (
            (*truth["position"].tolist(), -depth),
            (*level, -float(truth["sink_rate"])),
        )
        self._output.publish(
            self._truth.at(self._stamp, position, heading, velocity, truth["yaw_rate"])
        )
