import numpy as np
import pytest

from carl_nav.sim.batches import batch_size
from carl_nav.sim.evaluation import evaluate
from neuromast_core.errors import InputError
from trials import in_process, scenario


@pytest.mark.parametrize(
    ("policy", "low", "high"),
    [("random", 0.11, 0.17), ("gradient", 0.31, 0.40), ("ddqn", 0.32, 0.42)],
)
def test_success_is_near_the_papers(policy, low, high):
    settings = "plant.release=null", "plant.carried=false"
    result = evaluate(scenario(*settings, policy=policy, seed=11, duration=150), 230)
    assert result.success.trials > 2000
    assert low < result.success.rate < high


def test_a_seed_repeats_and_another_differs():
    def finds(seed):
        return evaluate(scenario(seed=seed, duration=20), 30, layout="random").found

    np.testing.assert_array_equal(finds(1), finds(1))
    assert not np.array_equal(finds(1), finds(2))


def test_a_trial_that_ends_before_every_jet_is_entered_is_told_as_such():
    result = evaluate(scenario(duration=3), trials=2)
    assert "in 3 s on average or more, since 100.0% of trials ended first" in str(result)


def test_jets_that_are_off_leave_gradient_no_better_than_random():
    assert (
        evaluate(
            scenario("water.jet.speed=0", "plant.release=null", seed=3, duration=100), 200
        ).success.rate
        < 0.17
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--trials 1000000 --robots 32", "trials × robots × duration"),
        ("--trials 1 --robots 32 --duration 600000", "8,000,000 decisions"),
        ("--set navigator.policy=ddqn", "takes the place of the policy random"),
        ("--set plant.release=[9,1,0]", "inside the 4.8 × 1.8 m tank"),
        ("--set plant.release=[1,1,90]", "is 90 in degrees"),
        ("--set navigator.survey.release=[40,10,0]", "outside the 4.8 × 1.8 m tank"),
        ("--policy random,ddqn --trials 100000 --set navigator.model=gone", "no model file"),
    ],
)
def test_what_cannot_be_evaluated_is_refused_before_any_policy_runs(arguments, message):
    with pytest.raises(InputError, match=message):
        in_process("plume", "evaluate", *arguments.split())


def test_fleets_and_large_surveys_are_stepped_in_smaller_batches():
    usual = batch_size(scenario(policy="survey"))
    assert batch_size(scenario(robots=10)) == usual // 10
    assert batch_size(scenario("water.tank=[30, 30]", policy="survey")) < usual // 10


def test_a_survey_finds_every_jet_that_it_enters_and_has_no_success_rate():
    result = evaluate(scenario("plant.carried=false", policy="survey", duration=150), trials=4)
    assert not result.cut_short.any()
    assert result.metrics["finds_per_hour"] >= 3 * 3600 / 150
    assert result.metrics["success"] is None
