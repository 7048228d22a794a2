"""A lab's own swims, which are all of stroke c."""

from pathlib import Path

import numpy as np
import pytest

from neuromast_core.errors import InputError
from seamour_gait.learn import posterior
from seamour_gait.learn.timing import SLACK, modelled, stroke_start
from seamour_gait.learn.trials import Filming, tracked_trial
from seamour_gait.method.robot import Robot
from seamour_gait.method.strokes import Stroke
from seamour_gait.sim.summary import summarise
from trials import in_process, neuromast_here

TRACKS = Path(__file__).parent / "tracks"
UNFITTED = Robot.load("seamour_unfitted")


def trial(file, **filming):
    return tracked_trial(f"c={TRACKS / file}", UNFITTED.limits, Filming(**filming))


def test_a_swim_from_right_to_left_is_the_same_swim():
    clean, mirrored = trial("clean.txt"), trial("right_to_left.txt")
    np.testing.assert_allclose(mirrored.cycles, clean.cycles)
    assert (clean.mirrored, mirrored.mirrored) == (False, True)


def test_a_side_view_reads_as_the_clean_one_once_its_advice_is_followed():
    advice = r"(?s)--axes x,y if y rises.*0.01 for cm.*--column 'nose up \(deg\)=θ'"
    with pytest.raises(InputError, match=advice):
        trial("tracker_side_view.txt")
    for told in (
        {"axes": "x,y", "scale": 0.01, "choices": ["nose up (deg)=θ"]},
        {"choices": ["x (cm)=x", "z (cm)=y", "nose_up_deg=θ"]},
    ):
        cycles = trial("tracker_side_view.txt", **told).cycles
        np.testing.assert_allclose(cycles, trial("clean.txt").cycles)


def test_a_pitch_is_used_under_a_longer_name():
    assert trial("pitch_angle.csv").cycles[:, 2].sum() == pytest.approx(1.9778)


def test_a_pitch_in_degrees_is_not_read_as_radians(tmp_path):
    text = (TRACKS / "pitch_angle.csv").read_text().replace(" (deg)", "")
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match="looks like degrees"):
        trial(tmp_path / "a.csv")


def test_a_track_that_begins_before_its_stroke_is_refused_with_the_start_to_give():
    with pytest.raises(InputError, match=r"starts_early.txt@1\.[45]\d$"):
        trial("starts_early.txt")
    cycles = trial("starts_early.txt@1.5").cycles
    np.testing.assert_allclose(cycles, trial("clean.txt").cycles, atol=1e-3)


def test_a_track_that_begins_after_its_stroke_is_refused(tmp_path):
    rows = np.loadtxt(TRACKS / "clean.txt", skiprows=2)[36:] - [1.5, 0, 0, 0]
    np.savetxt(tmp_path / "late.txt", rows, header="t x_cm z_cm nose_up_deg")
    with pytest.raises(InputError, match="already swimming"):
        trial(tmp_path / "late.txt")


@pytest.mark.parametrize("name", ["characteristic", "a", "level"])
@pytest.mark.parametrize("start", [0, 0.7, 3])
def test_the_start_is_found_on_a_robot_that_is_not_the_model(name, start):
    stroke, time = Stroke.load(name), np.arange(0, 12, 1 / 24)
    track = summarise(UNFITTED.with_physics(flipper_drag=3.8, surge_drag=1.8), stroke).track
    forward = np.interp(time - start, *track[:, :2].T)
    forward += np.random.default_rng(0).normal(0, 0.005, len(time))
    found = stroke_start(time, forward, modelled(stroke), stroke.period)
    assert found == pytest.approx(start, abs=SLACK)


def test_only_a_track_that_the_model_can_swim_gives_a_model(tmp_path, monkeypatch):
    monkeypatch.setattr(posterior, "SAMPLES", 40)
    monkeypatch.setattr(posterior, "ROUNDS", 2)
    out = tmp_path / "robot.yaml"
    command = "gait", "calibrate", "--threads", 1, "--out", out, "--trial"
    (wrong := tmp_path / "mm.txt").write_text(
        (TRACKS / "clean.txt").read_text().replace("cm", "mm")
    )
    refusal = neuromast_here(*command, f"c={wrong}")
    assert (refusal.returncode, out.exists()) == (2, False)
    assert "even the fitted model is" in refusal.stderr
    [table] = in_process(*command, f"c={TRACKS / 'clean.txt'}")["tables"]
    assert [column["unit"] for column in table["columns"]] == ["s", "cm", "cm", "deg"]
    assert out.exists()
