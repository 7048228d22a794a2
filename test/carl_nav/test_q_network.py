import json
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from carl_nav.method.navigator import NavigatorSettings
from carl_nav.method.policies import ACTIONS, SHIPPED_MODEL, Ddqn, model_path
from carl_nav.method.q_network import METADATA_KEY, ModelCard, QNetwork
from neuromast_core.errors import InputError


def policy(**settings):
    return Ddqn(NavigatorSettings(policy="ddqn", **settings))


def altered(path, card=None, tensors=None):
    """The shipped model with some of its metadata or tensors replaced; None drops a tensor."""
    card = QNetwork.load(SHIPPED_MODEL).card.model_dump() | (card or {})
    kept = {k: v for k, v in (load_file(SHIPPED_MODEL) | (tensors or {})).items() if v is not None}
    save_file(kept, path, {METADATA_KEY: json.dumps(card)})
    return str(path)


def test_values_pass_through_softsign_and_survive_the_file(tmp_path):
    layers = (
        (np.array([[0, 1.0, 0, -1.0]]), np.zeros(1)),
        (np.array([[-2.0], [2.0]]), np.array([0, 0.25])),
    )
    card = ModelCard(directions=(-1, 1), spacing=0.1, command="none", seed=3)
    QNetwork(layers, card).save(tmp_path / "net")
    network = QNetwork.load(tmp_path / "net")
    pressure = np.array([[9.0, 4, 9, 1], [9, 0, 9, 1]])
    np.testing.assert_allclose(network.values(pressure), [[-1.5, 1.75], [1, -0.75]])
    np.testing.assert_array_equal(network.steer(pressure), [1, -1])
    assert network.card == card


def test_shipped_network_turns_towards_more_flow():
    pressure = np.array([[100.0, 180, 100, 40], [100, 40, 100, 180]])
    np.testing.assert_array_equal(policy().steer(pressure), ACTIONS[[-1, 0]])


@pytest.mark.parametrize("pair", range(4))
def test_a_faulty_pair_sends_that_robot_straight_on(pair):
    pressure = np.tile([100.0, 180, 100, 40], (2, 1))
    pressure[0, pair] = np.nan
    np.testing.assert_array_equal(policy().steer(pressure), [0, ACTIONS[-1]])


def test_a_robot_alone_steers_as_it_does_in_a_batch():
    pressure, steer = np.random.default_rng(0).normal(0, 15, (500, 4)), policy().steer
    np.testing.assert_array_equal(steer(pressure), [steer(row[None])[0] for row in pressure])


@pytest.mark.parametrize(
    ("card", "tensors", "message"),
    [
        ({"observation": ["left_pa", "right_pa"]}, {}, r"layout \[left_pa, right_pa\]"),
        ({"spacing": 0.04}, {}, "spacing of 0.04 m, and this robot's is 0.12 m"),
        ({"version": 2}, {}, "format version 2"),
        ({"seed": "many"}, {}, "seed"),
        ({"directions": [0, 1]}, {}, "5 outputs where 2 are needed"),
        ({}, {"layers.1.bias": None}, "layers.1.bias is missing"),
        ({}, {"layers.2.bias": np.full(5, np.nan)}, "layers.2.bias is not finite"),
        ({}, {"layers.0.weight": np.zeros((64, 8))}, "layer 0 does not fit"),
        (
            {},
            {
                "layers.0.weight": np.zeros((5000, 4)),
                "layers.0.bias": np.zeros(5000),
                "layers.1.weight": np.zeros((64, 5000)),
            },
            "over the limit",
        ),
    ],
)
def test_an_unsuitable_model_is_refused_by_name(tmp_path, card, tensors, message):
    model = altered(tmp_path / "other.safetensors", card, tensors)
    with pytest.raises(InputError, match=f"other.safetensors.*{message}"):
        policy(model=model, spacing=0.12)


def test_an_unknown_spacing_suits_any_model(tmp_path):
    model = altered(tmp_path / "narrow.safetensors", {"spacing": 0.04})
    assert policy(model=model).steer(np.zeros((1, 4))).shape == (1,)


def test_a_missing_cut_or_foreign_file_is_refused_by_name(tmp_path):
    (tmp_path / "cut").write_bytes(SHIPPED_MODEL.read_bytes()[:-10])
    (tmp_path / "empty").touch()
    save_file({"weight": np.zeros(3)}, tmp_path / "foreign")
    faults = {"gone": "no model", "cut": "damaged", "empty": "damaged", "foreign": "not a model"}
    with (tmp_path / "huge").open("wb") as sparse:
        sparse.truncate(10**9)
    for name, fault in (faults | {"huge": "bytes, so not a model"}).items():
        with pytest.raises(InputError, match=fault) as refusal:
            policy(model=str(tmp_path / name))
        assert str(tmp_path / name) in str(refusal.value)


def test_model_path_is_the_file_that_the_policy_reads():
    assert model_path(NavigatorSettings(policy="ddqn")) == SHIPPED_MODEL
    assert model_path(NavigatorSettings(policy="ddqn", model="mine")).name == "mine"
    assert model_path(NavigatorSettings(policy="gradient", model="mine")) is None


def test_inference_needs_nothing_of_the_train_extra():
    probe = (
        "import sys, numpy; from carl_nav.method.navigator import NavigatorSettings as S;"
        "from carl_nav.method.policies import Ddqn; Ddqn(S()).steer(numpy.ones((1, 4)));"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert not {"torch", "gymnasium", "stable_baselines3"} & set(loaded)
