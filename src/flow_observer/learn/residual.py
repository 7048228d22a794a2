"""Training the controller's residual with stable-baselines3's PPO."""

from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn

from flow_observer.method.controller import INPUTS
from flow_observer.method.networks import Network
from flow_observer.sim.environment import HIDDEN_STATE, WakeEnv
from flow_observer.sim.water import Water
from neuromast_core.terminal import Advance, unseen
from neuromast_core.vector_env import BatchedEnv

DECISIONS = 1_960_000
HOLD = 3  # steps a decision while it learns: 5.9 million transitions, where the paper has 8.4
SWIMMERS = 512
ROLLOUT = 32  # decisions of each swimmer between updates
LEARNING_RATE = 2e-3  # falling to nothing


class _Adapter(BatchedEnv):
    """Appends the hidden state to each observation. Only the critic is shown it."""

    def __init__(self, env: WakeEnv) -> None:
        observed = Box(-np.inf, np.inf, (INPUTS + HIDDEN_STATE,), np.float32)
        super().__init__(env.num_envs, observed, env.single_action_space)
        self._env = env
        self._infos: list[dict[str, Any]] = [{}] * env.num_envs

    def reset(self) -> VecEnvObs:
        return np.hstack([self._env.reset(seed=self.new_seed())[0], self._env.hidden_state()])

    def step_wait(self) -> VecEnvStepReturn:
        observation, reward, ended, _, _ = self._env.step(self.actions)
        return np.hstack([observation, self._env.hidden_state()]), reward, ended, self._infos


def train_residual(water: Water, seed: int, share: float = 1, advance: Advance = unseen) -> Network:
    """`share` scales the amount of training."""
    decisions = round(share * DECISIONS)
    model = PPO(
        "MlpPolicy",
        _Adapter(WakeEnv(water, SWIMMERS, HOLD)),
        learning_rate=lambda remaining: LEARNING_RATE * max(remaining, 0.02),
        n_steps=ROLLOUT,
        batch_size=1024,
        n_epochs=4,
        gamma=0.99,
        gae_lambda=0.9,
        policy_kwargs={"net_arch": [64, 64], "log_std_init": float(np.log(0.35))},
        seed=seed,
        device="cpu",
    )
    actor = model.policy.mlp_extractor.policy_net
    observable = torch.arange(INPUTS + HIDDEN_STATE) < INPUTS
    actor.register_forward_pre_hook(lambda _, inputs: inputs[0] * observable)

    def report(*_: object) -> bool:
        advance(model.num_timesteps / decisions)
        return True

    model.learn(decisions, report)
    (weight, bias), *later = (
        (layer.weight.numpy(force=True), layer.bias.numpy(force=True))
        for layer in (*actor, model.policy.action_net)
        if isinstance(layer, torch.nn.Linear)
    )
    return Network(((weight[:, :INPUTS].copy(), bias), *later))
