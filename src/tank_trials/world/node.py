"""The node that is the water, and every simulated robot and sensor in it."""

from typing import Any

import numpy as np

from neuromast_core.parameters import Parameters, imported
from tank_trials.graph.cadence import LONGEST_CATCH_UP
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import SECOND
from tank_trials.world.parts import Mounted, Simulated
from tank_trials.world.stepping import RobotSteps, SensorSteps
from tank_trials.world.surroundings import World

LONGEST_TURN = SECOND // 2  # made up in one callback, so that other nodes and signals have theirs


class WorldNode(TrialNode[Parameters]):
    """Its robots step in the order of their stamps, and at equal stamps in the scenario's."""

    def setup(self) -> None:
        parts = [imported(given.plan.node)(self, given) for given in self.assignment.parts]
        self.robots: dict[str, Simulated[Any]] = {
            part.robot: part for part in parts if isinstance(part, Simulated)
        }
        water = parts[0].supplied.water
        self._world = world = World(water.field(self.assignment.seed), water.geometry)
        world.flow.velocity(np.zeros((1, 1, 3)), 0.0)  # so that any kernel is loaded beforehand
        robots = {name: RobotSteps(robot, world) for name, robot in self.robots.items()}
        self._robots = list(robots.values())
        self._sensors = [
            SensorSteps(part, robots.get(part.robot), world.flow)
            for part in parts
            if isinstance(part, Mounted)
        ]
        self._all: list[RobotSteps | SensorSteps] = [*self._robots, *self._sensors]
        period = min(part.period for part in parts) / 2
        self.follow_time(self._tick, period)
        if any(robot.early for robot in self.robots.values()):
            self.every(period, self._before_the_trial)

    def reset(self) -> None:
        self._begun, self._reached = False, 0
        self._world.bodies.clear()
        for each in self._all:
            each.reset()

    def close(self) -> None:
        for robot in self.robots.values():
            robot.close()

    def release(self) -> None:
        for robot in self.robots.values():
            robot.release()

    def _before_the_trial(self) -> None:
        if not self._begun:
            self._catch_up(self.now(), [each for each in self._robots if each.robot.early])

    def _tick(self, now: int) -> None:
        if not self._begun:
            self._begun = True
            for each in self._all:
                each.begin(now)
        self._catch_up(now, self._robots)
        for sensor in self._sensors:
            sensor.catch_up(self._reached)

    def _catch_up(self, now: int, robots: list[RobotSteps]) -> None:
        if not self.assignment.simulated and now - self._reached <= LONGEST_CATCH_UP:
            now = min(now, self._reached + LONGEST_TURN)
        self._reached = now
        for stamp, n in sorted(
            (stamp, n) for n, each in enumerate(robots) for stamp in each.due(now)
        ):
            robots[n].step(stamp)
