"""The paper's task for reinforcement learning, over the plant and methods that the nodes use."""

from dataclasses import dataclass
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete

from carl_nav.method.episodes import Scoring, jet_distances
from carl_nav.method.navigator import NavigatorSettings
from carl_nav.method.pitot import PAIRS, PLAUSIBLE_PRESSURE, PitotSettings
from carl_nav.method.policies import ACTIONS
from carl_nav.sim.release import draw_releases
from carl_nav.sim.settings import PlantSettings
from carl_nav.sim.swimmer import Swimmer
from neuromast_core.arrays import Flags, Floats
from neuromast_core.errors import InputError
from tank_trials.graph.loading import read_scenario
from tank_trials.graph.scenario import Scenario
from tank_trials.world.surroundings import World

LARGEST_READING = 2 * (PLAUSIBLE_PRESSURE[1] - PLAUSIBLE_PRESSURE[0])  # Pa: a pair less its tare


def first_carl(scenario: Scenario) -> str:
    """The name of the robot that learns, in a scenario that has something to learn."""
    name = next((name for name, r in scenario.robots.items() if r.system == "carl"), None)
    if name is None:
        raise InputError(f"the scenario {scenario.name} has no CARL")
    if replaced := scenario.robots[name].replace.keys() & {"plant", "pitot", "navigator"}:
        raise InputError(f"{name}'s {min(replaced)} is replaced, which needs ROS; learn without it")
    if not scenario.water.jets:
        raise InputError(f"the scenario {scenario.name} has no jets to find; set water.jets")
    return name


def settings_of(scenario: Scenario) -> tuple[PlantSettings, PitotSettings, NavigatorSettings]:
    nodes = scenario.robots[first_carl(scenario)].nodes
    return (
        cast("PlantSettings", nodes["plant"]),
        cast("PitotSettings", nodes["pitot"]),
        cast("NavigatorSettings", nodes["navigator"]),
    )


def varied(scenario: Scenario, role: str, **changes: object) -> Scenario:
    """The scenario's first CARL by itself, with other parameters for one of its roles."""
    name = first_carl(scenario)
    robot = scenario.robots[name]
    alone = scenario.model_copy(update={"robots": {name: robot}})
    return alone.with_parameters(name, role, robot.nodes[role].model_copy(update=changes))


def as_in_the_paper(scenario: Scenario) -> Scenario:
    """With its first CARL not carried, unless the scenario says otherwise or has flows for that."""
    body, _, _ = settings_of(scenario)
    if "carried" in body.model_fields_set or scenario.water.level_flows():
        return scenario
    held = body.model_copy(update={"carried": False})
    return scenario.with_parameters(first_carl(scenario), "plant", held)


def observation_space() -> gymnasium.Space[Any]:
    """ΔP in Pa: front, left, back, right."""
    return Box(-LARGEST_READING, LARGEST_READING, (len(PAIRS),), np.float32)


def action_space() -> Discrete[np.int64]:
    """An index into `ACTIONS`."""
    return Discrete(len(ACTIONS))


@dataclass(frozen=True)
class Outcome:
    found: Flags
    """It came within the scoring radius of a jet, for the first time in this episode."""
    ended: Flags
    """It reached a wall."""


class Swims:
    """A batch of robots, each in a tank of its own, steered from outside.

    An episode ends at a wall, and the next starts there. While a robot is `at_wall` the navigator
    tares and turns it, and its direction is ignored.
    """

    def __init__(self, scenario: Scenario, batch: int, rng: np.random.Generator) -> None:
        name, water = first_carl(scenario), scenario.water
        body, _, steering = settings_of(scenario)
        scoring = cast("Scoring", scenario.robots[name].scoring)
        self._centres, self._radius = water.centres, scoring.radius * water.nozzle
        # Its navigator deals with walls, and otherwise swims straight on; `step` steers that.
        unsteered = varied(scenario, "navigator", policy="random", onboard=False)
        world = World(water.field(int(rng.integers(2**63)), trials=range(batch)), water.geometry)
        releases = draw_releases(body, water.geometry, batch, rng)
        self._swimmer = Swimmer(unsteered, name, world.around(), releases, (), rng)
        self.plant = self._swimmer.plant
        self._time, self._period = 0.0, steering.period
        self._rewarded = np.zeros(batch, bool)
        while not self._advance():  # at rest, for the first tare
            pass

    @property
    def observation(self) -> Floats:
        """ΔP in Pa, [batch, 4]. A faulty pair reads 0."""
        return np.nan_to_num(self._pressure).astype(np.float32)

    @property
    def at_wall(self) -> Flags:
        return self._sensed.touching

    def step(self, directions: Floats) -> Outcome:
        """Swim for one decision period, each robot in a direction in rad left of its heading."""
        was_at_wall, command = self.at_wall, self._swimmer.command
        swim = command[:, 0] * np.exp(1j * directions * ~was_at_wall)
        self._swimmer.command = np.column_stack([swim.real, swim.imag, command[:, 2]])
        self._advance()
        inside = jet_distances(self._sensed.path, self._centres).min(axis=(0, 2)) <= self._radius
        outcome = Outcome(found=inside & ~self._rewarded, ended=self.at_wall & ~was_at_wall)
        self._rewarded = (self._rewarded | inside) & ~outcome.ended
        return outcome

    def _advance(self) -> bool:
        """Whether there is a reading yet."""
        self._time += self._period
        self._sensed, reading = self._swimmer.step(self._time, {})
        if reading:
            self._pressure = reading.dynamic_pressure
        return reading is not None


class PlumeEnv(gymnasium.Env[Floats, np.int64]):
    """One CARL. The reward is 1 on first reaching a jet, so an episode's return is its success."""

    def __init__(self, scenario: Scenario | str = "plume") -> None:
        self._scenario = read_scenario(scenario) if isinstance(scenario, str) else scenario
        self.observation_space, self.action_space = observation_space(), action_space()
        self._ended = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Go on from the wall that ended the last episode. Failing that, or given a seed, release
        a new robot."""
        super().reset(seed=seed)
        if seed is not None or not self._ended:
            self._swims = Swims(self._scenario, 1, self.np_random)
        self._ended = False
        return self._swims.observation[0], self._info()

    def step(self, action: np.int64 | int) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        outcome = self._swims.step(ACTIONS[[int(action)]])
        self._ended = bool(outcome.ended[0])
        return self._swims.observation[0], float(outcome.found[0]), self._ended, False, self._info()

    def _info(self) -> dict[str, Any]:
        return {"position": self._swims.plant.position[0].copy()}


gymnasium.register("CarlPlume-v0", entry_point=f"{__name__}:PlumeEnv")
