"""A stroke that swims in a circle, with its head and pelvis held to one side."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from trials import in_process, messages, neuromast_here, run_scenario, seconds

STROKE = Path(__file__).with_name("turning_stroke.yaml")
SIMULATE = "gait", "simulate", STROKE, "--duration", 24


def forward(metrics):
    return np.array([cycle["forward_m_s"] for cycle in metrics["per_cycle"]])


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    settings = "player.cycles=8", "plant.release=[4, 4, -1]"
    out = tmp_path_factory.mktemp("turning") / "run"
    return run_scenario(out, *settings, name="gait", policy=str(STROKE), duration=24.5)


def test_simulate_gives_its_path_and_its_turn(tmp_path):
    result = in_process(*SIMULATE, "--csv", csv := tmp_path / "swim.csv")
    assert (forward(result)[1:] > 0.2).all()
    table = np.genfromtxt(csv, delimiter=",", names=True)
    assert result["turned_deg"] == pytest.approx(360 + np.degrees(table["yaw"][-1]), abs=0.01)
    assert (result["forward_m"], result["left_m"]) == pytest.approx((-0.09, 1.57), abs=0.01)
    # Once under way it keeps to a circle, whose arc is its radius times the turn.
    radius = np.ptp(table["y"]) / 2
    assert result["path_m"] == pytest.approx(radius * np.radians(271), rel=0.1)
    assert "turning 271° to the left" in neuromast_here(*SIMULATE).stdout


def test_its_report_agrees_with_simulate_and_has_a_top_view(trial):
    batch = in_process(*SIMULATE)
    reported = in_process("report", trial.run.folder)["metrics"]["robots"]["seamour1"]
    # The player first swings the head and pelvis over, which `simulate` begins with.
    np.testing.assert_allclose(forward(reported)[1:], forward(batch)[1:], atol=0.002)
    for key in ("forward_m", "left_m", "path_m", "turned_deg"):
        assert reported[key] == pytest.approx(batch[key], rel=0.01, abs=0.02 * batch["path_m"])
    assert "from above" in trial.run.report_file.read_text()


def test_on_video_it_swims_ahead_whichever_way_it_set_out(trial, tmp_path):
    poses = messages(trial.run.folder, "/seamour1/ground_truth")
    rows = [(seconds(m), 8 - m.pose.pose.position.x, m.pose.pose.position.y) for m in poses]
    np.savetxt(table := tmp_path / "top.csv", rows, "%.4f", ",", header="time,x,y", comments="")
    run = shutil.copytree(trial.run.folder, tmp_path / "run")
    view = "--scale", 1, "--origin", "0,8", "--axes", "x,-y", "--offset", 0
    filmed = in_process("track", "import", run, table, *view)["metrics"]["robots"]["seamour1"]
    true = trial.metrics["robots"]["seamour1"]
    np.testing.assert_allclose(forward(filmed), forward(true), rtol=0.05)
    assert filmed["path_m"] == pytest.approx(true["path_m"], rel=0.01)
    assert filmed["left_m"] == pytest.approx(true["left_m"], abs=0.05)
    assert filmed["turned_deg"] is None
