"""Many swims as one vectorised environment of stable-baselines3."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn

from carl_nav.method.policies import ACTIONS
from carl_nav.sim.environment import Swims, action_space, observation_space
from neuromast_core.seeds import stream
from neuromast_core.vector_env import BatchedEnv
from tank_trials.graph.scenario import Scenario


class BatchedPlumeEnv(BatchedEnv):
    """The task of `PlumeEnv`, for `robots` in one set of arrays."""

    def __init__(self, scenario: Scenario, robots: int) -> None:
        super().__init__(robots, observation_space(), action_space())
        self._scenario, self._rng = scenario, stream(scenario.seed, "swims")

    def reset(self) -> VecEnvObs:
        if (seed := self.new_seed()) is not None:
            self._rng = stream(seed, "swims")
        self._swims = Swims(self._scenario, self.num_envs, self._rng)
        return self._swims.observation

    def step_wait(self) -> VecEnvStepReturn:
        outcome = self._swims.step(ACTIONS[self.actions])
        observation = self._swims.observation
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for robot in np.flatnonzero(outcome.ended):
            infos[robot]["terminal_observation"] = observation[robot]
        return observation, outcome.found.astype(np.float32), outcome.ended, infos
