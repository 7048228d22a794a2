import numpy as np

from carl_nav.method.angles import wrapped
from carl_nav.method.navigator import Navigator, NavigatorSettings
from carl_nav.method.survey.reckoning import Reckoner
from carl_nav.sim.plant import Plant
from carl_nav.sim.release import as_believed
from carl_nav.sim.settings import PlantSettings
from flow_fields.flow import Current
from flow_fields.tank import Tank
from tank_trials.world.surroundings import World

TANK, BATCH, STEP = (4.8, 1.8), 100, 0.3


def bounce(correcting):
    """Position errors, and the filter's own variances, after two minutes of random swimming."""
    rng = np.random.default_rng(0)
    release = np.tile([1.0, 0.2, 1.2], (BATCH, 1))
    still = World(Current(), Tank(TANK)).around()
    plant = Plant(PlantSettings(), still, release, rng, step=STEP, samples=3)
    navigator = Navigator(NavigatorSettings(policy="random"), BATCH, rng)
    reckoner = Reckoner(as_believed(release, rng), TANK, radius=0.06)
    command = np.zeros((BATCH, 3))
    for _ in range(400):
        sensed = plant.advance(command)
        gyro = plant.read_imu()[..., 2].mean(axis=0)
        reckoner.predict(command[:, :2], gyro, np.full(BATCH, STEP))
        if correcting:
            reckoner.strike(sensed.touching & command[:, :2].any(axis=1), sensed.normal_bearing)
        command = navigator.decide(np.zeros((BATCH, 4)), sensed.touching, sensed.normal_bearing)
    return reckoner.position - plant.position, reckoner.variance


def test_walls_keep_the_error_to_centimetres_and_the_filter_knows_its_error():
    error, variance = bounce(correcting=True)
    assert np.median(np.hypot(*error.T)) < 0.08
    assert np.mean(error**2 < 4 * variance) > 0.95
    assert np.median(np.sqrt(variance)) < 0.06


def test_without_walls_the_gyro_and_the_speed_lead_it_astray():
    assert np.median(np.hypot(*bounce(correcting=False)[0].T)) > 0.25


def test_a_quarter_circle_ends_where_geometry_says():
    reckoner = Reckoner(np.array([[1.0, 0.5, 0]]), TANK, 0.06)
    for _ in range(50):
        reckoner.predict(np.array([[0.2, 0]]), np.array([0.4]), np.array([np.pi / 2 / 0.4 / 50]))
    np.testing.assert_allclose(reckoner.position, [[1.5, 1.0]], atol=1e-3)
    assert abs(wrapped(reckoner.heading - np.pi / 2)) < 1e-9
