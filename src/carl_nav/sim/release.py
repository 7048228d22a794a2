"""Where robots start."""

import math
from typing import cast

import numpy as np

from carl_nav.method.navigator import NavigatorSettings
from carl_nav.method.survey.settings import RELEASE_HEADING_ERROR, RELEASE_POSITION_ERROR
from carl_nav.sim.settings import PlantSettings
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.parameters import settings_in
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


def as_believed(release: Floats, rng: np.random.Generator) -> Floats:
    """Poses [..., 3] as an operator would give them."""
    limits = np.array([RELEASE_POSITION_ERROR, RELEASE_POSITION_ERROR, RELEASE_HEADING_ERROR])
    believed: Floats = release + limits * rng.uniform(-1, 1, release.shape)
    return believed


def true_releases(scenario: Scenario, name: str, count: int, rng: np.random.Generator) -> Floats:
    """[count, 3]: the plant's, or near the pose that its survey is told, or else along the wall."""
    nodes, tank = scenario.robots[name].nodes, scenario.water.tank
    body = cast("PlantSettings", nodes["plant"])
    drawn = draw_releases(body, _stretch_of(scenario, name), count, rng)
    if body.release:
        return np.tile(body.release, (count, 1))
    if told := settings_in(nodes, "navigator", NavigatorSettings).survey.release:
        drawn = as_believed(np.tile(told, (count, 1)), rng)
        clear = body.radius + 1e-3
        drawn[:, :2] = drawn[:, :2].clip(clear, np.array(tank) - clear)
    return drawn


def with_spacing(steering: NavigatorSettings, body: PlantSettings) -> NavigatorSettings:
    return steering.model_copy(update={"spacing": steering.spacing or body.spacing})


def check_release(name: str, body: PlantSettings, tank: tuple[float, float]) -> None:
    if body.release is None:
        return
    (x, y, _), (length, width) = body.release, tank
    if not (body.radius <= x <= length - body.radius and body.radius <= y <= width - body.radius):
        raise InputError(
            f"robots.{name}.nodes.plant.release: [{x}, {y}] must be at least {body.radius} m "
            f"inside the {length} × {width} m tank"
        )


def place_robots(scenario: Scenario) -> Scenario:
    """Release each simulated robot in its own stretch of the wall, and tell its navigator."""
    taken: dict[str, tuple[float, float]] = {}
    for name in _carls(scenario):
        robot, rng = scenario.robots[name], stream(scenario.seed, f"{name}/release")
        body, steering = robot.nodes["plant"], robot.nodes["navigator"]
        if not isinstance(body, PlantSettings):
            continue
        if robot.real and isinstance(steering, NavigatorSettings):
            scenario = scenario.with_parameters(name, "navigator", with_spacing(steering, body))
        if robot.backend not in ("sim", "sil"):
            continue
        drawn = _rounded(true_releases(scenario, name, 1, rng)[0])
        x, y, _ = release = body.release or drawn
        placed = body.model_copy(update={"release": release})
        check_release(name, placed, scenario.water.tank)
        for other, place in taken.items():
            if math.dist(place, (x, y)) < 2 * body.radius:
                raise InputError(f"{other} and {name} are released on top of each other")
        taken[name] = x, y
        scenario = scenario.with_parameters(name, "plant", placed)
        if isinstance(steering, NavigatorSettings):
            believed = steering.survey.release or _rounded(as_believed(np.array(release), rng))
            survey = steering.survey.model_copy(update={"release": believed})
            told = with_spacing(steering, body).model_copy(update={"survey": survey})
            scenario = scenario.with_parameters(name, "navigator", told)
    return scenario


def _carls(scenario: Scenario) -> list[str]:
    return [name for name, robot in scenario.robots.items() if robot.system == "carl"]


def _stretch_of(scenario: Scenario, name: str) -> tuple[float, float]:
    """Its equal share of the wall at y = 0."""
    names = _carls(scenario)
    edges = np.linspace(0, scenario.water.tank[0], len(names) + 1).tolist()
    return edges[names.index(name)], edges[names.index(name) + 1]


def _rounded(pose: Floats) -> tuple[float, ...]:
    x, y, heading = pose
    return tuple(np.round([x, y, math.remainder(heading, math.tau)], 4).tolist())
