"""The task for reinforcement learning, as a batched Gymnasium environment."""

from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from flow_observer.method.controller import INPUTS, action_map, pursuit, residual_inputs
from flow_observer.method.swimmer import PROBE_NOISE, PROBES, STEP, components
from flow_observer.sim.missions import TARGETS, draw_missions
from flow_observer.sim.plant import Outcome, Plant, white_noise
from flow_observer.sim.water import Water
from neuromast_core.arrays import Flags, Floats

ARRIVAL_REWARD = 2.0
TIME_COST = 0.05  # a D/U
DISTANCE_COST = 0.1  # a D
BEHIND_COST = 0.5  # a D that it must yet gain upstream
ASIDE_COST = 0.5  # a D from the wake's axis, while it has ground to gain
DRIFT = 0.45
"""About the least that the open stream carries a swimmer along, for each D that it crosses."""
HIDDEN_STATE = 8


class WakeEnv(VectorEnv[Floats, Floats, Any]):
    """Swimmers with direct lateral sensing, in one wake.

    An observation is the residual's inputs, and an action is the residual: a turn in rad that is
    added to the pursuit prior's for `hold` steps. A finished mission is replaced at once.
    """

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": AutoresetMode.SAME_STEP}  # type: ignore[misc]

    def __init__(self, water: Water, swimmers: int, hold: int = 1) -> None:
        self.num_envs, self._water, self._hold = swimmers, water, hold
        self.single_observation_space = Box(-np.inf, np.inf, (INPUTS,), np.float32)
        self.single_action_space = Box(-np.pi, np.pi, (1,), np.float32)
        self.observation_space = batch_space(self.single_observation_space, swimmers)
        self.action_space = batch_space(self.single_action_space, swimmers)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        missions = draw_missions(self.num_envs, self._water.duration, self.np_random)
        self.plant = Plant(self._water, missions)
        self._sense()
        return self._inputs(), {}

    def step(self, actions: Floats) -> tuple[Floats, Floats, Flags, Flags, dict[str, Any]]:
        """The time limit is observed, so it terminates a mission, and none is ever truncated."""
        plant, reward = self.plant, np.zeros(self.num_envs)
        outcome, cost = np.zeros(self.num_envs, int), self._cost()
        for _ in range(self._hold):
            plant.advance(action_map(self._prior, actions[:, 0]))
            self._sense()
            under_way, before, cost = outcome == Outcome.UNDER_WAY, cost, self._cost()
            reward += under_way * (before - cost - TIME_COST * STEP)
            outcome = np.where(under_way, plant.outcome, outcome)
        reward += ARRIVAL_REWARD * (outcome == Outcome.ARRIVED)

        ended, info = outcome != Outcome.UNDER_WAY, {"outcome": outcome}
        if ended.any():
            info |= {"final_obs": self._inputs(), "_final_obs": ended}
            plant.release(ended, draw_missions(ended.sum(), self._water.duration, self.np_random))
            self._sense()
        return self._inputs(), reward, ended, np.zeros_like(ended), info

    def hidden_state(self) -> Floats:
        """[swimmers, HIDDEN_STATE], what no swimmer can observe, for a critic to learn from."""
        plant = self.plant
        position, target = plant.position - TARGETS.real, plant.target - TARGETS.real
        flow = plant.flow[:, 0] * plant.facing
        return components(np.column_stack([position / 2, target / 2, plant.facing, 3 * (flow - 1)]))

    def _sense(self) -> None:
        noise = PROBE_NOISE * white_noise(self.np_random, self.num_envs, len(PROBES))
        self._observation, self._lateral = self.plant.observe(noise)
        self._prior = pursuit(self._observation)

    def _inputs(self) -> Floats:
        return residual_inputs(self._observation, self._lateral, self._prior)

    def _cost(self) -> Floats:
        """Progress is a fall in this. Distance alone would lure a swimmer out of the wake early."""
        position, target = self.plant.position, self.plant.target
        offset = position - target
        behind = np.maximum(offset.real + DRIFT * np.abs(offset.imag), 0)
        aside = np.tanh(behind) * (np.hypot(position.imag, 0.5) - 0.5)
        cost: Floats = DISTANCE_COST * np.abs(offset) + BEHIND_COST * behind + ASIDE_COST * aside
        return cost
