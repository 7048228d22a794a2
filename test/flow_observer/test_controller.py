import shutil

import numpy as np
import pytest

from flow_observer.method.controller import Controller, pursuit
from flow_observer.method.networks import model_path
from flow_observer.method.sensing import load_sensing
from flow_observer.method.swimmer import MAX_YAW_RATE, SPEED, Observation
from flow_observer.sim.evaluation import evaluate
from flow_observer.sim.plant import white_noise
from neuromast_core.errors import InputError


def test_the_prior_heads_so_that_the_course_over_the_ground_meets_the_target():
    flow, goal = white_noise(np.random.default_rng(0), 2, 100)
    flow = 0.8 * flow / np.abs(flow)
    turn = pursuit(Observation(flow, goal, np.ones(100), np.zeros(100)))
    np.testing.assert_allclose(np.angle((flow + SPEED * np.exp(1j * turn)) / goal), 0, atol=1e-9)


def test_the_yaw_rate_is_bounded_whatever_the_inputs():
    flow, goal, left, right = 100 * white_noise(np.random.default_rng(0), 4, 100)
    flow[0] = goal[0] = 0
    seen = Observation(flow, goal, np.full(100, 1e6), np.zeros(100))
    assert (
        np.abs(Controller.load().steer(seen, np.column_stack([left, right]))).max() <= MAX_YAW_RATE
    )


def test_the_residual_and_the_lateral_flow_each_help(street):
    def success(sensing, controller):
        return evaluate(street, load_sensing(sensing), controller, 64, seed=0).arrived.mean()

    shipped = Controller.load()
    blind = success("centre", shipped)
    assert success("direct", shipped) > blind > success("centre", Controller(None))


def test_a_network_under_another_name_is_refused(tmp_path):
    shutil.copy(model_path("current"), model_path("history", tmp_path))
    with pytest.raises(InputError, match="holds the network of 'current', not of 'history'"):
        load_sensing("history", tmp_path)
