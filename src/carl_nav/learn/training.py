"""Training the paper's network."""

from dataclasses import dataclass
from typing import Any

import torch
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import FlattenExtractor

from carl_nav.learn.batched_env import BatchedPlumeEnv
from carl_nav.learn.double_dqn import DoubleDQN
from carl_nav.method.policies import ACTIONS
from carl_nav.method.q_network import ModelCard, QNetwork
from carl_nav.sim.environment import settings_of
from neuromast_core.errors import InputError
from neuromast_core.terminal import Advance, unseen
from tank_trials.graph.scenario import Scenario

# The paper's.
HIDDEN = (64, 64)
RANDOM_EPISODES = 600

# Ours, since the paper gives no others.
ROBOTS = 256  # that swim at once; one update follows each of their steps
PRESSURE_SCALE = 100.0  # Pa; the noise is 15, and a jet's centre 560
DISCOUNT = 0.9  # looks about ten steps ahead, which is one crossing of a plume
LEARNING_RATE = 2e-3  # falls to zero, so that the last updates do not shake the policy
MINIBATCH = 1024
TARGET_LAG = 50  # updates between copies to the target network
FINAL_EPSILON = 0.2  # reached halfway
MEMORY = 1_000_000  # transitions


@dataclass(frozen=True)
class Trained:
    network: QNetwork
    episodes: int
    updates: int


class _ScaledPressure(FlattenExtractor):
    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return observations / PRESSURE_SCALE


def build_learner(scenario: Scenario) -> DoubleDQN:
    torch.set_num_threads(1)  # quickest for layers this small, and the same on any number of cores
    learner = DoubleDQN(
        "MlpPolicy",
        BatchedPlumeEnv(scenario, ROBOTS),
        random_episodes=RANDOM_EPISODES,
        seed=scenario.seed,
        gamma=DISCOUNT,
        learning_rate=lambda remaining: LEARNING_RATE * max(remaining, 0),
        batch_size=MINIBATCH,
        buffer_size=MEMORY,
        train_freq=1,
        target_update_interval=TARGET_LAG * ROBOTS,
        exploration_fraction=0.5,
        exploration_final_eps=FINAL_EPSILON,
        replay_buffer_kwargs={"handle_timeout_termination": False},
        policy_kwargs={
            "net_arch": list(HIDDEN),
            "activation_fn": torch.nn.Softsign,
            "features_extractor_class": _ScaledPressure,
            "optimizer_kwargs": {"fused": True},
        },
        device="cpu",
    )
    learner.set_logger(Logger(None, []))  # the default one makes a folder for every run
    return learner


def exported(learner: DoubleDQN, card: ModelCard) -> QNetwork:
    """The online network, with the scale of its inputs folded into the first layer."""
    (weight, bias), *later = (
        (module.weight.detach().numpy().copy(), module.bias.detach().numpy().copy())
        for module in learner.q_net.modules()
        if isinstance(module, torch.nn.Linear)
    )
    return QNetwork(((weight / PRESSURE_SCALE, bias), *later), card)


def train(scenario: Scenario, steps: int, command: str, advance: Advance = unseen) -> Trained:
    """Learn from `steps` decisions of the scenario's first CARL, under the scenario's seed."""
    body, _, _ = settings_of(scenario)
    learner = build_learner(scenario)

    def report(*_: Any) -> bool:
        advance(learner.num_timesteps / steps)
        return True

    learner.learn(steps, callback=report)
    if not learner.updates:
        raise InputError(
            f"{steps:,} steps end within the first {RANDOM_EPISODES} episodes, which are random; "
            "raise --steps"
        )
    card = ModelCard(
        directions=tuple(ACTIONS), spacing=body.spacing, command=command, seed=scenario.seed
    )
    return Trained(exported(learner, card), learner.episodes, learner.updates)
