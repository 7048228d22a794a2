"""What is checked before anything moves, and where simulated robots start."""

import math

import numpy as np

from neuromast_core.errors import InputError
from neuromast_core.extras import require
from neuromast_core.parameters import settings_in
from seamour_gait.method.robot import Robot
from seamour_gait.method.servo_calibration import ServoCalibration
from seamour_gait.method.stored import Stored
from seamour_gait.method.strokes import Stroke
from seamour_gait.settings import (
    Joints,
    PlantSettings,
    PlayerSettings,
    ServoSettings,
    is_steered,
)
from tank_trials.graph.scenario import Scenario

SYSTEM_NAME = "seamour"
RELEASE_DEPTH = 1.5  # m, as in the paper
RELEASE_CLEARANCE = 0.8  # m from the end wall, which keeps the hind flippers off it
FILES: tuple[tuple[str, str, type[Stored]], ...] = (
    ("player", "stroke", Stroke),
    ("plant", "robot", Robot),
    ("servos", "calibration", ServoCalibration),
)


def prepare(scenario: Scenario) -> Scenario:
    names = [name for name, robot in scenario.robots.items() if robot.system == SYSTEM_NAME]
    for index, name in enumerate(names):
        try:
            scenario = _with_absolute_files(scenario, name)
            _check(scenario, name)
            scenario = _placed(scenario, name, (index + 1) / (len(names) + 1))
            _check_steering(scenario, name)
        except InputError as error:
            raise InputError(f"robots.{name}: {error}") from None
    return scenario


def _with_absolute_files(scenario: Scenario, name: str) -> Scenario:
    """So that a node in another folder, or a later replay, finds the same ones."""
    for role, key, kind in FILES:
        settings = scenario.robots[name].nodes[role]
        if (given := getattr(settings, key, None)) and given.lower() not in kind.shipped():
            located = settings.model_copy(update={key: str(kind.locate(given))})
            scenario = scenario.with_parameters(name, role, located)
    return scenario


def _check(scenario: Scenario, name: str) -> None:
    robot = scenario.robots[name]
    if robot.backend == "hardware" and "servos" not in robot.replace:
        settings_in(robot.nodes, "servos", ServoSettings).calibrated(robot.backend)
    if robot.backend == "sil":
        require("pi")
    stroke = settings_in(robot.nodes, "player", PlayerSettings).stroke
    Stroke.load_within(stroke, Joints.of(scenario, name).limits)


def _check_steering(scenario: Scenario, name: str) -> None:
    robot, steered = scenario.robots[name], is_steered(scenario.robots[name].nodes)
    for role in ("player",) if steered else ("pilot", "helm", "manual"):
        settings = robot.nodes.get(role)
        if role in robot.replace or (settings and settings.model_dump(exclude_defaults=True)):
            raise InputError(f"{role} has no use while pilot.enabled is {str(steered).lower()}")
    if not steered:
        return
    if "pilot" not in robot.replace and not robot.sensors.keys() >= {"imu", "depth"}:
        raise InputError("the pilot needs `sensors: {imu: {}, depth: {}}`")
    waypoints = getattr(robot.nodes["helm"], "waypoints", ())
    located = "locator" in {*robot.external, *(role.name for role in robot.roles)}
    if waypoints and not (located or scenario.replay):
        raise InputError("helm.waypoints need a pose; give the locator a source")
    floor = getattr(robot.nodes["plant"], "pool_depth", math.inf) if not robot.real else math.inf
    for x, y, z in waypoints:
        inside = scenario.water.geometry.clearance(np.array([x, y])) > 0
        if not (inside and -min(floor, scenario.water.geometry.depth) < z < 0):
            raise InputError(
                f"helm.waypoints: [{x}, {y}, {z}] is outside the water; z is up from the surface"
            )


def _placed(scenario: Scenario, name: str, across: float) -> Scenario:
    plant, (length, width) = scenario.robots[name].nodes["plant"], scenario.water.tank
    if scenario.robots[name].backend not in ("sim", "sil") or not isinstance(plant, PlantSettings):
        return scenario
    if (depth := scenario.water.depth) is not None:
        own = plant.pool_depth if "pool_depth" in plant.model_fields_set else depth
        plant = plant.model_copy(update={"pool_depth": min(own, depth)})
    aside = abs(across - 0.5) * width
    end = width / 2 - math.sqrt(width**2 / 4 - aside**2) if scenario.water.geometry.round else 0
    x, y, z = plant.release or (
        min(end + RELEASE_CLEARANCE, length / 2),
        width * across,
        -min(RELEASE_DEPTH, plant.pool_depth / 2),
    )
    if scenario.water.geometry.clearance(np.array([x, y])) <= 0 or not -plant.pool_depth < z < 0:
        raise InputError(
            f"plant.release: [{x}, {y}, {z}] is outside the {scenario.water.extent}, in which "
            f"z goes from {-plant.pool_depth} at the floor to 0"
        )
    return scenario.with_parameters(name, "plant", plant.model_copy(update={"release": (x, y, z)}))
