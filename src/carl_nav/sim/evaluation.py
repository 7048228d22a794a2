"""Many trials at once, with the nodes' own methods and plant but without ROS."""

from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np

from carl_nav.episodes import Episodes, Scoring, contrast, jet_distances
from carl_nav.navigator import STATUS_PERIOD, Navigator, NavigatorSettings
from carl_nav.pitot import Pitot, PitotSettings
from carl_nav.sim.plant import Plant
from carl_nav.sim.release import draw_releases
from carl_nav.sim.settings import PlantSettings
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.seeds import stream
from neuromast_core.terminal import Advance, unseen
from tank_trials.analysis.proportions import Proportion
from tank_trials.graph.scenario import Robot, Scenario

BATCH = 2000  # trials stepped together; more would fall out of the processor's cache
TRACE_STEPS = 8_000_000  # robot-steps held in memory at once


@dataclass(frozen=True)
class Evaluation:
    episodes: int
    success: Proportion
    """The paper's figure: finds among the episodes that had an encounter."""
    finds: int
    hours: float
    times_to_all: Floats
    """s, of each trial, until every jet had been entered; its duration if one never was."""

    def __add__(self, other: "Evaluation") -> "Evaluation":
        return Evaluation(
            self.episodes + other.episodes,
            self.success + other.success,
            self.finds + other.finds,
            self.hours + other.hours,
            np.concatenate([self.times_to_all, other.times_to_all]),
        )

    @property
    def metrics(self) -> dict[str, Any]:
        return {
            "episodes": self.episodes,
            "encounters": self.success.trials,
            "success": self.success.rate,
            "success_interval": self.success.interval,
            "finds_per_hour": self.finds / self.hours,
            "time_to_all_s": float(self.times_to_all.mean()),
        }


def evaluate(
    scenario: Scenario, trials: int, *, layout: str | None = None, advance: Advance = unseen
) -> Evaluation:
    """Independent trials of the scenario's first CARL, each as long as the scenario.

    With a `layout`, each trial has jets of its own. Policies meet the same jets, releases and
    sensor errors under the same seed.
    """
    robot = next((r for r in scenario.robots.values() if r.system == "carl"), None)
    if robot is None:
        raise InputError(f"the scenario {scenario.name} has no CARL to evaluate")
    if layout is None and not scenario.water.jets:
        raise InputError(f"the scenario {scenario.name} has no jets to find; set water.jets")
    steps = round(scenario.duration / cast("NavigatorSettings", robot.nodes["navigator"]).period)
    size = max(min(BATCH, TRACE_STEPS // max(steps, 1)), 1)
    total = Evaluation(0, Proportion(0, 0), 0, 0.0, np.empty(0))

    def advance_within(done: int, batch: int, fraction: float) -> None:
        advance((done + fraction * batch) / trials)

    for done in range(0, trials, size):
        batch = min(size, trials - done)
        centres = _jets(scenario, layout, batch, f"jets/{done}")
        rng = stream(scenario.seed, f"trials/{done}")
        total += _evaluate_batch(
            scenario, robot, centres, rng, partial(advance_within, done, batch)
        )
    return total


def _jets(scenario: Scenario, layout: str | None, batch: int, name: str) -> Floats:
    water, rng = scenario.water, stream(scenario.seed, name)
    return np.array([water.lay_out(layout, rng) if layout else water.centres for _ in range(batch)])


def _evaluate_batch(
    scenario: Scenario, robot: Robot, centres: Floats, rng: np.random.Generator, advance: Advance
) -> Evaluation:
    water, batch, scoring = scenario.water, len(centres), cast("Scoring", robot.scoring)
    body = cast("PlantSettings", robot.nodes["plant"])
    steering = cast("NavigatorSettings", robot.nodes["navigator"])
    step, steps = steering.period, max(round(scenario.duration / steering.period), 1)
    release = draw_releases(body, (0, water.tank[0]), batch, rng)
    plant = Plant(
        body,
        water.field(scenario.seed, centres),
        water.tank,
        release if body.release is None else np.tile(body.release, (batch, 1)),
        rng,
        step=step,
        samples=round(step / STATUS_PERIOD),
    )
    pitot = Pitot(cast("PitotSettings", robot.nodes["pitot"]), batch, step)
    navigator = Navigator(steering, batch, rng)

    touching = np.zeros((steps, batch), bool)
    contrasts, inside = np.zeros((2, steps, batch), np.float32)
    entered_at = np.full(centres.shape[:2], steps * step)
    command: Floats = np.zeros((batch, 3))
    for index in range(steps):
        sensed = plant.advance(command)
        if reading := pitot.update(sensed.pressures, sensed.touching, sensed.thrusting):
            pressure = reading.dynamic_pressure
            command = navigator.decide(pressure, sensed.touching, sensed.normal_bearing)
            contrasts[index] = contrast(pressure)
        near = jet_distances(sensed.path, centres).min(axis=0) <= scoring.radius * water.nozzle
        entered_at[near] = np.minimum(entered_at[near], (index + 1) * step)
        touching[index], inside[index] = sensed.touching, near.any(axis=1)
        advance((index + 1) / steps)

    episodes = Episodes.between_contacts(touching.T)
    encountered = episodes.highest(contrasts.T) > scoring.encounter
    found = episodes.highest(inside.T) > 0
    return Evaluation(
        episodes=len(episodes),
        success=Proportion(int((found & encountered).sum()), int(encountered.sum())),
        finds=int(found.sum()),
        hours=batch * steps * step / 3600,
        times_to_all=entered_at.max(axis=1),
    )
