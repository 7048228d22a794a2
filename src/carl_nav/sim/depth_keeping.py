"""How well the `sil` robot holds its depth, and how far a core lifts it."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy.ndimage import maximum_filter1d

from carl_nav.method.datasheets import SAMPLE_PERIOD
from carl_nav.method.episodes import jet_distances
from carl_nav.onboard import board_of
from carl_nav.sim.harness_plant import HarnessPlant
from carl_nav.sim.release import draw_releases
from carl_nav.sim.settings import PlantSettings
from carl_nav.sim.swimmer import Swimmer
from neuromast_core.arrays import Floats
from neuromast_core.seeds import stream
from tank_trials.graph.scenario import Scenario
from tank_trials.world.surroundings import World

FIRST_DIVE = 8.0  # s, left out
RECOVERY = 3.0  # s after a core, which count as part of it
FLANK = 1.5  # nozzle diameters, where the mean flow is half the centre's


@dataclass(frozen=True)
class DepthKeeping:
    errors: Floats
    """m from the depth that was set, at each sample away from the cores."""
    lifts: Floats
    """m, the greatest rise after each entry to within a nozzle diameter of a jet."""


def depth_keeping(scenario: Scenario, name: str, trials: int) -> DepthKeeping:
    """By the body's true depth, so the sensors' offsets count against it."""
    water, rng = scenario.water, stream(scenario.seed, f"depth/{name}")
    body = cast("PlantSettings", scenario.robots[name].nodes["plant"])
    release = draw_releases(body, water.geometry, trials, rng)
    world = World(water.field(scenario.seed, trials=range(trials)), water.geometry)
    swimmer = Swimmer(scenario, name, world.around(), release, [name], rng)
    plant, parts = cast("HarnessPlant", swimmer.plant), []
    while plant.harness.time < scenario.duration:
        swimmer.step(plant.harness.time, {})
        parts.append(plant.truth)
    truth = np.hstack(parts)

    rise = board_of(scenario, name).depth - truth["depth"]
    distance = jet_distances(truth["position"], water.centres).min(axis=2) / water.nozzle
    half = round(RECOVERY / SAMPLE_PERIOD / 2)
    disturbed = maximum_filter1d(distance < FLANK, 2 * half + 1, origin=half)
    peak = maximum_filter1d(rise, 2 * half + 1, origin=-half)
    entering = np.diff((distance < 1).astype(int), prepend=1) > 0
    dived = np.arange(rise.shape[1]) * SAMPLE_PERIOD > FIRST_DIVE
    return DepthKeeping(np.abs(rise[dived & ~disturbed]), peak[dived & entering])
