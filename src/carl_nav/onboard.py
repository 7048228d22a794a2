"""The orders for a CARL that has a board."""

import json
from typing import Self

from pydantic import Field

from carl_nav.board.orders import Orders, write_orders
from carl_nav.board.settings import BoardSettings
from carl_nav.method.navigator import NavigatorSettings
from carl_nav.method.pitot import PitotSettings
from neuromast_core.errors import InputError
from neuromast_core.parameters import settings_in, validated
from neuromast_core.seeds import stream
from tank_trials.graph.assignment import Supplied
from tank_trials.graph.scenario import MAX_DURATION, Robot, Scenario
from tank_trials.graph.water import Side, Water

BOARD_BACKENDS = ("sil", "hardware")
PAPER_DEPTH = 0.3  # m
DEPTH_MARGIN = 0.05  # m; it overshoots a little as it dives


def is_onboard(robot: Robot) -> bool:
    return settings_in(robot.nodes, "navigator", NavigatorSettings).onboard


class Mission(Supplied):
    pitot: PitotSettings = PitotSettings()
    navigator: NavigatorSettings = NavigatorSettings()
    tank: tuple[Side, Side] = Water().tank
    """m along x and y."""
    usual_depth: float = Field(PAPER_DEPTH, ge=0.05, le=9)
    """m, for a board that is given no `depth`."""
    duration: float = Field(300.0, ge=1, le=MAX_DURATION)
    """s, for a board that is given no `mission_time`."""
    note: str | None = None
    """The scenario as JSON, by which its log explains itself; unless given, one of these."""

    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        nodes = scenario.robots[robot].nodes
        kept = {"version", "name", "seed", "duration", "water"}
        note = scenario.model_dump(mode="json", include=kept)
        note["robots"] = {robot: scenario.robots[robot].model_dump(mode="json", exclude={"place"})}
        return cls(
            pitot=settings_in(nodes, "pitot", PitotSettings),
            navigator=settings_in(nodes, "navigator", NavigatorSettings),
            tank=scenario.water.tank,
            usual_depth=getattr(nodes["plant"], "depth", PAPER_DEPTH),
            duration=scenario.duration,
            note=json.dumps(note),
        )

    def filled(self, board: BoardSettings, backend: str) -> BoardSettings:
        depth = board.depth or self.usual_depth
        if depth + DEPTH_MARGIN > board.max_depth:
            raise InputError(f"it would disarm on diving to {depth} m; raise board.max_depth")
        filled = {"depth": depth, "mission_time": board.mission_time or self.duration}
        if board.await_unplugging is None:
            filled["await_unplugging"] = backend == "hardware"
        return board.model_copy(update=filled)

    def orders(self, board: BoardSettings, backend: str, name: str, seed: int) -> Orders:
        note = self.note
        if note is None:
            nodes = {"board": board, "pitot": self.pitot, "navigator": self.navigator}
            robot = {"system": "carl", "backend": backend, "nodes": nodes}
            document = {"name": name or "carl", "seed": seed, "water": {"tank": self.tank}}
            robots = {name.rpartition("/")[2] or "carl": robot}
            note = validated(Scenario, document | {"robots": robots}, name).model_dump_json()
        board_seed = int(stream(seed, f"{name}/board").integers(2**32))
        filled = self.filled(board, backend)
        return write_orders(filled, self.pitot, self.navigator, self.tank, board_seed, note)


def board_of(scenario: Scenario, name: str) -> BoardSettings:
    """With what it leaves to the rest of the scenario filled in."""
    robot = scenario.robots[name]
    board = settings_in(robot.nodes, "board", BoardSettings)
    return Mission.of(scenario, name).filled(board, robot.backend)


def orders_for(scenario: Scenario, name: str) -> Orders:
    robot = scenario.robots[name]
    board = settings_in(robot.nodes, "board", BoardSettings)
    return Mission.of(scenario, name).orders(board, robot.backend, name, scenario.seed)


def check_boards(scenario: Scenario) -> Scenario:
    """Write each board's orders once, so that whatever it cannot follow is refused at once."""
    devices: dict[tuple[str | None, str], str] = {}
    for name, robot in scenario.robots.items():
        if robot.system != "carl":
            continue
        try:
            if robot.backend in BOARD_BACKENDS:
                orders_for(scenario, name)
            elif robot.backend != "replay" and is_onboard(robot):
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
