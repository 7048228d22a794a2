import numpy as np
import pytest

from neuromast.msg import WakeDetection
from neuromast_core.errors import InputError
from neuromast_core.seeds import stream
from tank_trials.replay.original import replay_scenario
from tank_trials.trial import run_trial
from trials import messages, run_scenario, scenario, seconds
from whisker_perception.datasets import bags
from whisker_perception.datasets.bags import read_deflections
from whisker_perception.datasets.folders import read_folder
from whisker_perception.datasets.tip_tables import Camerawork, write_tips
from whisker_perception.method.follower import follow
from whisker_perception.settings import EstimatorSettings, TrackerSettings
from whisker_perception.sim import wakes
from whisker_perception.sim.frames import Renderer, write_video


@pytest.fixture(scope="module")
def trial(model_file, street_file, tmp_path_factory):
    settings = (f"estimator.model={model_file}", f"plant.flow={street_file}")
    out = tmp_path_factory.mktemp("whisker") / "run"
    settings += ("plant.origin=[1, 2]",)
    return run_scenario(out, *settings, name="whisker", duration=26, page=True)


def test_the_node_gives_what_a_batch_gives_in_ros_axes(trial, best):
    _, deflection = read_deflections(trial.run.folder)
    batch = follow(best, EstimatorSettings(), deflection[None])
    sources = messages(trial.run.folder, "/head/source")
    assert list(map(seconds, sources)) == list(range(3, 27))
    places = [(m.pose.pose.position.y, m.pose.pose.position.x) for m in sources]
    assert places == pytest.approx(batch.position[2:, 0], abs=1e-6)
    variances = [m.pose.covariance[[7, 0]] for m in sources]
    assert variances == pytest.approx(batch.covariance[2:, 0].diagonal(0, 1, 2), rel=1e-3)


def test_the_report_scores_against_the_truth_in_the_tanks_frame(trial):
    truth = messages(trial.run.folder, "/head/ground_truth")
    assert truth[0].pose.pose.position.x == pytest.approx(1.55)
    assert truth[0].pose.pose.position.y == pytest.approx(2.03, abs=0.001)
    metrics = trial.metrics["robots"]["head"]
    assert (metrics["wake_share"], metrics["frames"]) == (1, 5200)
    assert metrics["on_source"] > 0.8
    assert trial.run.report_file.read_text().count("data:image/png") == 2


def test_a_replay_is_identical(trial, tmp_path):
    again = run_trial(replay_scenario(trial.run.folder, (), (), None), tmp_path / "again")
    assert again.run.record()["replay"]["identical"]


def test_a_run_is_a_recording_to_learn_from(trial, tmp_path):
    (tmp_path / "positions.csv").write_text(f"file,x [m],y [m]\n{trial.run.folder},0.03,0.55\n")
    (recording,) = read_folder(tmp_path, Camerawork())
    assert recording.deflection == pytest.approx(read_deflections(trial.run.folder)[1], abs=1e-6)


def test_a_bags_topic_may_be_named_and_its_length_is_limited(trial, monkeypatch):
    assert len(read_deflections(trial.run.folder, "head/deflections")[0]) == 5200
    monkeypatch.setattr(bags, "MOST_FRAMES", 100)
    with pytest.raises(InputError, match="has over 100 frames on /head/deflections"):
        read_deflections(trial.run.folder)


def test_heads_share_the_frames_of_their_flow(street_file):
    assert wakes.scenario_wake(street_file) is wakes.scenario_wake(street_file)


def test_no_wake_is_said_and_is_not_silence(model_file, tmp_path):
    settings = (f"estimator.model={model_file}", "plant.source=null", "plant.lost=[5]")
    result = run_scenario(tmp_path / "run", *settings, name="whisker", duration=5)
    states = [m.state for m in messages(result.run.folder, "/head/wake")]
    assert states == [WakeDetection.WAITING] * 2 + [WakeDetection.NO_WAKE] * 3
    assert not messages(result.run.folder, "/head/source")
    assert result.metrics["robots"]["head"]["missing"] == [0] * 4 + [1] + [0] * 7


def test_a_flow_unlike_the_models_is_said_to_be_so_and_gives_no_source(tmp_path):
    settings = ("plant.source=null", "plant.vibration=0.08")
    result = run_scenario(tmp_path / "run", *settings, name="whisker", duration=6, page=True)
    states = [m.state for m in messages(result.run.folder, "/head/wake")]
    assert states == [WakeDetection.WAITING] * 2 + [WakeDetection.UNFAMILIAR] * 4
    assert not messages(result.run.folder, "/head/source")
    assert result.metrics["robots"]["head"]["turned_down"] == 4
    assert "4 of 4 updates were like nothing" in (result.run.folder / "report.html").read_text()


def test_the_hardware_backend_tracks_a_video_and_ends_with_it(tunnel, tmp_path):
    shaken = tunnel((0.05, 0.4))
    tips = shaken.tips(120)[::4]
    write_video(
        tmp_path / "wake.avi", map(Renderer(TrackerSettings(), stream(0, "")).frame, tips), 50
    )
    write_tips(tmp_path / "rest.csv", np.zeros(1), shaken.rest[None])
    settings = (f"tracker.camera={tmp_path}/wake.avi", f"tracker.rest={tmp_path}/rest.csv")
    loaded = scenario(
        *settings,
        "estimator.model=paper",
        "checks.end_trial=never",
        name="whisker",
        backend="hardware",
    )
    result = run_trial(loaded, tmp_path / "run", "realtime")
    assert result.outcome == "completed"
    time, deflection = read_deflections(result.run.folder)
    assert np.diff(time) == pytest.approx(0.02, abs=1e-5)
    assert deflection == pytest.approx(shaken.rest[:, 1] - tips[..., 1], abs=5e-5)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("backend=hardware", "rest positions are needed"),
        ("estimator.model=bset", "there is no model file .*bset"),
        ("plant.flow=absent.nc", "there is no file absent.nc"),
        ("plant.source=[0, 2]", "less than or equal to 0.88"),
    ],
)
def test_a_faulty_scenario_is_refused_before_a_wake_is_solved(monkeypatch, setting, message):
    monkeypatch.setattr(wakes, "solved", lambda *_, **__: pytest.fail("it was solved"))
    with pytest.raises(InputError, match=message):
        scenario("estimator.model=paper", setting, name="whisker")
