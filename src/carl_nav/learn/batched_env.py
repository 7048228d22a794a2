"""Many swims as one vectorised environment of stable-baselines3."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import (
    VecEnv,
    VecEnvIndices,
    VecEnvObs,
    VecEnvStepReturn,
)

from carl_nav.policies import ACTIONS
from carl_nav.sim.environment import Swims, action_space, observation_space
from neuromast_core.seeds import stream
from tank_trials.graph.scenario import Scenario


class BatchedPlumeEnv(VecEnv):
    """The task of `PlumeEnv`, for `robots` in one set of arrays."""

    render_mode = None

    def __init__(self, scenario: Scenario, robots: int) -> None:
        super().__init__(robots, observation_space(), action_space())
        self._scenario, self._rng = scenario, stream(scenario.seed, "swims")

    def reset(self) -> VecEnvObs:
        if (seed := self._seeds[0]) is not None:
            self._rng = stream(seed, "swims")
        self._reset_seeds()
        self._swims = Swims(self._scenario, self.num_envs, self._rng)
        return self._swims.observation

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        outcome = self._swims.step(ACTIONS[self._actions])
        observation = self._swims.observation
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for robot in np.flatnonzero(outcome.ended):
            infos[robot]["terminal_observation"] = observation[robot]
        return observation, outcome.found.astype(np.float32), outcome.ended, infos

    def close(self) -> None:
        """It holds nothing but memory."""

    # The robots are not objects of their own, so the batch answers for each of them.

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        result = getattr(self, method_name)(*args, **kwargs)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
