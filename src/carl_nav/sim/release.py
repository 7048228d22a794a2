"""Where robots start."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import numpy as np

from carl_nav.sim.settings import PlantSettings
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.seeds import stream
from tank_trials.graph.scenario import Scenario

WALL_GAP = 0.04  # m between a released robot and the wall behind it
HEADING_SPREAD = 1.0  # rad either side of straight across


def draw_releases(
    settings: PlantSettings, stretch: tuple[float, float], count: int, rng: np.random.Generator
) -> Floats:
    """[count, 3] poses with their backs to the wall at y = 0, within a `stretch` of x."""
    margin = settings.radius + WALL_GAP
    start, end = stretch
    inset = min(margin, (end - start) / 2)
    x = rng.uniform(start + inset, end - inset, count)
    heading = np.pi / 2 + rng.uniform(-HEADING_SPREAD, HEADING_SPREAD, count)
    return np.column_stack([x, np.full(count, margin), heading])


def place_robots(scenario: Scenario, names: Sequence[str]) -> Scenario:
    """Give each simulated robot without a release pose one in its own stretch of the wall."""
    length, width = scenario.water.tank
    edges = np.linspace(0, length, len(names) + 1)
    for name, stretch in zip(names, pairwise(edges), strict=True):
        if scenario.robots[name].backend != "sim":
            continue
        settings = cast("PlantSettings", scenario.robots[name].nodes["plant"])
        if settings.release is None:
            pose = draw_releases(settings, stretch, 1, stream(scenario.seed, f"{name}/release"))
            placed = settings.model_copy(update={"release": tuple(pose[0].round(4).tolist())})
            scenario = scenario.with_parameters(name, "plant", placed)
            continue
        (x, y, _), radius = settings.release, settings.radius
        if not (radius <= x <= length - radius and radius <= y <= width - radius):
            raise InputError(
                f"robots.{name}.nodes.plant.release: [{x}, {y}] must be at least {radius} m "
                f"inside the {length} × {width} m tank"
            )
    return scenario
