import numpy as np
import pytest

from carl_nav.learn.explanation import distil, explain, shap_importance
from carl_nav.learn.traverse import traverse
from carl_nav.method.pitot import FRONT
from carl_nav.method.policies import ACTIONS, SHIPPED_MODEL
from carl_nav.method.q_network import QNetwork
from trials import scenario

SHIPPED = QNetwork.load(SHIPPED_MODEL)


@pytest.fixture(autouse=True)
def few_samples(monkeypatch):
    monkeypatch.setattr("carl_nav.learn.explanation.SHAP_SAMPLES", 60)
    monkeypatch.setattr("carl_nav.learn.explanation.STEPS", 100)


def test_shap_credits_only_the_pair_that_a_network_reads():
    weight = np.zeros((5, 4))
    weight[:, FRONT] = ACTIONS
    network, rng = QNetwork(((weight, np.zeros(5)),), SHIPPED.card), np.random.default_rng(0)
    importance = shap_importance(network, rng.normal(0, 15, (1000, 4)), rng)
    assert importance[FRONT] == pytest.approx(ACTIONS[-1], rel=0.05)
    np.testing.assert_allclose(np.delete(importance, FRONT), 0, atol=1e-9)


def test_shipped_network_steers_by_left_and_right():
    explanation = explain(scenario(seed=7), SHIPPED)
    assert set(explanation.numbers["ranking"][:2]) == {"left", "right"}
    path, centres = explanation.decisions.example, scenario().water.centres
    assert np.linalg.norm(path[:, None] - centres, axis=-1).min() < 0.11


@pytest.mark.parametrize("turn", ACTIONS[-2:])
def test_distilling_recovers_a_threshold_through_stray_decisions(turn):
    rng = np.random.default_rng(0)
    gradient = rng.normal(0, 60, 20_000)
    direction = turn * np.sign(gradient) * (np.abs(gradient) > 45)
    direction[::10] = rng.choice(ACTIONS, 2000)
    rule = distil(gradient, direction)
    assert rule.threshold == pytest.approx(45, abs=1)
    assert rule.agreement == pytest.approx(0.9 + 0.1 * 2 / 5, abs=0.01)


def test_a_policy_that_never_turns_distils_to_a_rule_that_never_does():
    rule = distil(np.array([-80.0, 5, 30]), np.zeros(3))
    assert (rule.threshold, rule.agreement) == (80, None)


def test_a_traverse_reads_the_jet_and_drowns_in_noise_beyond_it():
    result = traverse(scenario())
    distance = np.abs(result.offset_d)
    core, outside = distance <= 1.5, distance >= 3.5
    profile = 0.58 * 2 ** -((distance / 1.5) ** 2)
    np.testing.assert_allclose(result.measured_mean[core], profile[core], atol=0.03)
    np.testing.assert_allclose(result.true_mean, profile, atol=0.03)
    assert (result.measured_deviation[outside] > result.measured_mean[outside]).all()
