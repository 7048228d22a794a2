"""Whether a CARL can do its job in a scenario's water, and would feel all of it."""

from carl_nav.method.navigator import NavigatorSettings
from carl_nav.sim.settings import PlantSettings
from neuromast_core.errors import InputError
from neuromast_core.parameters import settings_in
from tank_trials.graph.scenario import Scenario


def check_water(scenario: Scenario, name: str) -> None:
    robot, water = scenario.robots[name], scenario.water
    steering = settings_in(robot.nodes, "navigator", NavigatorSettings)
    body, tank = settings_in(robot.nodes, "plant", PlantSettings), water.geometry
    if not tank.plain and steering.onboard:
        where = "in a round tank" if tank.round else "around an obstacle"
        raise InputError(
            f"robots.{name}: a mission on the board reckons its place from the walls of an empty "
            f"box, so it cannot work {where}; use a tether"
        )
    if robot.backend not in ("sim", "sil"):
        return
    if body.depth + body.radius > tank.depth:
        raise InputError(
            f"robots.{name}.nodes.plant.depth: at {body.depth} m it would be in the floor, "
            f"which water.depth puts at {tank.depth} m"
        )
    if not body.carried and (unfelt := water.level_flows()):
        raise InputError(
            f"robots.{name}: with plant.carried=false it feels only upward flow, so "
            f"water.{unfelt[0]} would do nothing to it; set plant.carried=true"
        )
