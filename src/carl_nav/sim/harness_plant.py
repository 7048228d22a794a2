"""The harness in the place of the point-swimmer `Plant`, for evaluations without ROS."""

import numpy as np

from carl_nav.board.orders import write_orders
from carl_nav.board.samples import HORIZONTAL_MOTORS, State, describe
from carl_nav.method.datasheets import SAMPLES
from carl_nav.method.navigator import STATUS_PERIOD, NavigatorSettings
from carl_nav.method.pitot import PitotSettings
from carl_nav.onboard import board_of
from carl_nav.sim.harness import ARM, DRIVE, Harness
from carl_nav.sim.plant import RISE_SPEED, Sensed
from carl_nav.sim.settings import HarnessSettings, PlantSettings
from neuromast_core.arrays import Flags, Floats
from neuromast_core.errors import InputError
from neuromast_core.parameters import settings_in
from tank_trials.graph.scenario import Scenario
from tank_trials.world.surroundings import Surroundings

BOOT_SAMPLES = 70  # to set up the chips and zero the gyro


class HarnessPlant:
    """Armed boards. A tethered one gets each command a sample after the reading that gave it."""

    def __init__(
        self,
        scenario: Scenario,
        name: str,
        steering: NavigatorSettings,
        surroundings: Surroundings,
        release: Floats,
        believed: Floats,
        rng: np.random.Generator,
    ) -> None:
        robot, tank = scenario.robots[name], scenario.water.tank
        plant = settings_in(robot.nodes, "plant", PlantSettings)
        self._steps = round(steering.period / STATUS_PERIOD)
        failures = settings_in(robot.nodes, "harness", HarnessSettings)
        self.harness = harness = Harness(plant, failures, surroundings, release, rng)
        harness.time = -np.inf
        pitot = settings_in(robot.nodes, "pitot", PitotSettings)
        # Just long enough for a tare, as a tethered robot has.
        delay = max(pitot.averaging, steering.period) + STATUS_PERIOD / 2
        at_once = {"delay": delay, "await_unplugging": False}
        board = board_of(scenario, name).model_copy(update=at_once)
        orders = []
        for pose in believed.tolist():
            survey = steering.survey.model_copy(update={"release": pose})
            told = steering.model_copy(update={"survey": survey})
            orders.append(write_orders(board, pitot, told, tank, int(rng.integers(2**32))))
        harness.order(orders)
        for _ in range(BOOT_SAMPLES // SAMPLES):
            harness.advance(SAMPLES)
        harness.command(ARM)
        self.samples, self.truth = harness.advance(1)
        """Of the last step, [batch, samples]."""
        if (refused := self.samples[self.samples["state"] == State.DISARMED]).size:
            raise InputError(f"{name} does not arm: {describe(refused.view(np.recarray)[0])}")
        harness.time = 0

    @property
    def failed(self) -> bool:
        return self.harness.failed

    @property
    def position(self) -> Floats:
        return self.harness.position

    def advance(self, command: Floats, surfacing: Flags | None = None) -> Sensed:
        """One period of the navigator, as `Plant.advance`. A mission pays `command` no heed."""
        twists = np.insert(command, 2, 0 if surfacing is None else RISE_SPEED * surfacing, axis=1)
        parts = []
        for _ in range(self._steps):
            self.harness.command(DRIVE, twists)
            parts.append(self.harness.advance(SAMPLES))
        self.samples, self.truth = (np.hstack(each) for each in zip(*parts, strict=True))
        last = self.samples[:, -1]
        # The motors follow a command to rest within two samples.
        thrusting = self.samples["duty"][:, 2:, :HORIZONTAL_MOTORS].any(axis=(1, 2))
        return Sensed(
            self.samples["pressure"].swapaxes(0, 1).astype(float),
            last["touching"],
            last["normal_bearing"].astype(float),
            np.asarray(thrusting),
            self.truth["position"].swapaxes(0, 1),
        )

    def read_imu(self) -> Floats:
        """[samples, batch, 6] over the last step."""
        motion = np.concatenate([self.samples["rate"], self.samples["force"]], axis=2)
        readings: Floats = np.nan_to_num(motion.swapaxes(0, 1).astype(float))
        return readings

    def reckoned_velocity(self) -> Floats:
        """m/s, [batch, 2]: the board's own, over the last step."""
        velocity: Floats = self.samples["velocity"].mean(axis=1, dtype=float)
        return velocity
