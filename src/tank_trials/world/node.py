"""The node that is the water, and every simulated robot and sensor in it."""

from typing import Any

from neuromast_core.parameters import Parameters, imported
from tank_trials.graph.cadence import LONGEST_CATCH_UP, Cadence
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import SECOND, nanoseconds
from tank_trials.world.parts import Simulated
from tank_trials.world.surroundings import World

LONGEST_TURN = SECOND // 2  # made up in one callback, so that other nodes and signals have theirs


class WorldNode(TrialNode[Parameters]):
    """Its robots step in the order of their stamps, and at equal stamps in the scenario's."""

    def setup(self) -> None:
        parts = [imported(given.plan.node)(self, given) for given in self.assignment.parts]
        self.robots: dict[str, Simulated[Any]] = {part.robot: part for part in parts}
        water = parts[0].supplied.water
        self._world = World(water.field(self.assignment.seed), water.tank)
        tick = min(part.period for part in parts) / 2
        self.follow_time(self._tick, tick)
        if early := [robot for robot in self.robots.values() if robot.early]:
            self.every(tick, lambda: self._before_the_trial(early))

    def reset(self) -> None:
        self._cadences: dict[Simulated[Any], Cadence] = {}
        self._begun, self._reached = False, 0
        for name, robot in self.robots.items():
            robot.reset(self._world.around(name))

    def close(self) -> None:
        for robot in self.robots.values():
            robot.close()

    def release(self) -> None:
        for robot in self.robots.values():
            robot.release()

    def _before_the_trial(self, robots: list[Simulated[Any]]) -> None:
        if not self._begun:
            self._catch_up(self.now(), robots)

    def _tick(self, now: int) -> None:
        self._begun = True
        self._catch_up(now, list(self.robots.values()))

    def _catch_up(self, now: int, robots: list[Simulated[Any]]) -> None:
        for robot in robots:
            if robot not in self._cadences:
                self._cadences[robot] = Cadence(nanoseconds(robot.period), robot.begins(now))
        if not self.assignment.simulated and now - self._reached <= LONGEST_CATCH_UP:
            now = min(now, self._reached + LONGEST_TURN)
        self._reached = now
        due = [
            (stamp, n) for n, each in enumerate(robots) for stamp in self._cadences[each].due(now)
        ]
        for stamp, n in sorted(due):
            robots[n].step(stamp)
