"""Robots of every kind, and their sensors, in one trial's water."""

import json

import numpy as np
import pytest
import yaml

from carl_nav.sim.plant import Plant
from neuromast_core.errors import InputError
from neuromast_core.seeds import stream
from tank_trials.graph.loading import load_scenario
from tank_trials.graph.overrides import Overrides
from tank_trials.graph.plan import plan_nodes
from tank_trials.trial import run_trial
from tank_trials.world.surroundings import World
from trials import contents, messages, neuromast_here, run_scenario, scenario, seconds

CROWD = yaml.safe_load("""
duration: 4
water: {tank: [6, 3], depth: 2, current: [0.05, 0], eddies: {speed: 0.01}}
robots:
  carl1:
    system: carl
    sensors: {depth: {offset: 0, position: [0, 0, -0.1]}}
    nodes: {plant: {release: [1.0, 2.5, 0]}, navigator: {policy: random}}
  head1:
    system: whisker_head
    sensors: {probe: {link: tank, position: [3, 2, -1], rpy: [0, 0, 1.5708]}}
    nodes: {plant: {tunnel: false, origin: [1.6, 2.5], depth: 0.3}, estimator: {model: paper}}
  hunter:
    system: seamour
    sensors: {whiskers: {link: head}, imu: null}
    nodes: {plant: {release: [4, 1.5, -1]}, estimator: {model: paper}}
  swimmer1:
    system: wake_swimmer
    nodes: {plant: {channel: false, depth: 0.3}, observer: {sensing: pursuit}}
""")


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    (file := tmp_path_factory.mktemp("crowd") / "crowd.yaml").write_text(yaml.safe_dump(CROWD))
    return file


@pytest.fixture(scope="module")
def run(crowd):
    result = run_trial(load_scenario(crowd), crowd.with_name("run"), page=False)
    assert result.outcome == "completed"
    return result.run


def places(run, robot):
    truths = messages(run.folder, f"/{robot}/ground_truth")
    return np.array([[getattr(m.pose.pose.position, axis) for axis in "xyz"] for m in truths])


def test_one_node_holds_every_body_and_sensor_and_a_sensors_nodes_are_its_robots(crowd):
    plans = {p.full_name: p for p in plan_nodes(scenario("carl1.backend=sil", name=crowd))}
    assert [part.full_name for part in plans["/world"].parts] == [
        *("/carl1/harness", "/carl1/depth", "/head1/plant", "/head1/probe"),
        *("/hunter/plant", "/hunter/imu", "/hunter/whiskers", "/swimmer1/plant"),
    ]
    assert "/hunter/estimator" in plans


def test_a_seed_gives_one_bag_from_the_runs_own_scenario(run, tmp_path):
    again = run_trial(load_scenario(run.scenario_file), tmp_path / "again", page=False).run
    assert contents(again.folder) == contents(run.folder)


def test_mounted_sensors_keep_their_rates_and_are_reported(run):
    rates = {"carl1/pressure": 50, "hunter/imu": 50, "hunter/deflections": 10, "head1/probe": 10}
    for topic, rate in (rates | {"hunter/wake": 1}).items():
        stamps = [seconds(message) for message in messages(run.folder, f"/{topic}")]
        assert stamps == pytest.approx(np.arange(1, 4 * rate + 1) / rate), topic
    metrics = json.loads(run.metrics_file.read_text())["robots"]
    assert metrics["hunter"]["sensors"]["whiskers"]["frames"] == 800


def test_a_sensor_reads_from_where_and_how_it_is_mounted(run):
    pascals = [message.fluid_pressure for message in messages(run.folder, "/carl1/pressure")]
    assert np.mean(pascals[:50]) == pytest.approx(101_325 + 998 * 9.81 * 0.4, abs=5)
    times, flow = np.arange(1, 41) / 10 - 0.04, run.scenario.water.field(0)
    u, v, _ = flow.velocity(np.tile([3, 2, -1.0], (40, 1)), times).mean(axis=0)
    read = np.mean([message.centre for message in messages(run.folder, "/head1/probe")], axis=0)
    assert read == pytest.approx([v, -u], abs=0.001)


def test_a_replay_repeats_a_mounted_sensors_estimates_or_changes_them(run, tmp_path):
    done = neuromast_here("replay", run.folder, "--out", tmp_path / "same", "--no-page", "--json")
    assert (same := json.loads(done.stdout))["identical"]
    assert len(messages(same["run"], "/hunter/wake")) == 4
    changed = load_scenario(run.scenario_file, Overrides(settings=["estimator.model=best"]))
    assert changed.robots["hunter"].nodes["estimator"].model == "best"


