import numpy as np
import pytest

from carl_nav.method.angles import wrapped
from carl_nav.method.navigator import Navigator, NavigatorSettings
from carl_nav.method.survey.reckoning import SCALE, STIRRING, Reckoner
from carl_nav.sim.plant import Plant
from carl_nav.sim.release import as_believed
from carl_nav.sim.settings import PlantSettings
from flow_fields.flow import Current
from neuromast_core.tank import Tank
from tank_trials.world.surroundings import World

TANK, BATCH, STEP = Tank((4.8, 1.8)), 100, 0.3


def bounce(correcting=True, tank=TANK, misplaced=(0, 0, 0), **settings):
    """Position errors, and the filter, after two minutes of random swimming."""
    rng = np.random.default_rng(0)
    release = np.tile([1.0, 0.2, 1.2], (BATCH, 1))
    still = World(Current(), TANK).around()
    plant = Plant(PlantSettings(**settings), still, release, rng, step=STEP, samples=3)
    navigator = Navigator(NavigatorSettings(policy="random"), BATCH, rng)
    reckoner = Reckoner(as_believed(release, rng) + misplaced, tank, radius=0.06)
    command = np.zeros((BATCH, 3))
    for _ in range(400):
        sensed = plant.advance(command)
        gyro = plant.read_imu()[..., 2].mean(axis=0)
        reckoner.predict(command[:, :2], gyro, np.full(BATCH, STEP))
        if correcting:
            reckoner.strike(sensed.touching & command[:, :2].any(axis=1), sensed.normal_bearing)
            reckoner.keep_inside()
        command = navigator.decide(
            np.zeros((BATCH, 4)), sensed.touching, sensed.normal_bearing, plant.depth
        )
    return reckoner.position - plant.position, reckoner


def test_walls_keep_the_error_small_and_teach_it_the_gyros_scale_and_the_calm():
    error, reckoner = bounce(gyro_scale=1.03)
    assert np.median(np.hypot(*error.T)) < 0.1
    assert np.mean(error**2 < 4 * reckoner.variance) > 0.95
    assert np.median(reckoner.state[:, SCALE]) < 0.995
    assert np.median(reckoner.stirring) < 0.8 * STIRRING
    assert not reckoner.lost.any()


@pytest.mark.parametrize("wrong", [{"tank": Tank((7.2, 2.7))}, {"misplaced": (2, 0.8, 0)}])
def test_a_wrong_tank_or_release_mostly_disagrees_with_the_walls(wrong):
    assert bounce(**wrong)[1].lost.mean() > 0.6


def test_a_camera_overrules_the_release_even_without_a_heading():
    reckoner = Reckoner(np.array([[1.0, 0.5, 0.3]]), TANK, 0.06)
    reckoner.locate(np.array([[3.0, 1.2, np.nan]]))
    np.testing.assert_allclose(reckoner.state[0, :3], [3, 1.2, 0.3], atol=0.01)


def test_without_walls_the_gyro_and_the_speed_lead_it_astray():
    assert np.median(np.hypot(*bounce(correcting=False)[0].T)) > 0.2


def test_a_quarter_circle_ends_where_geometry_says():
    reckoner = Reckoner(np.array([[1.0, 0.5, 0]]), TANK, 0.06)
    for _ in range(50):
        reckoner.predict(np.array([[0.2, 0]]), np.array([0.4]), np.array([np.pi / 2 / 0.4 / 50]))
    np.testing.assert_allclose(reckoner.position, [[1.5, 1.0]], atol=1e-3)
    assert abs(wrapped(reckoner.heading - np.pi / 2)) < 1e-9
