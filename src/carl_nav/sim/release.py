"""Where robots start."""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from carl_nav.method.navigator import NavigatorSettings
from carl_nav.method.survey.settings import RELEASE_HEADING_ERROR, RELEASE_POSITION_ERROR
from carl_nav.sim.settings import PlantSettings
from carl_nav.sim.suitability import check_water
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.parameters import settings_in
from neuromast_core.seeds import stream
from neuromast_core.tank import Tank
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.water import Water
from tank_trials.world.contact import WEDGED

WALL_GAP = 0.04  # m between a released robot and the wall behind it
HEADING_SPREAD = 1.0  # rad either side of straight across
ATTEMPTS = 200  # at a place that is clear of obstacles


def draw_releases(
    settings: PlantSettings,
    tank: Tank,
    count: int,
    rng: np.random.Generator,
    stretch: tuple[float, float] | None = None,
) -> Floats:
    """[count, 3] poses with their backs to the wall nearest y = 0, within a `stretch` of x."""
    margin, half = settings.radius + WALL_GAP, tank.size[0] / 2
    start, end = stretch or (0, tank.size[0])
    inset = min(margin, (end - start) / 2)
    poses, blocked = np.full((count, 3), margin), np.ones(count, bool)
    for _ in range(ATTEMPTS):
        poses[blocked, 0] = rng.uniform(start + inset, end - inset, blocked.sum())
        if tank.round:
            aside = np.square(half - margin) - np.square(poses[:, 0] - half)
            poses[:, 1] = half - np.sqrt(aside.clip(min=0))
        blocked = (tank.clearance(poses[:, :2]) < settings.radius) & bool(tank.obstacles)
        if not blocked.any():
            poses[:, 2] = np.pi / 2 + rng.uniform(-HEADING_SPREAD, HEADING_SPREAD, count)
            return poses
    raise InputError(
        f"obstacles leave no room by the wall from x = {start:g} to {end:g} m; give plant.release"
    )


def as_believed(release: Floats, rng: np.random.Generator) -> Floats:
    """Poses [..., 3] as an operator would give them."""
    limits = np.array([RELEASE_POSITION_ERROR, RELEASE_POSITION_ERROR, RELEASE_HEADING_ERROR])
    believed: Floats = release + limits * rng.uniform(-1, 1, release.shape)
    return believed


def true_releases(scenario: Scenario, name: str, count: int, rng: np.random.Generator) -> Floats:
    """[count, 3]: the plant's, or near the pose that its survey is told, or else along the wall."""
    nodes, tank = scenario.robots[name].nodes, scenario.water.geometry
    body = cast("PlantSettings", nodes["plant"])
    # Drawn even if it is not used, so that what follows in the stream is the same either way.
    open_tank = replace(tank, obstacles=()) if body.release else tank
    drawn = draw_releases(body, open_tank, count, rng, _stretch_of(scenario, name))
    if body.release:
        return np.tile(body.release, (count, 1))
    if told := settings_in(nodes, "navigator", NavigatorSettings).survey.release:
        drawn = as_believed(np.tile(told, (count, 1)), rng)
        drawn[:, :2] = tank.confine(drawn[:, :2], body.radius + 1e-3)
    return drawn


def with_spacing(steering: NavigatorSettings, body: PlantSettings) -> NavigatorSettings:
    return steering.model_copy(update={"spacing": steering.spacing or body.spacing})


def check_release(name: str, body: PlantSettings, water: Water) -> None:
    if body.release and water.geometry.clearance(np.array(body.release[:2])) < body.radius - WEDGED:
        raise InputError(
            f"robots.{name}.nodes.plant.release: {list(body.release[:2])} must be at least "
            f"{body.radius} m inside the {water.extent}"
            + ", and as far from its obstacles"
            * bool(water.geometry.obstacles)
        )


def place_robots(scenario: Scenario) -> Scenario:
    """Release each simulated robot in its own stretch of the wall, and tell its navigator."""
    taken: dict[str, tuple[float, float]] = {}
    for name in _carls(scenario):
        robot, rng = scenario.robots[name], stream(scenario.seed, f"{name}/release")
        check_water(scenario, name)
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
        check_release(name, placed, scenario.water)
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
