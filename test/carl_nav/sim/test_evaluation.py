import numpy as np
import pytest

from carl_nav.sim.evaluation import evaluate
from trials import scenario


@pytest.mark.parametrize(
    ("policy", "low", "high"), [("random", 0.11, 0.17), ("gradient", 0.31, 0.40)]
)
def test_success_is_near_the_papers(policy, low, high):
    result = evaluate(scenario("plant.release=null", policy=policy, seed=11), trials=150)
    assert result.success.trials > 2000
    assert low < result.success.rate < high


def test_a_seed_repeats_and_another_differs():
    def times(seed):
        return evaluate(scenario(seed=seed, duration=200), 30, layout="random").times_to_all

    np.testing.assert_array_equal(times(1), times(1))
    assert (times(1) != times(2)).any()


def test_jets_that_are_off_leave_gradient_no_better_than_random():
    assert evaluate(scenario("water.jet.speed=0", seed=3), trials=100).success.rate < 0.17
