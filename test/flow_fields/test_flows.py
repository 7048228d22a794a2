from itertools import pairwise

import numpy as np
import pytest

from neuromast_core.errors import InputError
from neuromast_core.parameters import validated
from neuromast_core.tank import Obstacle, Tank
from tank_trials.graph.water import Water

OBSTACLES = [{"centre": [1, 1], "diameter": 0.4}, {"centre": [2, 1.3], "size": [0.5, 0.3]}]
TANKS = {
    "box": {},
    "round": {"shape": "round", "tank": [3, 3]},
    "obstacles": {"obstacles": OBSTACLES},
    "both": {"shape": "round", "tank": [3, 3], "obstacles": OBSTACLES},
}
WAKE = {"current": [0.3, 0], "wake": {"centre": [1, 0.9], "diameter": 0.1}}


def divergence(flow, points, nudge=2e-4):
    """Over the size of its terms."""
    terms = [
        (flow.velocity(points + step, 3.0) - flow.velocity(points - step, 3.0))[:, axis]
        for axis, step in enumerate(nudge * np.eye(3))
    ]
    return np.abs(sum(terms)).mean() / np.abs(terms).mean()


def across_outlines(flow, tank, outlines):
    """The greatest speeds through them and along them."""
    pieces = [  # of a box, all but its corners
        np.linspace(start, end, 9)[1:-1] if len(outline) == 5 else [start]
        for outline in outlines
        for start, end in pairwise(outline)
    ]
    points = np.insert(np.vstack(pieces), 2, -0.3, axis=1)
    velocity, (_, normal) = flow.velocity(points, 3.0), tank.distance(points)
    return np.abs((velocity * normal).sum(axis=1)).max(), np.abs(velocity).max()


def test_distances_are_signed_and_normals_lead_into_the_water():
    obstacles = tuple(Obstacle(**each) for each in OBSTACLES)
    points = [[1.5, 2.9, -1], [1.5, 3.1, -1], [1.1, 1, -1], [2, 1.4, -1], [1.5, 2, -1.9]]
    distance, normal = Tank((3, 3), 2, True, obstacles).distance(np.array(points))
    np.testing.assert_allclose(distance, [0.1, -0.1, -0.1, -0.05, 0.1])
    expected = [[0, -1, 0], [0, -1, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
    np.testing.assert_allclose(normal, expected, atol=1e-12)


@pytest.mark.parametrize("name", TANKS)
def test_eddies_have_their_speed_and_no_divergence_and_cross_no_side(name):
    water = Water(**TANKS[name], eddies={"speed": 0.02})
    flow, tank = water.field(1), water.geometry
    points = tank.open_water()[::7]
    many = water.field(1, trials=range(16)).velocity(np.repeat(points[:, None], 16, axis=1), 0.0)
    np.testing.assert_allclose(np.sqrt((many**2).mean(axis=(0, 1))), [0.02, 0.02, 0], rtol=0.2)
    assert np.sqrt((many[..., :2] ** 2).mean()) == pytest.approx(0.02, rel=0.06)
    assert divergence(flow, points) < 0.01
    through, along = across_outlines(flow, tank, tank.outlines())
    assert through < 1e-9 < 0.01 < along


def test_eddies_last_their_lifetime_have_their_size_and_differ_by_trial_and_seed():
    water = Water(tank=[20, 20], eddies={"speed": 0.02, "size": 0.5, "lifetime": 8})
    flow, points = water.field(1, trials=range(400)), np.tile([10.0, 10, 0], (400, 1))
    now = flow.velocity(points, 0.0)

    def likeness(other):
        return np.corrcoef(now[:, 0], other[:, 0])[0, 1]

    assert likeness(flow.velocity(points, 8.0)) == pytest.approx(np.exp(-0.5), abs=0.1)
    assert likeness(flow.velocity(points + np.array([0, 0.5, 0]), 0.0)) < -0.4  # its far side
    assert abs(likeness(np.roll(now, 1, axis=0))) < 0.15
    assert abs(likeness(water.field(2, trials=range(400)).velocity(points, 0.0))) < 0.15
    np.testing.assert_allclose(water.field(1).velocity(points[0], 0.0), now[0], atol=1e-8)


def test_a_current_and_its_wake_go_around_obstacles_without_divergence():
    water = Water(**WAKE, obstacles=OBSTACLES[1:])
    flow, tank = water.field(0), water.geometry
    assert divergence(flow, tank.open_water()) < 0.01
    through, along = across_outlines(flow, tank, tank.outlines()[1:])
    assert through < 1e-4 < 0.2 < along
    np.testing.assert_allclose(flow.velocity(np.array([0.1, 0.2, 0]), 0.0), [0.3, 0, 0], atol=1e-6)


def test_a_wake_sheds_at_its_strouhal_number_and_lacks_the_flux_of_its_drag():
    flow, times = Water(**WAKE).field(0), np.arange(0, 10, 1 / 12)
    section = np.linspace([2, 0, -0.3], [2, 1.8, -0.3], 91)
    velocity = flow.velocity(np.tile(section, (len(times), 1, 1)), times[:, None])
    assert np.abs(np.fft.rfft(velocity[:, 45, 1])).argmax() / 10 == pytest.approx(0.2 * 0.3 / 0.1)
    deficit = (0.3 - velocity[..., 0].mean(axis=0)).sum() * 0.02
    assert deficit == pytest.approx(1.2 * 0.1 * 0.3 / 2, rel=0.01)


def test_flows_add():
    parts = {"current": [0.05, -0.02]}, {"eddies": {"speed": 0.02}}, {"jets": [[1, 1]]}
    whole, points = Water(**parts[0] | parts[1] | parts[2]).field(3), Water().geometry.grid(50, 0.4)
    total = sum(Water(**part).field(3).velocity(points, 2.0) for part in parts)
    np.testing.assert_allclose(whole.velocity(points, 2.0), total)
    np.testing.assert_allclose(whole.upflow(points, 2.0), total[..., 2], atol=1e-6)


def test_random_jets_keep_clear_of_a_round_wall_and_of_obstacles():
    water, rng = Water(**TANKS["both"]), np.random.default_rng(0)
    centres = np.array([water.lay_out("random", rng) for _ in range(20)])
    assert water.geometry.clearance(centres).min() >= 0.3


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"shape": "round"}, "as long as it is wide"),
        (TANKS["round"] | {"jets": [[0.1, 0.1]]}, "outside the round 3.0 m tank"),
        ({"obstacles": OBSTACLES, "jets": [[1, 1]]}, "inside an obstacle"),
        ({"obstacles": [{"centre": [9, 1], "diameter": 1}]}, "obstacle at .* is outside"),
        ({"obstacles": [{"centre": [1, 1]}]}, "a `diameter` for a post"),
        ({"obstacles": [{"centre": [1, 1], "diameter": 20}]}, "fill the tank"),
        ({"obstacles": OBSTACLES[:1] * 2}, "touch"),
        ({"wake": WAKE["wake"]}, "needs a current"),
        ({"eddies": {"size": 1}}, "eddies.speed: a value is required"),
        ({"current": [float("nan"), 0]}, "finite"),
        ({"jets": [{"centre": [1, 1], "direction": [0, 0, 0]}]}, "needs a length"),
        ({"jets": [{"centre": [1, 1], "sped": 1}]}, "did you mean 'speed'"),
        ({"jets": [[1, 1]], "depth": 0.2}, "below the floor"),
    ],
)
def test_water_that_cannot_be_built_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        validated(Water, given, "water")
