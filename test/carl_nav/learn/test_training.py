import numpy as np
import torch
from stable_baselines3.common.type_aliases import ReplayBufferSamples

from carl_nav.learn.cli import STEPS
from carl_nav.learn.training import RANDOM_EPISODES, build_learner, exported, train
from carl_nav.method.policies import SHIPPED_MODEL, transverse_gradient
from carl_nav.method.q_network import QNetwork
from trials import scenario

SHIPPED = QNetwork.load(SHIPPED_MODEL)


def give_constant_values(network, values):
    with torch.no_grad():
        network.q_net[-1].weight.zero_()
        network.q_net[-1].bias.copy_(torch.tensor(values))


def test_the_online_network_chooses_and_the_target_network_values():
    learner = build_learner(scenario())
    give_constant_values(learner.q_net, [0, 9.0, 0, 0, 0])
    give_constant_values(learner.q_net_target, [5.0, 2, 5, 5, 5])
    states, rewards, dones = torch.zeros(2, 4), torch.ones(2, 1), torch.tensor([[0.0], [1]])
    targets = learner.targets(ReplayBufferSamples(states, None, states, dones, rewards))
    np.testing.assert_allclose(targets, [[1 + learner.gamma * 2], [1]], rtol=1e-6)


def test_the_first_episodes_are_random_and_teach_nothing_yet():
    learner = build_learner(scenario())
    give_constant_values(learner.q_net, [9.0, 0, 0, 0, 0])
    learner.exploration_schedule = lambda _: 0
    learner.learn(10**6, callback=lambda *_: not learner.updates)
    assert learner.updates == 1
    assert RANDOM_EPISODES <= learner.episodes < RANDOM_EPISODES + 30
    taken = learner.replay_buffer.actions[: learner.replay_buffer.pos]
    np.testing.assert_allclose(np.bincount(taken.ravel()) / taken.size, 0.2, atol=0.01)


def test_numpy_gives_the_values_that_torch_does():
    learner = build_learner(scenario())
    pressure = np.random.default_rng(0).normal(100, 200, (50, 4)).astype(np.float32)
    expected = learner.q_net(torch.from_numpy(pressure)).detach()
    np.testing.assert_allclose(
        exported(learner, SHIPPED.card).values(pressure), expected, atol=1e-5
    )


def test_a_short_training_learns_to_turn_towards_more_flow():
    network = train(scenario(seed=5), 120_000, "").network
    pressure = np.random.default_rng(0).uniform(0, 150, (1000, 4))
    assert np.corrcoef(network.steer(pressure), transverse_gradient(pressure))[0, 1] > 0.5


def test_the_shipped_network_is_the_papers_and_records_the_default_command():
    assert [weight.shape for weight, _ in SHIPPED.layers] == [(64, 4), (64, 64), (5, 64)]
    assert SHIPPED.card.command.endswith(f"--scenario plume --steps {STEPS} --seed 0")
