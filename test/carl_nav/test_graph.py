"""CARL's nodes together, in lock-step on real ROS."""

import json

import numpy as np
import pytest

from carl_nav.method.navigator import Navigator
from carl_nav.method.pitot import Pitot
from carl_nav.sim.evaluation import evaluate
from carl_nav.system import TOPICS
from neuromast_core.seeds import stream
from trials import messages, run_scenario, scenario, seconds


@pytest.mark.parametrize("topic", [t for t in TOPICS if t.rate], ids=lambda topic: topic.name)
def test_topics_keep_the_rates_of_their_table(plume_run, topic):
    times = np.array([seconds(m) for m in messages(plume_run.folder, f"/carl1/{topic.name}")])
    assert np.median(np.diff(times)) == pytest.approx(1 / topic.rate)
    assert len(times) == pytest.approx(45 * topic.rate, abs=3)


def test_the_batch_gives_the_graphs_actions_on_the_same_inputs(plume_run):
    raw = messages(plume_run.folder, "/carl1/pressures")
    contacts = messages(plume_run.folder, "/carl1/wall_contact")[2::3]
    samples = np.array([[*m.exposed, *m.shielded] for m in raw], float).reshape(-1, 30, 1, 8)
    nodes = plume_run.scenario.robots["carl1"].nodes
    pitot = Pitot(nodes["pitot"], 1, step=0.3)
    navigator = Navigator(nodes["navigator"], 1, stream(0, "carl1/navigator"))
    actions = []
    for block, contact in zip(samples, contacts, strict=True):
        touching, bearing = np.array([contact.touching]), np.array([contact.normal_bearing])
        reading = pitot.update(block, touching, np.array([contact.thrusting]))
        actions.append(
            navigator.decide(reading.dynamic_pressure, touching, bearing, reading.depth)[0]
        )

    sent = [m.twist for m in messages(plume_run.folder, "/carl1/cmd_vel")][::3]
    np.testing.assert_array_equal(actions, [(t.linear.x, t.linear.y, t.angular.z) for t in sent])
    assert np.count_nonzero(actions, axis=0).min() > 5


def test_the_graph_swims_as_many_episodes_as_the_batch_expects(plume_run):
    expected = evaluate(scenario(duration=45), trials=300).episodes / 300
    metrics = json.loads(plume_run.metrics_file.read_text())["robots"]["carl1"]
    assert metrics["episodes"] == pytest.approx(expected, abs=2)


def test_a_failing_sensor_shows_on_diagnostics_within_half_a_second(tmp_path):
    faults = (
        "[{sensor: left exposed, kind: stuck, at: 2}, {sensor: back shielded, kind: dead, at: 3}]"
    )
    run = run_scenario(tmp_path / "run", f"plant.faults={faults}", duration=4).run
    first = {}
    for message in messages(run.folder, "/diagnostics"):
        if message.status[0].level:
            first.setdefault(message.status[0].message, seconds(message))
    assert list(first) == [
        "the left exposed sensor is stuck",
        "the back shielded sensor is dead; the left exposed sensor is stuck",
    ]
    assert list(first.values()) == pytest.approx([2.25, 3.25], abs=0.25)


def test_a_users_policy_is_named_in_the_scenario(tmp_path):
    run = run_scenario(tmp_path / "run", policy="own_nodes:AlwaysLeft", duration=1).run
    assert messages(run.folder, "/carl1/drive")[0].twist.linear.y == pytest.approx(0.1)
