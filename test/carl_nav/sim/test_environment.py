import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from carl_nav.method.policies import ACTIONS, Gradient
from carl_nav.sim.environment import PlumeEnv, Swims, as_in_the_paper, settings_of
from carl_nav.sim.evaluation import evaluate
from neuromast_core.errors import InputError
from tank_trials.graph.loading import read_scenario
from tank_trials.graph.overrides import Overrides
from trials import scenario

STRAIGHT = 2


@pytest.mark.filterwarnings("error")
def test_environment_passes_gymnasiums_check():
    check_env(gymnasium.make("carl_nav.sim.environment:CarlPlume-v0").unwrapped)


def test_an_episode_ends_at_a_wall_and_the_next_starts_there():
    env = PlumeEnv()
    env.reset(seed=1)
    for _ in range(3):
        ended = False
        while not ended:
            *_, ended, _, info = env.step(STRAIGHT)
        x, y = info["position"]
        assert min(x, y, 4.8 - x, 1.8 - y) == pytest.approx(0.06)
        np.testing.assert_array_equal(env.reset()[1]["position"], (x, y))


def test_each_action_swims_in_its_direction():
    swims = Swims(scenario("plant.carried=false"), len(ACTIONS), np.random.default_rng(0))
    swims.step(ACTIONS)
    forward, left, _ = swims.plant.in_body_frame(swims.plant.velocity).T
    np.testing.assert_allclose(np.arctan2(left, forward), ACTIONS, atol=1e-9)


def test_mean_return_is_the_success_that_evaluate_finds():
    trial = scenario("plant.release=null", policy="gradient", duration=150)
    policy = Gradient(settings_of(trial)[2])
    swims = Swims(trial, 200, np.random.default_rng(0))
    running, returns = np.zeros(200), []
    for _ in range(500):
        outcome = swims.step(policy.steer(swims.observation))
        running += outcome.found
        returns.extend(running[outcome.ended])
        running[outcome.ended] = 0
    assert set(returns) == {0, 1}
    assert np.mean(returns) == pytest.approx(evaluate(trial, 200).success.rate, abs=0.04)


def test_the_first_step_off_a_wall_is_straight_whatever_is_asked():
    swims, departures = Swims(scenario("plant.carried=false"), 50, np.random.default_rng(0)), []
    for _ in range(40):
        was_at_wall = swims.at_wall
        swims.step(np.full(50, ACTIONS[-1]))
        departures.extend(
            swims.plant.in_body_frame(swims.plant.velocity)[was_at_wall & ~swims.at_wall]
        )
    assert len(departures) > 20
    np.testing.assert_allclose(np.array(departures)[:, 1], 0, atol=1e-9)


def test_a_faulty_pair_reads_zero():
    env = PlumeEnv(scenario("plant.faults=[{sensor: left exposed, kind: dead}]"))
    env.reset(seed=0)
    np.testing.assert_array_equal(env.step(STRAIGHT)[0] == 0, [False, True, False, False])


def test_a_mission_for_the_board_is_learned_as_any_other():
    env = PlumeEnv(read_scenario("plume", Overrides(settings=["navigator.onboard=true"])))
    before = env.reset(seed=0)[1]["position"]
    assert (env.step(STRAIGHT)[4]["position"] != before).all()


def test_water_without_jets_is_refused():
    with pytest.raises(InputError, match="no jets"):
        PlumeEnv(scenario("water.jets=[]")).reset()


@pytest.mark.parametrize(
    ("settings", "carried"),
    [((), False), (("plant.carried=true",), True), (("water.current=[0.01, 0]",), True)],
)
def test_the_papers_studies_leave_out_drift_unless_it_is_asked_for(settings, carried):
    trial = as_in_the_paper(read_scenario("plume", Overrides(settings=settings)))
    assert settings_of(trial)[0].carried == carried
