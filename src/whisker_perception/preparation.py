"""Checking a scenario's whisker heads, and solving their flow, before any node starts."""

from pathlib import Path

from neuromast_core.errors import InputError
from neuromast_core.parameters import Parameters
from neuromast_core.terminal import progress
from tank_trials.graph.scenario import Robot, Scenario
from tank_trials.world.private import check_private
from whisker_perception.method.models import load_model
from whisker_perception.settings import METHODS, EstimatorSettings, TrackerSettings, model_path
from whisker_perception.sim.settings import PlantSettings

OF_THE_TUNNEL = {"source", "drift", "reversal", "speed", "turbulence", "flow"}


def prepare(scenario: Scenario) -> Scenario:
    """Paths become absolute, so that the run's scenario holds from any folder."""
    for name, robot in scenario.robots.items():
        if robot.backend == "sim" and isinstance(plant := robot.nodes.get("plant"), PlantSettings):
            try:
                scenario = scenario.with_parameters(name, "plant", _placed(scenario, robot, plant))
            except InputError as error:
                raise InputError(f"robots.{name}: {error}") from None
    # Solving takes long, so everything that can be refused is looked at first.
    for step in (_checked, _with_wake):
        for name, robot in scenario.robots.items():
            for role in robot.roles:
                try:
                    settings = step(robot.nodes[role.name])
                except InputError as error:
                    raise InputError(f"{name}.{role.name}: {error}") from None
                scenario = scenario.with_parameters(name, role.name, settings)
    return scenario


def _placed(scenario: Scenario, robot: Robot, plant: PlantSettings) -> PlantSettings:
    if plant.depth > scenario.water.geometry.depth:
        raise InputError(f"plant.depth is below the floor, which is {scenario.water.depth} m down")
    if plant.tunnel:
        check_private(scenario.water, robot, plant.origin, "tunnel")
        return plant
    given = plant.model_dump(include=OF_THE_TUNNEL, exclude_defaults=True, exclude_none=True)
    if given:
        raise InputError(
            f"plant.{min(given)} is for its own tunnel; with plant.tunnel=false, give "
            "water.current and water.wake"
        )
    return plant.model_copy(update={"source": None})


def _checked(settings: Parameters) -> Parameters:
    changes: dict[str, object] = {}
    if isinstance(settings, EstimatorSettings):
        load_model(settings.model)
        if settings.model not in METHODS:
            changes["model"] = str(model_path(settings.model).resolve())
    elif isinstance(settings, TrackerSettings):
        if settings.rest is None:
            raise InputError(
                "the tips' rest positions are needed; film the free stream, run `neuromast "
                "whisker track FREE.avi --out rest.csv`, and set tracker.rest=rest.csv"
            )
        if settings.topic and settings.camera != 0:
            raise InputError("it tracks either a camera or a topic; set only one")
        changes["rest"] = _existing(settings.rest)
        if isinstance(settings.camera, Path):
            changes["camera"] = _existing(settings.camera)
    elif isinstance(settings, PlantSettings) and settings.source and settings.flow:
        changes["flow"] = _existing(settings.flow)
    return settings.model_copy(update=changes)


def _with_wake(settings: Parameters) -> Parameters:
    if isinstance(settings, PlantSettings) and settings.source:
        from whisker_perception.sim.tunnel import check_wake
        from whisker_perception.sim.wakes import scenario_wake

        with progress("Solving the wake, once") as advance:
            check_wake(scenario_wake(settings.flow, advance).file, settings.source[1])
    return settings


def _existing(path: Path) -> Path:
    if not path.expanduser().is_file():
        raise InputError(f"there is no file {path}")
    return path.expanduser().resolve()
