"""The paper's learning task for Gymnasium: one action is a stroke, and one step is a whole swim."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from neuromast_core.arrays import Floats
from seamour_gait.method.robot import DEFAULT_ROBOT, Robot
from seamour_gait.sim.task import Task, TaskSettings

OBSERVED = 12  # x, y, z, roll, pitch and yaw, then the body's twist
FARTHEST = 100.0  # in any of their SI units


def action_space(task: Task) -> Any:
    return Box(-1, 1, (len(task.space),), np.float32)


def observation_space() -> Any:
    return Box(-FARTHEST, FARTHEST, (OBSERVED,), np.float32)


class GaitEnv(gymnasium.Env[Any, Any]):
    """Every episode starts from rest at the origin, so the first observation is all zeros."""

    def __init__(self, robot: str = DEFAULT_ROBOT, settings: TaskSettings | None = None) -> None:
        self.task = Task(Robot.load(robot), settings or TaskSettings())
        self.action_space, self.observation_space = action_space(self.task), observation_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        return np.zeros(OBSERVED, np.float32), {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        scores = self.task.score(np.asarray(action, float)[None])
        return scores.observation[0].astype(np.float32), float(scores.score[0]), True, False, {}
