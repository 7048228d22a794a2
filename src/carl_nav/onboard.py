"""A scenario's orders for each CARL that has a board."""

import json

from carl_nav.board.orders import Orders, write_orders
from carl_nav.board.settings import BoardSettings
from carl_nav.navigator import NavigatorSettings
from carl_nav.pitot import PitotSettings
from neuromast_core.errors import InputError
from neuromast_core.parameters import settings_in
from neuromast_core.seeds import stream
from tank_trials.graph.scenario import Robot, Scenario

BOARD_BACKENDS = ("sil", "hardware")
PAPER_DEPTH = 0.3  # m
DEPTH_MARGIN = 0.05  # m; it overshoots a little as it dives


def is_onboard(robot: Robot) -> bool:
    return settings_in(robot.nodes, "navigator", NavigatorSettings).onboard


def board_of(scenario: Scenario, name: str) -> BoardSettings:
    """With what it leaves to the rest of the scenario filled in."""
    robot = scenario.robots[name]
    board = settings_in(robot.nodes, "board", BoardSettings)
    depth = board.depth or float(getattr(robot.nodes["plant"], "depth", PAPER_DEPTH))
    if depth + DEPTH_MARGIN > board.max_depth:
        raise InputError(f"it would disarm on diving to {depth} m; raise board.max_depth")
    filled = {"depth": depth, "mission_time": board.mission_time or scenario.duration}
    if board.await_unplugging is None:
        filled["await_unplugging"] = robot.backend == "hardware"
    return board.model_copy(update=filled)


def orders_for(scenario: Scenario, name: str) -> Orders:
    """Their note is the scenario for this robot alone, so that its log explains itself."""
    robot = scenario.robots[name]
    note = scenario.model_dump(
        mode="json", include={"version", "name", "seed", "duration", "water"}
    )
    note["robots"] = {name: robot.model_dump(mode="json", exclude={"place"})}
    return write_orders(
        board_of(scenario, name),
        settings_in(robot.nodes, "pitot", PitotSettings),
        settings_in(robot.nodes, "navigator", NavigatorSettings),
        scenario.water.tank,
        int(stream(scenario.seed, f"{name}/board").integers(2**32)),
        json.dumps(note),
    )


def check_boards(scenario: Scenario) -> Scenario:
    """Write each board's orders once, so that whatever it cannot follow is refused at once."""
    devices: dict[tuple[str | None, str], str] = {}
    for name, robot in scenario.robots.items():
        if robot.system != "carl":
            continue
        try:
            if robot.backend in BOARD_BACKENDS:
                orders_for(scenario, name)
            elif robot.backend == "sim" and is_onboard(robot):
                raise InputError("navigator.onboard needs a board; use --backend sil or hardware")
        except InputError as error:
            raise InputError(f"robots.{name}: {error}") from None
        if robot.backend == "hardware" and (device := getattr(robot.nodes["agent"], "device", "")):
            other = devices.setdefault((robot.place.get("agent"), device), name)
            if other != name:
                raise InputError(
                    f"{other} and {name} are both on {device}; set {name}.agent.device"
                )
    return scenario
