import numpy as np

from flow_observer.method.controller import Controller
from flow_observer.method.sensing import load_sensing
from flow_observer.sim import evaluation
from flow_observer.sim.environment import WakeEnv
from flow_observer.sim.plant import Outcome


def test_a_seed_fixes_observations_that_lie_in_their_space(street):
    env = WakeEnv(street, 8)
    first, again, other = (env.reset(seed=seed)[0] for seed in (1, 1, 2))
    assert first in env.observation_space
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_shipped_residual_earns_more_than_the_prior_and_missions_are_replaced(street):
    def earned(policy):
        env, total, arrivals = WakeEnv(street, 32, hold=3), 0, 0
        observation, _ = env.reset(seed=0)
        for _ in range(100):
            observation, reward, ended, _, info = env.step(policy(observation))
            assert (env.plant.outcome == Outcome.UNDER_WAY).all()
            assert ("final_obs" in info) == ended.any()
            total, arrivals = total + reward.sum(), arrivals + (info["outcome"] == 1).sum()
        return np.array([total, arrivals])

    assert (earned(Controller.load().residual) > earned(lambda _: np.zeros((32, 1)))).all()


def test_a_missions_noise_does_not_depend_on_when_others_end(street):
    def noise(controller):
        rng = np.random.default_rng(0)
        missions = evaluation.draw_missions(12, street.duration, rng)
        swim = evaluation.swim(street, missions, load_sensing("direct"), controller, rng)
        return {
            (moment.time, row): error
            for moment in swim
            for row, error in zip(moment.rows, (moment.measured - moment.truth)[:, 0], strict=True)
        }

    one, other = noise(Controller.load()), noise(Controller(None))
    assert one.keys() != other.keys()
    assert max(abs(one[key] - other[key]) for key in one.keys() & other.keys()) < 1e-12


def test_every_mission_of_several_batches_is_swum(street, monkeypatch):
    monkeypatch.setattr(evaluation, "BATCH", 4)
    results = evaluation.evaluate(street, load_sensing("direct"), Controller.load(), 6, seed=0)
    assert sum(results.metrics["outcomes"].values()) == 6
