"""The kinds of sensor that there are, and what a system becomes by carrying some."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from neuromast_core.errors import InputError, unknown
from neuromast_core.parameters import Parameters, imported
from tank_trials.graph.system import ENTRY_POINT_GROUP, SensorKind, System, find_system

OWN_KINDS = "tank_trials.world.instruments:KINDS"


def sensor_kinds() -> dict[str, SensorKind]:
    systems = map(find_system, sorted(entry_points(group=ENTRY_POINT_GROUP).names))
    offered = (kind for system in systems for kind in system.sensors)
    return {kind.name: kind for kind in (*imported(OWN_KINDS), *offered)}


@cache
def find_sensor(name: str) -> SensorKind:
    if name not in (kinds := sensor_kinds()):
        raise unknown("sensor", name, kinds)
    return kinds[name]


@cache
def carrying(system: str, *sensors: str) -> System:
    """With the sensors' topics and roles among its own, so that all else treats them alike."""
    whole = find_system(system)
    for kind in map(find_sensor, sensors):
        taken = {each.name for each in whole.topics} & {each.name for each in kind.topics}
        taken |= {each.name for each in whole.roles} & {each.name for each in kind.roles}
        if taken:
            raise InputError(
                f"this {system} has {' and '.join(sorted(taken))} already, so it cannot also "
                f"carry the sensor {kind.name}"
            )
        whole = _with(whole, kind)
    return whole


def _with(system: System, kind: SensorKind) -> System:
    def models(nodes: Mapping[str, Parameters]) -> Iterable[Path]:
        return [*system.models(nodes), *kind.models(nodes)]

    topics, roles = system.topics + kind.topics, system.roles + kind.roles
    return replace(system, topics=topics, roles=roles, models=models)
