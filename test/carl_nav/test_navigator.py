import numpy as np
import pytest

from carl_nav.method.angles import wrapped
from carl_nav.method.navigator import Navigator, NavigatorSettings
from neuromast_core.errors import InputError
from trials import in_process, run_scenario


def navigator(batch=1, **settings):
    return Navigator(NavigatorSettings(**settings), batch, np.random.default_rng(0))


def direction(left, right, **settings):
    pressure = np.array([[0, left, 0, right]], float)
    forward, leftward, _ = navigator(**settings).decide(
        pressure, np.zeros(1, bool), *np.zeros((2, 1))
    )[0]
    assert np.hypot(forward, leftward) == pytest.approx(0.2)
    return round(np.degrees(np.arctan2(leftward, forward)))


@pytest.mark.parametrize(
    ("left", "right", "degrees"), [(131, 100, 60), (0, 31, -60), (29, 0, 0), (np.nan, 99, 0)]
)
def test_gradient_swims_towards_a_difference_of_twice_the_noise(left, right, degrees):
    assert direction(left, right, policy="gradient") == degrees


def test_the_threshold_follows_the_swimming_noise():
    assert direction(50, 0, swimming_noise=30) == 0
    assert direction(61, 0, swimming_noise=30) == 60


def test_random_ignores_the_flow():
    assert direction(500, 0, policy="random") == 0


def test_a_wall_costs_under_two_seconds_and_leaves_the_robot_facing_open_water():
    batch = 500
    bearing = np.random.default_rng(1).uniform(-np.pi, np.pi, batch)
    pilot, touching = navigator(batch), np.ones(batch, bool)
    turned, delay = np.zeros(batch), np.zeros(batch)
    for _ in range(7):
        command = pilot.decide(np.zeros((batch, 4)), touching, bearing - turned, np.zeros(batch))
        assert np.abs(command[:, 2]).max() <= 3.5 + 1e-9
        turned += 0.3 * command[:, 2]
        touching &= command[:, 0] == 0
        delay += 0.3 * touching
    assert not touching.any()
    assert delay.max() <= 1.5 + 1e-9
    off_normal = wrapped(turned - bearing)
    assert np.abs(off_normal).max() <= 1.3
    assert off_normal.std() == pytest.approx(1.3 / np.sqrt(3), rel=0.1)


@pytest.mark.parametrize(("policy", "words"), [("InDegrees", "in degrees"), ("Lost", "to nan")])
def test_a_policy_that_gives_no_direction_ends_a_trial_or_an_evaluation(tmp_path, policy, words):
    result = run_scenario(tmp_path / "run", policy=f"own_nodes:{policy}", duration=1)
    assert result.outcome == "failed"
    assert words in result.failure
    with pytest.raises(InputError, match=f"own_nodes:{policy}.*{words}"):
        in_process(
            "plume", "evaluate", f"--policy=own_nodes:{policy}", "--trials=2", "--duration=2"
        )
