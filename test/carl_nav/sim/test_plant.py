import numpy as np
import pytest

from carl_nav.method.navigator import Navigator, NavigatorSettings
from carl_nav.method.pitot import LEFT, RIGHT, Pitot, PitotSettings, pitot_speed
from carl_nav.sim.plant import Plant
from carl_nav.sim.settings import PlantSettings
from flow_fields.turbulent_jets import JetProfile, TurbulentJets
from neuromast_core.tank import Tank
from tank_trials.world.surroundings import World

CREEP = [1e-9, 0, 0]  # motors on, going nowhere


def plant(pose=(1, 1, 0), jets=(), batch=1, step=0.1, samples=10, **settings):
    rng = np.random.default_rng(0)
    water = TurbulentJets(np.reshape(jets, (-1, 2)), JetProfile(turbulence=0), rng)
    release = np.tile(np.array(pose, float), (batch, 1))
    settings = PlantSettings(**{"speed_error": 0, "carried": False} | settings)
    return Plant(
        settings, World(water, Tank((4.8, 1.8))).around(), release, rng, step=step, samples=samples
    )


def swim(robot, command, steps=1):
    return [robot.advance(np.tile(command, (len(robot.depth), 1)) * 1.0) for _ in range(steps)]


def readings(robot, step, command, steps):
    pitot = Pitot(PitotSettings(), len(robot.depth), step)
    sensed = swim(robot, [0, 0, 0], round(0.6 / step)) + swim(robot, command, steps)
    return [pitot.update(s.pressures, s.touching, s.thrusting) for s in sensed][-steps:]


@pytest.mark.parametrize("depth", [0.05, 1.05])
def test_sensors_read_an_atmosphere_plus_9_8_kilopascals_a_metre(depth):
    pressures = swim(plant(depth=depth, batch=50), [0, 0, 0])[0].pressures
    assert pressures.mean() == pytest.approx(101_325 + 9790 * depth, abs=15)


def test_each_sensor_has_its_own_offset_and_the_datasheets_noise_at_rest():
    pressures = np.concatenate([s.pressures for s in swim(plant(batch=50), [0, 0, 0], 10)])
    assert pressures.mean(axis=0).std() == pytest.approx(75, rel=0.1)
    assert pressures.std(axis=0).mean() == pytest.approx(2.4, rel=0.05)


@pytest.mark.parametrize(("step", "samples"), [(0.1, 10), (0.3, 3), (0.3, 1)])
def test_a_swimming_pair_has_15_pascals_of_noise_at_any_step(step, samples):
    robot = plant(batch=1000, step=step, samples=samples)
    assert readings(robot, step, CREEP, 4)[-1].dynamic_pressure.std() == pytest.approx(15, rel=0.04)


def test_the_pair_over_a_jets_centre_reads_its_speed_and_the_far_pair_less():
    robot = plant(pose=(1, 1, np.pi / 2), jets=[(0.94, 1)], noise=0)
    pressure = readings(robot, 0.1, CREEP, 4)[-1].dynamic_pressure[0]
    speed = pitot_speed(pressure, PitotSettings())
    assert speed[LEFT] == pytest.approx(0.58, abs=0.005)
    assert speed[RIGHT] == pytest.approx(0.58 * 0.5 ** (0.12 / 0.15) ** 2, abs=0.005)


@pytest.mark.parametrize(("miss", "least", "most"), [(0, 0.03, 0.1), (0.2, 0, 1e-9)])
def test_only_a_jets_core_lifts_the_robot_and_it_dives_again(miss, least, most):
    robot = plant(jets=[(2, 1 + miss)])
    depths = [swim(robot, [0.2, 0, 0]) and robot.depth[0] for _ in range(120)]
    assert least <= 0.3 - min(depths) <= most
    assert depths[-1] == pytest.approx(0.3, abs=1e-3)


def test_speed_and_turn_rate_are_limited():
    robot = plant()
    swim(robot, [9, 0, 0], 10)
    swim(robot, [0, 0, 99], 2)
    np.testing.assert_allclose([*robot.position[0], robot.heading[0]], [1.3, 1, 0.7])


def test_a_wall_stops_the_robot_and_is_felt_from_its_direction():
    robot = plant(pose=(1, 1.65, np.pi / 4), bearing_error=0)
    sensed = swim(robot, [0.2, 0, 0], 10)
    assert [s.touching[0] for s in sensed] == [False] * 6 + [True] * 4
    assert robot.position[0, 1] == pytest.approx(1.74)
    assert sensed[-1].normal_bearing[0] == pytest.approx(-3 * np.pi / 4)


def test_the_imu_follows_rep_145_with_gravity_up_and_left_turns_positive():
    robot = plant(pose=(1, 1, 2.0))
    swim(robot, [0, 0, 1.0])
    np.testing.assert_allclose(robot.read_imu().mean(axis=0)[0], [0, 0, 1, 0, 0, 9.81], atol=0.03)
    swim(robot, [0.2, 0, 0])
    assert robot.read_imu()[:, 0, 3].mean() == pytest.approx(0.2 / 0.1, abs=0.05)


def test_drift_raises_no_plume_detection():
    batch, step = 50, 0.3
    robot = plant(batch=batch, step=step, samples=3, drift=0.05, noise=0)
    pitot = Pitot(PitotSettings(), batch, step)
    navigator = Navigator(NavigatorSettings(), batch, np.random.default_rng(0))
    command = np.zeros((batch, 3))
    for _ in range(1200):  # untared, the sides of two robots in five would by then differ by 30 Pa
        sensed = robot.advance(command)
        pressure = pitot.update(
            sensed.pressures, sensed.touching, sensed.thrusting
        ).dynamic_pressure
        command = navigator.decide(pressure, sensed.touching, sensed.normal_bearing, robot.depth)
        assert not command[:, 1].any()
