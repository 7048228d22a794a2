import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator

from neuromast_core.errors import InputError
from seamour_gait.method.actions import SPACES, ActionSpace
from seamour_gait.method.curves import Curves
from seamour_gait.method.robot import Robot
from seamour_gait.method.strokes import PAPER_STROKES, Limits, Stroke

LIMITS = Robot.load("seamour").limits


def peak_speed(beats):
    return np.degrees(max(curves.fastest()[0].max() for curves in beats.curves.values()))


@pytest.mark.parametrize("knots", [2, 3, 4, 9])
def test_curves_are_scipys_pchip_and_know_their_fastest_moment(knots):
    rng = np.random.default_rng(knots)
    times = np.cumsum(rng.uniform(0.1, 1, (30, knots)), axis=1)
    times = (times - times[:, :1]) / (times[:, -1:] - times[:, :1])
    values, at = rng.integers(-2, 3, times.shape).astype(float), np.linspace(0, 1, 4001)
    theirs = [PchipInterpolator(*each) for each in zip(times, values, strict=True)]
    curves = Curves(times, values)
    ours, rates = curves.at(at)
    np.testing.assert_allclose(ours, [curve(at) for curve in theirs], atol=1e-9)
    np.testing.assert_allclose(rates, [curve(at, 1) for curve in theirs], atol=1e-9)
    np.testing.assert_allclose(curves.fastest()[0], np.abs(rates).max(axis=1), rtol=5e-3)


def test_the_papers_strokes_peak_at_388_degrees_a_second():
    strokes = [Stroke.load_within(name, LIMITS) for name in PAPER_STROKES]
    assert round(max(peak_speed(stroke.beats()) for stroke in strokes)) == 388


@pytest.mark.parametrize(
    ("joints", "message"),
    [
        ("yaw: [[0, 0], [2, 90], [1, 90], [3, 0]]", "yaw at 1 s: this knot follows one at 2 s"),
        ("yaw: [[0, 0], [1, 90], [1, 80], [3, 0]]", "yaw at 1 s: this knot follows"),
        ("yaw: [[0, 0], [1, 90], [3, 20]]", "yaw at 3 s: the stroke does not close"),
        ("yaw: [[0, 0], [1000, 90], [3000, 0]]", "yaw at 3000 s: the last knot must be at the"),
        ("yaw: [[1, 0], [2, 90], [3, 0]]", "yaw at 1 s: the first knot must be at 0"),
        ("yaw: [[0, 0], [1, 1.7], [3, 0]]", "yaw at 1 s: .* looks like radians"),
        (
            "yaw: [[0, 0], [1, 90], [3, 0]], roll: [[0, 0], [2, 1.571], [3, 0]]",
            "roll at 2 s: .* looks like radians",
        ),
        ("yaw: [[0, 0], [1, 1500], [3, 0]]", "yaw at 1 s: 1500 is over a turn"),
        ("yaw: [[0, 0], [1, 120], [3, 0]]", "yaw at 1 s: 120° is outside the range of left_fore"),
        ("yaw: [[0, 0], [1, 0], [1.2, 90], [3, 0]]", "yaw at 1.10 s: 675°/s is too fast"),
        ("yaw: [[0, 0], [1, .nan], [3, 0]]", "joints.yaw.1.1: .* finite"),
        ("yaww: [[0, 0], [3, 0]]", "did you mean 'yaw'"),
        ("yaw: [[0, 0], [3, 0]], left_fore_yaw: [[0, 0], [3, 0]]", "move the same servo"),
    ],
)
def test_a_bad_stroke_is_refused_by_file_joint_and_time(tmp_path, joints, message):
    (path := tmp_path / "bad.yaml").write_text(f"period: 3\njoints: {{{joints}}}")
    with pytest.raises(InputError, match=f"bad.yaml: .*{message}"):
        Stroke.load_within(path, LIMITS)


@pytest.mark.parametrize("stored", [Stroke.load("c"), Robot.load("seamour")], ids=type)
def test_a_file_comes_back_as_it_was_saved_unless_it_is_from_a_newer_release(tmp_path, stored):
    stored.save(path := tmp_path / "saved.yaml")
    assert type(stored).load(path) == stored
    path.write_text(path.read_text().replace("version: 1", "version: 2"))
    with pytest.raises(InputError, match="upgrade"):
        type(stored).load(path)


@pytest.mark.parametrize("name", SPACES)
@pytest.mark.parametrize(("speed", "travel"), [(388, 1), (120, 0.5), (600, 1)])
def test_every_action_is_a_stroke_that_the_servos_can_follow(name, speed, travel):
    limits = Limits(travel * LIMITS.lower, travel * LIMITS.upper, np.full(14, np.radians(speed)))
    space = ActionSpace(name, limits, speed)
    # Wider than the space, so that many are on its faces and corners.
    actions = np.random.default_rng(0).uniform(-2, 2, (3000, len(space)))
    beats = space.beats(actions)
    assert 0.98 * speed < peak_speed(beats) <= speed * (1 + 1e-9)
    assert min(np.diff(curves.times).min() for curves in beats.curves.values()) >= 0.00099
    time = np.linspace(0, 3, 50)
    for action, angles in zip(actions[:20], space.beats(actions[:20]).at(time)[0], strict=True):
        stroke = space.stroke(action)
        stroke.check(limits, "")
        np.testing.assert_allclose(stroke.beats().at(time)[0][0], angles, atol=1e-12)


@pytest.mark.parametrize("name", ["a", "c"])
def test_the_papers_13_actions_can_make_its_strokes(name):
    stroke = Stroke.load(name)
    pitch, yaw, roll = (np.array(stroke.joints[joint]) for joint in ("pitch", "yaw", "roll"))
    values = {"pitch_wait": pitch[1, 0], "pitch_time": pitch[2, 0] - pitch[1, 0]}
    values |= {"pitch": pitch[2, 1], "yaw": yaw[1, 1]}
    values |= dict(zip(("yaw_out", "yaw_hold", "yaw_back"), np.diff(yaw[:4, 0]), strict=True))
    for n in (1, 2, 3):
        values |= {f"roll_{n}": roll[2 * n, 1], f"roll_{n}_hold": np.diff(roll[:, 0])[2 * n - 1]}
    action = [np.interp(values[key], bounds, (-1, 1)) for key, bounds in SPACES["paper"].items()]
    made = ActionSpace("paper", LIMITS).stroke(np.array(action))
    time = np.linspace(0, 3, 300)
    assert len(action) == 13
    np.testing.assert_allclose(made.beats().at(time)[0], stroke.beats().at(time)[0], atol=0.03)
