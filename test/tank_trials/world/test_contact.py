"""Bodies stop at the tank and at each other, whatever the step."""

import numpy as np
import pytest

from carl_nav.sim.evaluation import evaluate
from flow_fields.flow import Current
from neuromast_core.errors import InputError
from neuromast_core.tank import Obstacle, Tank
from tank_trials.analysis.findings import Series
from tank_trials.analysis.in_water import count_contacts
from tank_trials.graph.water import Water
from tank_trials.world.ball import Ball
from tank_trials.world.body import Fixed
from tank_trials.world.surroundings import World
from trials import scenario

RADIUS, BATCH = 0.1, 40
STEPS = (0.01, 0.3, 3.0)
# A sheet 5 mm thick across a round tank, with gaps at its ends that are too narrow to pass.
DIVIDED = Tank((3, 3), 1, True, (Obstacle(centre=(1.5, 1.5), size=(0.005, 2.7)),))


def coasting(world, name, release, velocity):
    """With next to no drag, and nothing to drive it."""
    ball = Ball(world.around(name), np.broadcast_to(release, velocity.shape), RADIUS, lag=1e6)
    ball.advance(velocity * 1e15, np.zeros(len(velocity)), 1e-9)
    world.enter(name, ball)
    return ball


def coast(ball, step):
    """The speeds before and after."""
    before = np.linalg.norm(ball.velocity, axis=1)
    ball.advance(np.zeros(ball.velocity.shape), np.zeros(len(before)), step)
    return before, np.linalg.norm(ball.velocity, axis=1)


@pytest.mark.parametrize("step", STEPS)
def test_no_ball_gains_speed_or_passes_a_wall_a_sheet_or_another(step):
    rng, world = np.random.default_rng(0), World(Current(), DIVIDED)
    balls = [
        coasting(world, f"ball{y}", [1.3, y, -0.5], rng.normal([1, 0, 0], 1, (BATCH, 3)))
        for y in (1.3, 1.55, 1.8)
    ]
    start = np.linalg.norm(balls[0].velocity, axis=1)
    for _ in range(min(round(3 / step) + 1, 30)):
        for ball in balls:
            before, after = coast(ball, step)
            assert (after <= before + 1e-12).all()
            assert DIVIDED.distance(ball.position)[0].min() > RADIUS - 2e-4
            assert (ball.position[:, [0, 2]] < [1.5, 2e-4]).all()
            for other in (other for other in balls if other is not ball):
                assert np.linalg.norm(ball.position - other.position, axis=1).min() > 0.2 - 2e-4
    assert np.mean(after < 0.95 * start) > 0.5


@pytest.mark.parametrize("step", STEPS)
def test_two_that_meet_head_on_stop_touching_and_do_not_change_places(step):
    world = World(Current(), Tank((9, 2)))
    left = coasting(world, "left", [4, 1, -1], np.array([[2.0, 0, 0]]))
    right = coasting(world, "right", [5, 1, -1], np.array([[-2.0, 0, 0]]))
    for _ in range(round(0.3 / step) + 2):
        coast(left, step), coast(right, step)
    assert right.position[0] - left.position[0] == pytest.approx([2 * RADIUS, 0, 0], abs=1e-5)
    assert np.abs([left.velocity, right.velocity]).max() < 1e-9


@pytest.mark.parametrize("step", STEPS)
def test_a_ball_slides_along_a_wall_without_friction_or_bounce(step):
    ball = coasting(World(Current(), Tank((9, 2))), "", [1, 0.12, -1], np.array([[0.3, -0.4, 0]]))
    for _ in range(steps := round(0.1 / step) + 1):
        coast(ball, step)
    assert ball.position[0] == pytest.approx([1 + 0.3 * steps * step, RADIUS, -1], abs=1e-4)
    assert ball.velocity[0] == pytest.approx([0.3, 0, 0], abs=1e-4)


def test_a_neutral_ball_follows_the_flow():
    from scipy.integrate import solve_ivp

    water = Water(tank=(4, 4), eddies={"speed": 0.05})
    flow, start = water.field(1), np.array([2, 2, -1.0])
    ball = Ball(World(flow, water.geometry).around(), start[None], RADIUS, lag=2)
    for _ in range(100):
        coast(ball, 0.1)
    path = solve_ivp(lambda t, x: flow.velocity(x[None], t)[0], (0, 10), start, rtol=1e-7).y
    assert np.linalg.norm(path[:, -1] - start) > 0.1
    assert ball.position[0] == pytest.approx(path[:, -1], abs=1e-3)


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ([1.0, 1.4, -0.5], "first and second are released on top of each other"),
        ([1.45, 1.0, -0.5], "second is released partly outside the water"),
        ([0.3, 0.3, -0.5], "outside the water"),
        ([1.0, 1.0, -0.95], "outside the water"),
        ([1.0, 1.0, 0.05], "outside the water"),
    ],
)
def test_a_body_is_not_released_inside_anything(place, message):
    world = World(Current(), DIVIDED)
    world.enter("first", Fixed(np.array([[1.0, 1.5, -0.5]]), RADIUS))
    with pytest.raises(InputError, match=message):
        world.enter("second", Fixed(np.array([place]), RADIUS))


def test_the_carls_of_a_batch_meet_and_never_overlap():
    crowd = scenario("water.tank=[1.2, 0.8]", "plant.holding_flow=9", robots=4, duration=20)
    closest = evaluate(crowd, 30).closest
    # Each step is taken in turn, so paths that are drawn at the same time can cut a corner.
    assert np.median(closest) == pytest.approx(0.12, abs=0.03)
    assert closest.min() > 0.06


def test_a_touch_that_chatters_is_one_contact():
    times, touching = [0.1, 1.0, 1.1, 1.2, 2.0, 3.0], [0, 1, 0, 1, 0, 1]
    assert count_contacts(Series(np.array(times), np.array(touching)[:, None])) == 2
    assert count_contacts(Series(np.array([0.1]), np.zeros((1, 1)))) == 0
