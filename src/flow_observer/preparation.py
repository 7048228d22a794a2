"""Checking a scenario's swimmers, and solving their wake, before the trial begins."""

from pathlib import Path
from typing import TypeVar

import numpy as np

from flow_fields.field_file import FieldFile
from flow_fields.lattice.cache import solved
from flow_observer.method.controller import controller_for
from flow_observer.method.sensing import load_sensing
from flow_observer.method.swimmer import ARM, MAX_YAW_RATE, STEP
from flow_observer.settings import QUICKEST_PERIOD, BridgeSettings, Scale, observer_of, scale_of
from flow_observer.sim.afloat import in_tank
from flow_observer.sim.conditions import Condition
from flow_observer.sim.missions import DISC, SHIFT, TARGETS
from flow_observer.sim.recorded_wake import Coverage, FieldUnits, check_size
from flow_observer.sim.settings import PlantSettings
from flow_observer.sim.stream_speed import StreamSpeed
from flow_observer.sim.water import REGION, SMALLEST_REGION, Box
from neuromast_core.errors import InputError
from neuromast_core.terminal import Advance, progress, unseen
from tank_trials.graph.scenario import Robot, Scenario
from tank_trials.graph.water import Water
from tank_trials.safety.guard import TwistGuardSettings
from tank_trials.world.private import check_private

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
        if robot.backend != "sim" or not isinstance(scale, PlantSettings):
            continue
        try:
            _check_place(scenario.water, robot, scale)
        except InputError as error:
            raise InputError(f"robots.{name}: {error}") from None
        if not scale.channel:
            scenario = scenario.with_parameters(name, "plant", _plant_for(scale, REGION))
        else:
            with progress("solving the wake") as advance:
                path, units = field = field_of(scale, advance)
            with FieldFile(path) as file:
                if file.units == "SI":
                    measured = StreamSpeed.of(file, scale.diameter, scale.body)
                    measured.check(scale.stream, f"robots.{name}.nodes.plant.stream")
                fields[field] = Coverage(file, units)
            size = sum(used.size for used in fields.values())
            check_size(size, f"the fields up to robots.{name}", "let swimmers share a field")
            scenario = scenario.with_parameters(
                name, "plant", _plant_for(scale, fields[field].region)
            )
    return scenario


def _check_place(water: Water, robot: Robot, plant: PlantSettings) -> None:
    if plant.depth + ARM * plant.diameter > water.geometry.depth:
        raise InputError(f"at plant.depth it is in the floor, which is {water.depth} m down")
    if plant.channel:
        check_private(water, robot, plant.origin, "channel")
        return
    if unused := plant.model_dump(include={"field", "body", "shape", "re"}, exclude_defaults=True):
        raise InputError(
            f"plant.{min(unused)} is for its own channel; with plant.channel=false, give "
            "water.wake or water.file"
        )
    discs = np.add.outer([TARGETS, TARGETS.conjugate()], np.linspace(-SHIFT, SHIFT, 9))
    if water.geometry.clearance(in_tank(plant, discs)).min() < (DISC + ARM) * plant.diameter:
        raise InputError(
            f"its missions would start or end outside the water: they need {SMALLEST_REGION} "
            "from plant.origin, clear of walls and obstacles; move it, or lower plant.diameter"
        )


def _guard_for(scale: Scale, guard: TwistGuardSettings) -> TwistGuardSettings:
    """Limits that the scenario does not give follow the swimmer's scale."""
    fitting = {
        "max_speed": scale.stream,
        "max_turn_rate": MAX_YAW_RATE / scale.time,
        "timeout": max(guard.timeout, PATIENCE * scale.period),
    }
    return guard.model_copy(update=fitting | guard.model_dump(exclude_unset=True))


def _plant_for(plant: PlantSettings, region: Box) -> PlantSettings:
    return _patient(plant, plant).model_copy(update={"region": tuple(region)})


def _patient(actuator: Actuator, scale: Scale) -> Actuator:
    watchdog = {"watchdog": max(actuator.watchdog, PATIENCE * scale.period)}
    given = actuator.model_dump(include={"watchdog"}, exclude_unset=True)
    return actuator.model_copy(update=watchdog | given)
