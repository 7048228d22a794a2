"""Checking a scenario's swimmers, and solving their wake, before the trial begins."""

from pathlib import Path
from typing import TypeVar

from flow_fields.field_file import FieldFile
from flow_fields.lattice.cache import solved
from flow_observer.method.controller import controller_for
from flow_observer.method.sensing import load_sensing
from flow_observer.method.swimmer import MAX_YAW_RATE, STEP
from flow_observer.settings import QUICKEST_PERIOD, BridgeSettings, Scale, observer_of, scale_of
from flow_observer.sim.conditions import Condition
from flow_observer.sim.recorded_wake import Coverage, FieldUnits, check_size
from flow_observer.sim.settings import PlantSettings
from flow_observer.sim.stream_speed import StreamSpeed
from neuromast_core.errors import InputError
from neuromast_core.terminal import Advance, progress, unseen
from tank_trials.graph.scenario import Scenario
from tank_trials.safety.guard import TwistGuardSettings

SLOWEST_PERIOD = 1.0  # s; well within the time for which a node waits to join its inputs
PATIENCE = 3  # periods without a command, at least, before the swimmer is stopped

Actuator = TypeVar("Actuator", PlantSettings, BridgeSettings)


def field_of(plant: PlantSettings, advance: Advance = unseen) -> tuple[Path, FieldUnits]:
    coarse = Condition(plant.shape, plant.re, coarse=True)
    path = plant.field or solved(coarse.case, advance=advance).path
    return path, FieldUnits(plant.diameter, plant.stream, plant.body)


def prepare(scenario: Scenario) -> Scenario:
    fields: dict[tuple[Path, FieldUnits], Coverage] = {}
    for name, robot in scenario.robots.items():
        if robot.system != "wake_swimmer":
            continue
        scale, observer = scale_of(robot.nodes), observer_of(robot.nodes)
        if not QUICKEST_PERIOD <= round(scale.period, 9) <= SLOWEST_PERIOD:
            raise InputError(
                f"robots.{name}.nodes.plant: diameter over stream is {scale.time:.3g} s, and must "
                f"be from {QUICKEST_PERIOD / STEP:g} to {SLOWEST_PERIOD / STEP:g} s; "
                "`neuromast wake evaluate` has no such limit"
            )
        load_sensing(observer.sensing, observer.models)
        controller_for(observer.sensing, observer.models)
        if isinstance(guard := robot.nodes["guard"], TwistGuardSettings):
            scenario = scenario.with_parameters(name, "guard", _guard_for(scale, guard))
        if robot.backend == "external" and isinstance(
            bridge := robot.nodes["bridge"], BridgeSettings
        ):
            scenario = scenario.with_parameters(name, "bridge", _patient(bridge, scale))
        if robot.backend == "sim" and isinstance(scale, PlantSettings):
            with progress("solving the wake") as advance:
                path, units = field = field_of(scale, advance)
            with FieldFile(path) as file:
                if file.units == "SI":
                    measured = StreamSpeed.of(file, scale.diameter, scale.body)
                    measured.check(scale.stream, f"robots.{name}.nodes.plant.stream")
                fields[field] = Coverage(file, units)
            size = sum(used.size for used in fields.values())
            check_size(size, f"the fields up to robots.{name}", "let swimmers share a field")
            scenario = scenario.with_parameters(name, "plant", _plant_for(scale, fields[field]))
    return scenario


def _guard_for(scale: Scale, guard: TwistGuardSettings) -> TwistGuardSettings:
    """Limits that the scenario does not give follow the swimmer's scale."""
    fitting = {
        "max_speed": scale.stream,
        "max_turn_rate": MAX_YAW_RATE / scale.time,
        "timeout": max(guard.timeout, PATIENCE * scale.period),
    }
    return guard.model_copy(update=fitting | guard.model_dump(exclude_unset=True))


def _plant_for(plant: PlantSettings, used: Coverage) -> PlantSettings:
    return _patient(plant, plant).model_copy(update={"region": tuple(used.region)})


def _patient(actuator: Actuator, scale: Scale) -> Actuator:
    watchdog = {"watchdog": max(actuator.watchdog, PATIENCE * scale.period)}
    given = actuator.model_dump(include={"watchdog"}, exclude_unset=True)
    return actuator.model_copy(update=watchdog | given)
