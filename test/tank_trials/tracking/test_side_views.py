"""SEAMOUR filmed from the side, as in its paper, scores as its true path does."""

import shutil
from functools import partial

import numpy as np
import pytest

from neuromast_core.errors import InputError
from seamour_gait.method.attitude import euler_angles
from tank_trials.tracking import importing
from trials import in_process, messages, run_scenario, seconds

SCORES = ("forward_m", "up_m", "nose_up_deg")


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return run_scenario(tmp_path_factory.mktemp("pool") / "run", name="gait", duration=7)


@pytest.fixture
def attach(trial, tmp_path, monkeypatch):
    """Imports the true path, in cm and degrees times `signs`."""
    monkeypatch.setattr(importing, "report_on", partial(importing.report_on, page=False))
    folder = shutil.copytree(trial.run.folder, tmp_path / "run")
    rows = []
    for message in messages(folder, "/seamour1/ground_truth"):
        at, turn = message.pose.pose.position, message.pose.pose.orientation
        pitch = euler_angles(np.array([turn.x, turn.y, turn.z, turn.w]))[1]
        rows.append((seconds(message), 100 * at.x, 100 * at.z, -np.degrees(pitch)))

    def attach(header, *options, signs=(1, 1, 1, 1)):
        values = np.array(rows)[:, : len(signs)] * signs
        np.savetxt(file := tmp_path / "side.txt", values, "%.4f", "\t", header=header)
        result = in_process("track", "import", folder, file, "--offset", 0, *options)
        return [result["metrics"]["robots"]["seamour1"][key] for key in SCORES]

    return attach


@pytest.fixture
def truth(trial):
    return [trial.metrics["robots"]["seamour1"][key] for key in SCORES]


def test_a_side_view_gives_the_distance_the_depth_and_the_nose(attach, truth):
    assert attach("t\tx (cm)\tz (cm)\tnose up (deg)") == pytest.approx(truth, abs=2e-3)
    told = "--side", "--axes", "x,-y", "--scale", 0.01, "--column", "nose up (deg)=θ"
    assert attach("t\tx\ty\tθ", *told, signs=(1, 1, -1, 1)) == pytest.approx(truth, abs=2e-3)


def test_a_side_view_without_pitch_gives_the_rest(attach, truth):
    assert attach("t\tx (cm)\tz (cm)", signs=(1, 1, 1)) == pytest.approx(
        [*truth[:2], None], abs=2e-3
    )


def test_a_swim_from_right_to_left_is_not_scored_as_backwards(attach, truth):
    header, signs = "t\tx (cm)\tz (cm)\tnose up (deg)", (1, -1, 1, 1)
    with pytest.raises(InputError, match="--side --axes=-x,z if the robot faced that way"):
        attach(header, signs=signs)
    assert attach(header, "--side", "--axes=-x,z", signs=signs) == pytest.approx(truth, abs=2e-3)
