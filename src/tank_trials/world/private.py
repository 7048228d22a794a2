"""A robot that has a channel of its own, as its paper does, and what it feels of the tank."""

import numpy as np

from neuromast_core.errors import InputError
from tank_trials.graph.scenario import Robot
from tank_trials.graph.system import TANK_LINK
from tank_trials.graph.water import Water


def feels_tank(water: Water, origin: tuple[float, float]) -> bool:
    """Whether the tank's flow adds to the channel's, as it does unless that stands beside it."""
    return not water.still and _within(water, origin)


def check_private(water: Water, robot: Robot, origin: tuple[float, float], key: str) -> None:
    """Refuse what could not act in the channel that `key` gives it."""
    solids = {"obstacles": water.obstacles, "wake": water.wake, "shape": water.shape != "box"}
    if _within(water, origin) and (given := [name for name, there in solids.items() if there]):
        raise InputError(
            f"water.{given[0]} would not stop a robot that has its own {key}; set "
            f"plant.{key}=false, or move plant.origin beside the tank"
        )
    for name, mount in robot.sensors.items():
        if mount.link != TANK_LINK:
            raise InputError(f"sensors.{name} would not feel its own {key}; set plant.{key}=false")


def _within(water: Water, origin: tuple[float, float]) -> bool:
    return bool(np.all(np.clip(origin, 0, water.tank) == origin))
