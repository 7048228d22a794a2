"""CARL in moving water, and in tanks that are not empty boxes, in `sim` and in `sil`."""

import numpy as np
import pytest

from carl_nav.sim.evaluation import evaluate
from carl_nav.sim.swimmer import Swimmer
from neuromast_core.errors import InputError
from tank_trials.graph.loading import read_scenario
from tank_trials.graph.overrides import Overrides
from tank_trials.world.surroundings import World

STEP = 0.3
BACKENDS = pytest.mark.parametrize("backend", ["sim", "sil"])
ROUND = "water.shape=round", "water.tank=[2, 2]"
POST = "water.obstacles=[{centre: [1, 1], diameter: 0.3}]"


def scenario(*settings, backend="sim", **overrides):
    return read_scenario("plume", Overrides(backend=backend, settings=settings, **overrides))


def swimmer(backend, release, *settings):
    trial = scenario("water.jets=[]", "navigator.policy=random", *settings, backend=backend)
    world = World(trial.water.field(0), trial.water.geometry)
    release, rng = np.array(release, float).reshape(-1, 3), np.random.default_rng(0)
    return Swimmer(trial, "carl1", world.around(), release, [], rng), world


def drive(robot, command, steps):
    """The places, pressures and IMU readings of each step."""
    rows = []
    for _ in range(steps):
        sensed = robot.plant.advance(np.array([command], float))
        rows.append((robot.body.position[0].copy(), sensed.pressures, robot.plant.read_imu()))
    return [np.array(column) for column in zip(*rows, strict=True)]


@BACKENDS
def test_a_current_adds_its_drift_to_the_path_and_nothing_to_the_sensors(backend):
    current = np.array([0.3, -0.1])
    still, moving = (
        drive(swimmer(backend, [5, 5, 1], "water.tank=[10, 10]", *more)[0], [0.2, 0.05, 0.5], 15)
        for more in ((), (f"water.current={current.tolist()}",))
    )
    drift = np.outer(STEP * np.arange(1, 16), current)
    assert np.ptp(still[0], axis=0).max() > 0.3
    np.testing.assert_allclose(moving[0], still[0] + drift, atol=1e-3)
    np.testing.assert_allclose(moving[1], still[1], atol=1)
    np.testing.assert_allclose(moving[2], still[2], atol=2e-3)


@BACKENDS
def test_with_its_thrusters_off_it_follows_the_water_round_an_eddy(backend):
    eddies = "water.eddies={speed: 0.03, size: 2, lifetime: 1000}"
    robot, world = swimmer(backend, [5, 5, 0], "water.tank=[10, 10]", eddies)
    path, water = drive(robot, [0, 0, 0], 60)[0], np.array([5.0, 5, 0])
    for time in np.arange(0, 60 * STEP, 0.05):
        water += 0.05 * world.flow.velocity(water, time)
    assert np.linalg.norm(path[-1] - water[:2]) < 0.05 * np.linalg.norm(water[:2] - 5)


@BACKENDS
@pytest.mark.parametrize("carried", [True, False])
def test_its_pairs_feel_its_own_rising_except_in_the_papers_setting(backend, carried):
    robot, _ = swimmer(backend, [1, 1, 0], f"plant.carried={carried}", "plant.noise=0")
    level = drive(robot, [0.01, 0, 0], 30)[1][-1]
    for _ in range(8):
        rising = robot.plant.advance(np.array([[0.01, 0, 0]]), np.array([True])).pressures
    before, after = ((each[..., :4] - each[..., 4:]).mean() for each in (level, rising))
    speed = robot.body.velocity[0, 2]
    assert speed > 0.04
    assert after - before == pytest.approx(-carried * 998 / (2 * 0.301) * speed**2, abs=1.5)


@BACKENDS
@pytest.mark.parametrize(("settings", "end"), [(ROUND, 1.94), ((POST,), 0.79)])
def test_it_stops_at_a_round_wall_or_a_post_and_feels_it_ahead(backend, settings, end):
    robot, _ = swimmer(backend, [end - 0.4, 1, 0], *settings, "plant.bearing_error=0")
    for _ in range(12):
        if (sensed := robot.plant.advance(np.array([[0.2, 0, 0]]))).touching[0]:
            break
    assert robot.body.position[0] == pytest.approx([end, 1], abs=0.02)
    assert abs(sensed.normal_bearing[0]) == pytest.approx(np.pi, abs=0.2)


@BACKENDS
def test_it_keeps_swimming_about_a_round_tank_and_never_enters_a_solid(backend):
    robot, world = swimmer(backend, [[0.4, 1, 0.3]] * 4, *ROUND, POST, "water.eddies.speed=0.03")
    path = []
    for step in range(120):
        robot.step(step * STEP, {})
        path.append(robot.body.position.copy())
    assert world.tank.clearance(np.array(path)).min() == pytest.approx(0.06, abs=1e-3)
    assert np.linalg.norm(np.diff(path[60:], axis=0), axis=2).sum(axis=0).min() > 1.5


def test_a_jets_eddies_seldom_pass_for_a_wall_on_the_board():
    robot, _ = swimmer("sil", [[2, 0.9, 0]] * 12, "water.jets=[[2.6, 0.9], [3.2, 0.9]]")
    felt = [robot.step(step * STEP, {})[0].touching for step in range(25)]
    assert np.any(felt, axis=0).sum() <= 2


@pytest.mark.parametrize(
    ("policy", "low", "high"), [("random", 0.11, 0.17), ("gradient", 0.31, 0.4)]
)
def test_carried_it_scores_as_in_the_papers_tank(policy, low, high):
    assert low < evaluate(scenario(policy=policy, seed=5, duration=120), 600).success.rate < high


@pytest.mark.parametrize(
    ("settings", "backend", "message"),
    [
        ((*ROUND, "navigator.onboard=true"), "sil", "mission .* cannot work in a round tank"),
        ((POST, "navigator.onboard=true"), "sil", "mission .* cannot work around an obstacle"),
        (("plant.carried=false", "water.current=[0.1, 0]"), "sim", "water.current would do"),
        (("plant.carried=false", "water.eddies.speed=0.1"), "sil", "water.eddies would do"),
        (("water.depth=0.33",), "sim", "in the floor"),
    ],
)
def test_water_that_it_cannot_work_in_or_feel_is_refused(settings, backend, message):
    with pytest.raises(InputError, match=message):
        swimmer(backend, [0.5, 1, 0], *settings)