def test_carl_is_stopped_by_a_robot_of_another_system_and_the_report_counts_it(run):
    gaps = np.linalg.norm(places(run, "carl1") - [1.6, 2.5, -0.3], axis=1)
    assert gaps.min() == pytest.approx(0.06 + 0.04, abs=1e-4)
    assert any(message.touching for message in messages(run.folder, "/carl1/wall_contact"))
    metrics = json.loads(run.metrics_file.read_text())["robots"]
    assert (metrics["carl1"]["contacts"] > 0, metrics["hunter"]["contacts"]) == (True, 0)


def test_a_fleet_on_the_graph_swims_as_a_batch_does_under_the_same_commands(tmp_path):
    facing = "carl1.plant.release=[1, 0.9, 0]", "carl2.plant.release=[1.5, 0.92, 3.1]"
    run = run_scenario(
        tmp_path / "run", *facing, "water.eddies={speed: 0.02}", robots=2, duration=4
    ).run
    water, robots = run.scenario.water, run.scenario.robots
    world, commands, paths = World(water.field(0), water.geometry), {}, {}
    for name, robot in robots.items():
        body, rng = robot.nodes["plant"], stream(0, f"{name}/plant")
        around, release = world.around(name), np.array([body.release])
        world.enter(name, Plant(body, around, release, rng, step=0.1, samples=10))
        drives = messages(run.folder, f"/{name}/drive")
        commands[name], paths[name] = {round(10 * seconds(m)): m.twist for m in drives}, []
    for step in range(40):
        for name, body in world.bodies.items():
            twist = commands[name].get(step)
            row = [twist.linear.x, twist.linear.y, twist.angular.z] if twist else [0.0] * 3
            body.advance(np.array([row]))
            paths[name].append(body.centre[0])
    for name in robots:
        np.testing.assert_array_equal(paths[name], places(run, name))
    assert np.linalg.norm(np.subtract(*paths.values()), axis=1).min() < 0.125


@pytest.mark.parametrize("beside", [False, True])
def test_the_tanks_flow_adds_to_a_tunnels_unless_that_is_beside_it(tmp_path, beside):
    def bend(name, *settings):
        usual = ["plant.source=null", "estimator.model=paper", f"plant.origin=[1, {1 + beside}]"]
        run = run_scenario(tmp_path / name, *usual, *settings, name="whisker", duration=1).run
        return np.mean([m.deflection for m in messages(run.folder, "/head/deflections")])

    quicker = bend("quicker", "plant.speed=0.35", "plant.rest_speed=0.3")
    added = bend("added", "water.current=[-0.05, 0]")
    assert added == pytest.approx(0 if beside else quicker, abs=0.15 * float(quicker))


def test_the_tanks_flow_adds_to_a_channels(tmp_path):
    def speed(name, *settings):
        run = run_scenario(tmp_path / name, *settings, name="wake", duration=1).run
        return np.diff(places(run, "swimmer1")[:2], axis=0)[0] / 0.1

    added = speed("current", "water.current=[0, 0.03]") - speed("still")
    assert added == pytest.approx([0, 0.03, 0], abs=0.003)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["hunter.sensors.wiskers={}"], "unknown sensor 'wiskers'; did you mean 'whiskers'"),
        (["sensors.whiskers.link=haed"], "unknown link 'haed'; did you mean 'head'"),
        (["sensors.depth.link=head"], "unknown link 'head'"),
        (["sensors.whiskers.pixel_nois=0"], "did you mean 'pixel_noise'"),
        (["sensors.whiskers.position=[.nan, 0, 0]"], "finite"),
        (["carl1.sensors.imu={}"], "this carl has imu already"),
        (["sensors.probe.position=[7, 1, -1]"], r"\[7.0, 1.0, -1.0\] is outside the water"),
        (["carl1.replace={plant: 'live_carl:Puppet'}"], "carl1 has no body in the water"),
        (["hunter.plant.release=[1, 2.5, -0.3]"], "carl1 and hunter are released on top of each"),
        (["hunter.plant.release=[0.1, 1, -1]"], "hunter is released partly outside the water"),
        (["hunter.plant.release=[3, 1, -2.5]"], "z goes from -2.0 at the floor"),
        (["water.obstacles=[{centre: [1, 2.4], diameter: 0.2}]"], "as far from its obstacles"),
        (["water.obstacles=[{centre: [2, 1.3], diameter: 0.2}]"], "missions would start or end"),
        (["swimmer1.plant.re=100"], "plant.re is for its own channel"),
        (["head1.plant.drift=0.01"], "plant.drift is for its own tunnel"),
        (["head1.plant.tunnel=true", "head1.sensors.imu={}"], "would not feel its own tunnel"),
        (
            ["swimmer1.plant.channel=true", "water.wake={centre: [3, 1], diameter: 0.1}"],
            "water.wake would not stop a robot that has its own channel",
        ),
    ],
)
def test_bad_input_is_refused_before_the_trial(crowd, tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        run_trial(scenario(*settings, name=crowd), tmp_path / "run")
    assert not (tmp_path / "run").exists()
