"""Double DQN (van Hasselt, Guez and Silver, 2016) on stable-baselines3, whose DQN is not double."""

from typing import Any

import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.type_aliases import GymEnv, ReplayBufferSamples

from neuromast_core.seeds import stream


class DoubleDQN(DQN):
    """It acts at random, and does not learn, until `random_episodes` have ended."""

    def __init__(
        self, policy: str, env: GymEnv, *, random_episodes: int, seed: int, **kwargs: Any
    ) -> None:
        # NumPy's global generator, which the replay buffer draws from, takes only 32 bits.
        super().__init__(policy, env, learning_starts=0, seed=seed % 2**32, **kwargs)
        self._random_episodes, self._rng = random_episodes, stream(seed, "exploration")

    @property
    def episodes(self) -> int:
        return self._episode_num

    @property
    def updates(self) -> int:
        return self._n_updates

    @property
    def learning(self) -> bool:
        return self.episodes >= self._random_episodes

    @torch.no_grad()
    def targets(self, batch: ReplayBufferSamples) -> torch.Tensor:
        """r + γ·Q′(s′, argmax Q(s′, ·)): the online network chooses, and its lagging copy values.

        With one network doing both, the maximum picks out its errors, and Q drifts upwards.
        """
        chosen = self.q_net(batch.next_observations).argmax(dim=1, keepdim=True)
        future: torch.Tensor = self.q_net_target(batch.next_observations).gather(1, chosen)
        discount = self.gamma if batch.discounts is None else batch.discounts
        return batch.rewards + discount * future * (1 - batch.dones)

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        if not self.learning:
            return
        assert self.replay_buffer is not None
        optimizer = self.policy.optimizer
        self.policy.set_training_mode(True)
        self._update_learning_rate(optimizer)
        for _ in range(gradient_steps):
            batch = self.replay_buffer.sample(batch_size, self._vec_normalize_env)
            taken = self.q_net(batch.observations).gather(1, batch.actions.long())
            optimizer.zero_grad()
            torch.autograd.backward(torch.nn.functional.huber_loss(taken, self.targets(batch)))
            optimizer.step()
        self._n_updates += gradient_steps

    def _sample_action(
        self, learning_starts: int, action_noise: Any = None, n_envs: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        """ε-greedy for each environment by itself, where the base class tosses one coin for all."""
        assert self._last_obs is not None
        greedy, _ = self.policy.predict(self._last_obs, deterministic=True)
        exploring = self._rng.random(n_envs) < (self.exploration_rate if self.learning else 1)
        choices = self._rng.integers(self.q_net.action_space.n, size=n_envs)
        actions = np.where(exploring, choices, greedy)
        return actions, actions
