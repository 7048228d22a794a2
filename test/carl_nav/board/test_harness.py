"""The firmware swimming the plume, faster than real time. bench/firmware.py has longer runs."""

import numpy as np
import pytest

from carl_nav.board.orders import write_orders
from carl_nav.method.policies import SHIPPED_MODEL
from carl_nav.method.q_network import QNetwork
from carl_nav.method.survey.legs import STANDOFF, plan_legs
from carl_nav.method.survey.settings import SurveySettings
from carl_nav.onboard import board_of, orders_for
from carl_nav.sim.depth_keeping import depth_keeping
from carl_nav.sim.evaluation import evaluate
from carl_nav.sim.harness import Harness
from carl_nav.sim.harness_build import built_harness
from carl_nav.sim.swimmer import Swimmer
from neuromast_core.errors import InputError
from tank_trials.world.surroundings import World
from trials import scenario

ONBOARD = "navigator.onboard=true"


def swimmer(trial, batch=1):
    release = np.tile(trial.robots["carl1"].nodes["plant"].release, (batch, 1))
    world = World(trial.water.field(0), trial.water.geometry)
    return Swimmer(trial, "carl1", world.around(), release, [], np.random.default_rng(0))


def success(policy, *settings):
    trial = scenario(*settings, backend="sil", policy=policy, duration=90)
    return evaluate(trial, 40).success.rate


def test_the_gradient_rule_finds_far_more_jets_than_random_tethered_and_on_board():
    """Runs this short know the ratio, which is 2.2, only to about a fifth."""
    random = success("random", ONBOARD)
    assert min(success("gradient"), success("gradient", ONBOARD)) > 1.5 * random > 0


def test_depth_holds_within_2_cm_outside_the_cores_and_a_core_lifts_it_by_several():
    kept = depth_keeping(scenario(ONBOARD, backend="sil", duration=80), "carl1", 16)
    assert kept.errors.max() < 0.02
    assert len(kept.lifts) > 10
    assert 0.03 < np.median(kept.lifts) < 0.1


def test_its_noise_while_swimming_is_that_of_sim():
    noise = {}
    for backend in ("sim", "sil"):
        still = "water.jets=[]", "plant.carried=false"  # or the pairs would feel the first dive
        robots = swimmer(scenario(*still, backend=backend, policy="random"), batch=16)
        readings = [robots.step(0, {})[1].dynamic_pressure for _ in range(16)]
        noise[backend] = np.std(readings[2:])
    assert noise["sil"] == pytest.approx(noise["sim"], rel=0.1)
    assert noise["sil"] == pytest.approx(15, rel=0.1)


def test_the_shipped_network_chooses_the_same_actions_on_board():
    trial = scenario(ONBOARD, backend="sil", policy="ddqn")
    nodes, rng = trial.robots["carl1"].nodes, np.random.default_rng(0)
    water = World(trial.water.field(0), trial.water.geometry).around()
    harness = Harness(nodes["plant"], nodes["harness"], water, np.ones((1, 3)), rng)
    harness.order([orders_for(trial, "carl1")])
    pressures = rng.normal(0, 15, (5000, 4)) + rng.exponential(60, (5000, 4))
    pressures[::100, 1] = np.nan
    wanted = QNetwork.load(SHIPPED_MODEL).steer(pressures)
    np.testing.assert_allclose(harness.steer(pressures), wanted, atol=1e-6)
    assert len(np.unique(wanted)) > 2


def test_an_onboard_survey_enters_the_jets_and_they_are_placed_afterwards():
    trial = scenario(ONBOARD, "plant.carried=false", backend="sil", policy="survey", duration=200)
    result = evaluate(trial, 6)
    assert result.metrics["sources_per_trial"] > 2.4
    assert result.metrics["source_error_m"] < 0.15


@pytest.mark.parametrize(
    ("tank", "release"),
    [((4.8, 1.8), (1, 0.1, 0)), ((4.8, 1.8), (4, 1.7, 0)), ((1, 3), (0.2, 2, 0))],
)
def test_a_surveys_legs_cross_the_whole_tank_and_come_round(tank, release):
    legs = plan_legs(SurveySettings(release=release), tank)
    along = int(np.argmax(tank))
    lanes = release[along] + np.cumsum(legs[::2, along])
    assert lanes[-1] == pytest.approx(lanes[0])
    assert np.diff(np.sort([0, *lanes, tank[along]])).max() <= 0.48
    assert 0.2 < lanes.min() < lanes.max() < tank[along] - 0.2
    crossings = legs[1::2, 1 - along]
    assert (np.abs(crossings) > min(tank)).all()
    np.testing.assert_allclose(legs[2::2, 1 - along], -STANDOFF * np.sign(crossings))
    assert (np.sign(crossings) == -np.sign(np.roll(crossings, 1))).all()


def test_orders_too_large_for_the_board_are_refused():
    trial = scenario(backend="sil")
    nodes = trial.robots["carl1"].nodes
    with pytest.raises(InputError, match="has room for 64,000"):
        write_orders(
            board_of(trial, "carl1"), nodes["pitot"], nodes["navigator"], (1, 1), 0, "x" * 64_000
        )


def test_a_missing_compiler_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("CXX", str(tmp_path / "c++"))
    monkeypatch.setenv("NEUROMAST_CACHE", str(tmp_path))
    with pytest.raises(InputError, match="install g"):
        built_harness()
