from contextlib import nullcontext

import numpy as np
import pytest
import torch

from flow_observer.learn import best, residual
from flow_observer.learn.aggregation import states_of
from flow_observer.learn.fitting import USUAL_CORRECTION, Fit, squared_error
from flow_observer.learn.stretching import StretchedWakes
from flow_observer.learn.training import train
from flow_observer.method.aligned import ALIGNED
from flow_observer.method.controller import Controller, pursuit, residual_inputs
from flow_observer.method.interfaces import LEARNED
from flow_observer.method.networks import FORMAT, model_path
from flow_observer.method.sensing import load_sensing
from flow_observer.method.swimmer import Observation
from neuromast_core.model_files import Card
from neuromast_core.terminal import unseen

torch.set_num_threads(1)


def test_the_exported_network_takes_raw_features_and_has_learnt_the_map():
    features = np.random.default_rng(0).normal(50, [1, 0.01, 0], (2000, 3)).astype(np.float32)
    wanted = (features - 50) @ np.array([[0.1, 0, 0.1, 0], [0, 10, -10, 0], [0] * 4], np.float32)
    fit = Fit(features, seed=0)
    fit.improve(features, squared_error(wanted), updates=150)
    assert (fit.network(features) - wanted).std() < 0.2 * wanted.std()


def test_mirror_images_are_the_states_of_a_mirrored_swim(moments):
    def mirrored(moment):
        flow, goal, time_left, yaw_rate = moment.observation
        seen = Observation(flow.conj(), goal.conj(), time_left, -yaw_rate)
        return moment._replace(observation=seen, truth=moment.truth[:, ::-1].conj())

    both = best.with_mirror_images(states_of([moments], ALIGNED))
    swum = states_of([moments, list(map(mirrored, moments))], ALIGNED)
    np.testing.assert_allclose(both.features, swum.features, atol=1e-6)
    np.testing.assert_array_equal(both.corrections, swum.corrections)


def test_the_steering_loss_is_the_change_in_the_real_controllers_turn(moments):
    states, controller = states_of([moments], ALIGNED), Controller.load()
    error = np.random.default_rng(0).normal(0, 0.05, states.corrections.shape).astype(np.float32)
    exact, spoilt = (
        controller.residual(residual_inputs(states.observation, sides, pursuit(states.observation)))
        for sides in (states.truth, states.truth + error.view(np.complex64))
    )
    loss = best.steering_loss(states, controller, weight=3)
    steering = np.mean(((spoilt - exact) / best.USUAL_TURN) ** 2)
    assert loss(
        torch.tensor(states.corrections + error), torch.arange(len(error))
    ) == pytest.approx(np.mean((error / USUAL_CORRECTION) ** 2) + 3 * steering, rel=1e-3)


def test_stretched_wakes_differ_and_stay_incompressible(water_of):
    wakes = StretchedWakes(water_of(), 50, np.random.default_rng(0))
    points = np.tile(5 + 0.5j + 1e-5 * np.array([1, -1, 1j, -1j]), (50, 1))
    east, west, north, south = wakes.flow(points, wakes.missions.time + 7).T / 2e-5
    assert (east - west).real.std() > 0.1
    np.testing.assert_allclose((east - west).real + (north - south).imag, 0, atol=1e-6)


def test_a_stage_rerun_singly_gives_the_networks_of_the_whole(street, tmp_path, monkeypatch):
    monkeypatch.setattr(residual, "SWIMMERS", 32)
    monkeypatch.setattr("flow_observer.sim.plant.TIME_LIMIT", 2.0)
    whole, single, card = tmp_path / "whole", tmp_path / "single", Card(command="test", seed=4)
    for folder, stages in ((whole, ["controller", "matched", "best"]), (single, ["best"])):
        folder.mkdir()
        train(street, stages, card, 0.001, folder, whole, lambda _: nullcontext(unseen))
    for role in ("controller", *LEARNED):
        assert model_path(role, whole).read_bytes() == model_path(role, single).read_bytes()
        assert FORMAT.load(model_path(role, whole))[0].seed == 4
    Controller.load(single)
    load_sensing("best", single)
