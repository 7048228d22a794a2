"""The survey as a whole, over batches of simulated trials."""

import numpy as np
import pytest

from carl_nav.sim.evaluation import evaluate
from carl_nav.sim.swimmer import Swimmer
from neuromast_core.errors import InputError
from tank_trials.graph.loading import load_scenario, read_scenario
from tank_trials.graph.overrides import Overrides
from tank_trials.world.surroundings import World

STILL = "plant.carried=false"


def unprepared(*settings, policy="survey", robots=1, duration=150):
    return read_scenario("plume", Overrides(None, policy, robots, 7, duration, settings))


def search(*settings, trials=30, **overrides):
    return evaluate(unprepared(*settings, **overrides), trials, layout="random")


@pytest.fixture(scope="module")
def alone():
    return search("plant.gyro_scale=1.03", duration=240)


def test_it_enters_every_jet_much_sooner_than_gradient(alone):
    gradient = search(policy="gradient", duration=300)
    assert alone.cut_short.mean() < 0.15
    assert alone.times_to_all.mean() < 0.7 * gradient.times_to_all.mean()


def test_it_reports_each_jet_once_near_where_it_is_and_within_its_doubt(alone):
    assert alone.metrics["sources_per_trial"] == pytest.approx(3, abs=0.5)
    assert alone.metrics["source_error_m"] < 0.2
    assert alone.metrics["source_coverage95"] > 0.85
    assert alone.metrics["source_radius95_m"] < 0.4


@pytest.mark.parametrize(
    "water",
    [
        ("water.tank=[3, 3]", "water.shape=round"),
        ("water.obstacles=[{centre: [1.7, 0.9], size: [0.5, 0.5]}]",),
    ],
)
def test_it_finds_and_places_jets_in_a_round_tank_and_around_an_obstacle(water):
    result = search(*water, trials=16)
    assert result.cut_short.mean() < 0.4
    assert result.metrics["source_coverage95"] > 0.85


def test_with_a_camera_it_places_sources_to_centimetres():
    assert search("locator.simulated=true", trials=8, duration=60).metrics["source_error_m"] < 0.06


def test_it_reports_nothing_when_the_jets_are_off():
    assert len(search("water.jet.speed=0", duration=50).source_errors) == 0


def test_it_still_finds_jets_with_a_dead_pair():
    result = search("plant.faults=[{sensor: left exposed, kind: dead}]", trials=20, duration=141)
    assert np.median(result.times_to_all) < 140


def test_a_tank_that_is_long_in_y_is_swept_as_well(alone):
    result = search("water.tank=[1.8, 4.8]", trials=20)
    assert result.times_to_all.mean() < 1.3 * alone.times_to_all.mean()


def test_three_robots_are_twice_as_quick_keep_clear_and_merge_their_finds(alone):
    fleet = search(STILL, robots=3, duration=55)
    assert fleet.times_to_all.mean() < alone.times_to_all.mean() / 2
    assert np.quantile(fleet.closest, 0.05) > 0.2
    assert fleet.metrics["sources_per_trial"] == pytest.approx(3, abs=0.5)


@pytest.mark.parametrize(("link", "limit"), [("tether", 60), ("surface", 111)])
def test_the_others_cover_the_share_of_a_robot_that_drops_out(link, limit):
    settings = "carl2.plant.fails_at=2", f"navigator.survey={{link: {link}, surface_interval: 15}}"
    scenario = unprepared(*settings, "water.jets=[[2.85, 1.3]]", STILL, robots=3, duration=limit)
    assert not evaluate(scenario, 10).cut_short.any()


def test_robots_without_a_tether_come_to_sweep_the_strip_between_their_shares():
    settings = "navigator.survey.link=surface", "water.jets=[[2.4, 1.3]]", STILL
    assert np.median(evaluate(unprepared(*settings, robots=2, duration=51), 10).times_to_all) < 50


def test_a_simulated_robot_is_released_where_its_survey_is_told_it_is():
    told = "navigator.survey.release=[4, 1.74, -2]"
    plant = load_scenario("plume", Overrides(settings=[told])).robots["carl1"].nodes["plant"]
    assert plant.release == pytest.approx((4, 1.74, -2), abs=0.09)
    assert search(told, STILL, duration=25, trials=30).metrics["source_error_m"] < 0.15


def swim(scenario, fleet=("carl1",), steps=300):
    rng = np.random.default_rng(0)
    release = np.tile([1.0, 0.1, 1.5], (20, 1))
    world = World(scenario.water.field(0), scenario.water.geometry)
    swimmer = Swimmer(scenario, "carl1", world.around(), release, fleet, rng)
    for step in range(1, steps):
        sensed, _ = swimmer.step(0.3 * step, {})
        yield 0.3 * step, swimmer, sensed


def test_it_has_the_speed_turn_rate_and_wall_rest_of_the_other_policies():
    was_touching, rest, walls = np.zeros(20, bool), np.zeros(20, int), 0
    for _, swimmer, sensed in swim(unprepared("plant.max_speed=2", "plant.max_turn_rate=20")):
        forward, leftward, turn = swimmer.command.T
        assert np.hypot(forward, leftward).max() <= 0.2 + 1e-9
        assert np.abs(np.arctan2(leftward, np.abs(forward))).max() <= np.pi / 3 + 1e-9
        assert forward.min() >= 0
        assert np.abs(turn).max() <= 3.5 + 1e-9
        struck = sensed.touching & ~was_touching
        rest = np.where(struck, 2, np.maximum(rest - 1, 0))
        assert not swimmer.command[rest > 0].any()
        was_touching, walls = sensed.touching, walls + struck.sum()
    assert walls > 20


def test_without_a_tether_it_talks_only_at_the_surface_and_that_costs_time():
    scenario = unprepared("navigator.survey={link: surface, surface_interval: 20}", STILL)
    talks, idle = 0, 0
    for time, swimmer, sensed in swim(scenario, ("carl1", "other")):
        talking = swimmer.pilot.news.time == time
        assert (swimmer.plant.depth[talking] < 0.07).all()
        talks += talking[0]
        idle += not (sensed.thrusting[0] or sensed.touching[0])
    assert talks >= 9
    assert 3 * 5 < 0.3 * idle < 3 * 7  # three times: 2.7 s up, 1 s there and 2 s down


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["carl2.navigator.survey.link=surface"], "need one navigator.survey.link"),
        (["water.tank=[900, 900]"], "cells"),
        (["plant.release=[1, 1, 0]"], "carl1 and carl2 are released on top of each other"),
    ],
)
def test_a_fleet_that_cannot_work_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        load_scenario("plume_fleet", Overrides(settings=settings))
