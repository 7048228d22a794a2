"""A surveying fleet as ROS nodes."""

import numpy as np
import pytest

from carl_nav.method.survey.pilot import Senses, Survey
from neuromast_core.errors import InputError
from tank_trials.bags.reader import Bag
from tank_trials.bags.writer import BagWriter
from tank_trials.replay.original import replay_scenario
from tank_trials.trial import run_trial
from trials import messages, run_scenario, seconds

JETS = [[0.7, 0.5], [2.75, 0.5]]
RELEASES = "carl1.plant.release=[0.6, 0.1, 1.5]", "carl2.plant.release=[2.6, 0.1, 1.5]"


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    out = tmp_path_factory.mktemp("fleet") / "run"
    settings = f"water.jets={JETS}", "plant.carried=false", *RELEASES  # as a survey assumes
    return run_scenario(out, *settings, name="plume_fleet", robots=2, duration=11, page=True)


def test_each_robot_enters_the_jet_in_its_share_and_hears_of_the_other(fleet):
    assert fleet.metrics["fleets"]["carl"]["time_to_all_s"] < 11
    for name in ("carl1", "carl2"):
        told = messages(fleet.run.folder, f"/{name}/sources")[-1].sources
        np.testing.assert_allclose(sorted(s.position.tolist() for s in told), JETS, atol=0.15)
        assert all(0 < variance < 0.15**2 for s in told for variance in s.variance)
        assert len(messages(fleet.run.folder, f"/{name}/survey/news")[-1].finds) == 1


def test_a_fleet_replays_identically(fleet, tmp_path):
    result = run_trial(replay_scenario(fleet.run.folder), tmp_path / "replay", page=False)
    assert result.run.record()["replay"]["identical"] is True


def test_replaying_a_survey_needs_the_imu(fleet, tmp_path):
    records = [r for r in Bag(fleet.run.bag).records() if r[0].topic != "/carl2/imu"]
    writer = BagWriter(tmp_path / "bag", dict.fromkeys(record[0] for record in records))
    for record in records:
        writer.write(*record)
    writer.close()
    with pytest.raises(InputError, match="no messages on /carl2/imu"):
        run_trial(
            replay_scenario(tmp_path / "bag", scenario=fleet.run.scenario_file), tmp_path / "a"
        )


def test_the_node_gives_the_methods_actions_on_the_same_inputs(tmp_path):
    run = run_scenario(
        tmp_path / "run", f"water.jets={JETS}", RELEASES[0], policy="survey", duration=9
    ).run
    settings = run.scenario.robots["carl1"].nodes["navigator"]
    survey = Survey(settings, run.scenario.water.geometry, np.array([settings.survey.release]))
    rates = np.array([m.angular_velocity.z for m in messages(run.folder, "/carl1/imu")])
    contacts = messages(run.folder, "/carl1/wall_contact")[2::3]
    readings = messages(run.folder, "/carl1/pitot")[::3]
    actions = []
    for reading, contact, gyro in zip(readings, contacts, rates.reshape(-1, 30), strict=True):
        felt = (
            reading.depth,
            contact.touching,
            contact.normal_bearing,
            contact.thrusting,
            gyro.mean(),
        )
        rows = (np.array([value]) for value in (reading.dynamic_pressure, *felt))
        actions.append(survey.decide(Senses(seconds(reading), *rows), {})[0])
    sent = [m.twist for m in messages(run.folder, "/carl1/cmd_vel")][::3]
    np.testing.assert_allclose(
        actions, [(t.linear.x, t.linear.y, t.angular.z) for t in sent], atol=1e-9
    )
    assert survey.sources().used.sum() == 1


@pytest.fixture(scope="module")
def untethered(tmp_path_factory):
    """Two robots that surface to talk, of which the second is lost at 1 s."""
    out = tmp_path_factory.mktemp("untethered") / "run"
    settings = "navigator.survey={link: surface, surface_interval: 5}", "carl2.plant.fails_at=1"
    return run_scenario(out, *settings, "water.jets=[]", name="plume_fleet", robots=2, duration=9)


def test_a_robot_that_drops_out_holds_nobody_up(untethered):
    assert untethered.outcome == "completed"
    assert seconds(messages(untethered.run.folder, "/carl2/pressures")[-1]) == 1
    assert seconds(messages(untethered.run.folder, "/carl1/cmd_vel")[-1]) == 9


def test_a_robot_without_a_tether_surfaces_on_the_graph(untethered):
    run = untethered.run
    depths = {
        seconds(m): -m.pose.pose.position.z for m in messages(run.folder, "/carl1/ground_truth")
    }
    told = [depths[seconds(m)] for m in messages(run.folder, "/carl1/survey/news")]
    assert told
    assert max(told) < 0.06


def test_a_survey_on_the_graph_takes_its_place_from_a_camera_and_replays_so(tmp_path):
    told = "navigator.survey.release=[2, 0.5, 1.5]", "locator.simulated=true", RELEASES[0]
    run = run_scenario(tmp_path / "run", *told, policy="survey", duration=2).run
    reckoned = messages(run.folder, "/carl1/survey/news")[-1].position
    true = messages(run.folder, "/carl1/ground_truth")[-1].pose.pose.position
    np.testing.assert_allclose(reckoned, [true.x, true.y], atol=0.08)
    again = run_trial(replay_scenario(run.folder), tmp_path / "replay", page=False)
    assert again.run.record()["replay"]["identical"] is True
