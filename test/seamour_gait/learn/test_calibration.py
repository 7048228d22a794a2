import numpy as np
import pytest

from neuromast_core.errors import InputError
from seamour_gait.learn import posterior
from seamour_gait.learn.calibration import DEFAULT_FIT, fit, predict
from seamour_gait.learn.trials import Trial, paper_trials, tracked_trial, tracked_trials
from seamour_gait.learn.validation import paper_baselines, rms
from seamour_gait.method.robot import Robot
from seamour_gait.method.strokes import Stroke
from seamour_gait.sim import swimmer
from seamour_gait.sim.summary import summarise
from trials import in_process

UNFITTED = Robot.load("seamour_unfitted")


def test_posterior_moments_are_those_of_a_known_density():
    centre, width = np.array([0.3, 0.8]), np.array([0.01, 0.04])

    def log_density(points):
        return -(((points[:, :2] - centre) / width) ** 2).sum(axis=1) / 2

    mean, spread = posterior.posterior_moments(log_density, 3, np.random.default_rng(0))
    assert mean == pytest.approx([*centre, 0.5], rel=0.04)
    assert spread == pytest.approx([*width, 12**-0.5], rel=0.1)


def test_the_baselines_are_the_known_ones():
    assert list(paper_baselines().values()) == pytest.approx([0.102, 0.099, 0.067, 0.053], abs=5e-4)


def test_the_shipped_robot_differs_from_the_unfitted_one_by_the_fit_alone():
    shipped, trials = Robot.load("seamour"), paper_trials()
    values = {name: getattr(shipped.physics, name) for name in DEFAULT_FIT}
    assert UNFITTED.with_physics(**values).model_copy(update={"source": shipped.source}) == shipped
    errors = predict([shipped], trials)[0] - np.vstack([trial.cycles for trial in trials])
    assert len(errors) == 15
    assert rms(errors)["velocity_m_s"] < 0.04


def test_a_swim_can_begin_by_sinking():
    robots = [UNFITTED.with_physics(release_sink=speed) for speed in (0, 0.05)]
    still = Trial("", Stroke(period=0.2, joints={"yaw": ((0, 0), (0.2, 0))}), [0])
    assert predict(robots, [still])[:, 0, 1] == pytest.approx([0, -0.05], abs=1e-3)


def test_neither_repeated_strokes_nor_the_size_of_a_batch_change_a_prediction(monkeypatch):
    robots = [UNFITTED.with_physics(hinge_stiffness=1 + n) for n in range(20)]
    c = Stroke.load("c")
    reordered = c.model_copy(update={"joints": dict(reversed(c.joints.items()))})
    trials = [Trial("c", c, [0]), Trial("a", Stroke.load("a"), [0]), Trial("", reordered, [0, 0])]
    assert trials[0].knots == trials[2].knots != trials[1].knots
    singly = np.hstack([predict(robots, [trial]) for trial in trials])
    monkeypatch.setattr(swimmer, "STEPS_AT_ONCE", 1)
    np.testing.assert_array_equal(predict(robots, trials), singly)


def test_an_empty_pitch_column_is_a_pitch_that_was_not_tracked(tmp_path):
    (path := tmp_path / "track.csv").write_text("t,x,z,pitch\n0,0,0,\n3,0.3,0,\n")
    cycles = tracked_trial(f"c={path}", UNFITTED.limits).cycles
    np.testing.assert_allclose(cycles, [[0.1, 0, np.nan]])


def test_too_many_trials_or_strokes_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="501 trials are more than the limit"):
        tracked_trials(["c=unread.csv"] * 501, UNFITTED.limits)
    (path := tmp_path / "track.csv").write_text("t,x,z\n0,0,0\n3,0.3,0\n")
    monkeypatch.setattr("seamour_gait.learn.trials.MOST_STROKES", 1)
    assert len(tracked_trials([f"c={path}"] * 2, UNFITTED.limits)) == 2
    with pytest.raises(InputError, match="2 different strokes"):
        tracked_trials([f"c={path}", f"a={path}"], UNFITTED.limits)


def test_a_fit_to_tracks_finds_the_robot_that_made_them(tmp_path, monkeypatch):
    monkeypatch.setattr(posterior, "SAMPLES", 40)
    monkeypatch.setattr(posterior, "ROUNDS", 3)
    truth, arguments = UNFITTED.with_physics(surge_drag=0.8, net_weight=-0.5), []
    for name in ("a", "c"):
        t, x, _, z, _, pitch, _ = summarise(truth, Stroke.load(name), duration=9).track.T
        rows = np.column_stack([1000 * t, 100 * x + 7, 100 * z - 150, np.degrees(-pitch)])
        header = "Time (ms);x [cm];z [cm];nose up (deg)"
        np.savetxt(tmp_path / f"{name}.csv", rows, "%.3f", ";", header=header, comments="")
        arguments += ["--trial", f"{name}={tmp_path / name}.csv"]
    options = "--fit", "surge_drag,net_weight", "--threads", 1, "--out", tmp_path / "robot.yaml"
    result = in_process("gait", "calibrate", *arguments, *options)
    physics = Robot.load(tmp_path / "robot.yaml").physics
    assert (physics.surge_drag, physics.net_weight) == pytest.approx((0.8, -0.5), abs=0.12)
    assert [fold["held_out"] for fold in result["folds"]] == ["a", "c"]
    assert result["held_out"]["velocity_m_s"] < 0.025 < 0.07 < result["unfitted"]["velocity_m_s"]


def test_a_parameter_that_presses_on_its_bound_is_named(monkeypatch):
    monkeypatch.setattr(posterior, "ROUNDS", 3)
    trial = paper_trials()[3]
    trial.cycles[:] = predict([UNFITTED.with_physics(net_weight=8)], [trial])[0]
    assert fit(UNFITTED, [trial], ["net_weight"]).on_bounds == ["net_weight"]
    trial.cycles[:] = predict([UNFITTED], [trial])[0]
    assert fit(UNFITTED, [trial], ["net_weight"]).on_bounds == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,x,z\n0,0,0\n2,0.1,0\n", "must hold 1 to 20 cycles"),
        ("t,x,z\n0,0,0\n3,0.3,0\n2,0.4,0\n", "line 4: the time does not rise"),
        ("t,x,z\n0,0,0\n3,400,0\n", "names no unit"),
        ("t,x (m),z (m)\n0,0,0\n3,400,0\n", "moves at over 3 m/s"),
        ("t,x (px),z\n0,0,0\n3,4,0\n", "differ in unit"),
        ("t,x,z,pitch\n0,0,0,0\n3,0.4,0,20\n", "pitch looks like degrees"),
        ("t,x,z\n0,0,0\n3,,0\n6,1,0\n", "x is missing around 3 s"),
        ("t,x,y\n0,0,0\n3,1,0\n", "--axes x,y if y rises upwards"),
    ],
)
def test_a_track_that_cannot_be_trusted_is_refused(tmp_path, text, message):
    (path := tmp_path / "track.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        tracked_trial(f"c={path}", UNFITTED.limits)
