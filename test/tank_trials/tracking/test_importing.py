"""A simulated camera films a simulated trial, whose true path the import must give back."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from neuromast_core.errors import InputError
from tank_trials.analysis.tracks import attached_track
from tank_trials.runs import Run
from tank_trials.tracking import importing
from tank_trials.tracking.tracker_table import read_sightings
from trials import in_process, messages, run_scenario, seconds

TANK = (1.2, 0.8)
FPS, DELAY = 25, 3.37
OVERHEAD = "--scale", 0.002, "--origin", "40,450"
CORNERS = np.array([[0, 0], [TANK[0], 0], TANK, [0, TANK[1]]])


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    settings = f"water.tank={list(TANK)}", "water.jets=[[0.6, 0.4]]", "water.jet.half_width=0.08"
    return run_scenario(tmp_path_factory.mktemp("filmed") / "run", *settings, seed=2, duration=60)


@pytest.fixture(scope="module")
def truth(trial):
    poses = messages(trial.run.folder, "/carl1/ground_truth")
    rows = np.array([(seconds(m), m.pose.pose.position.x, m.pose.pose.position.y) for m in poses])
    return lambda time: np.column_stack([np.interp(time, rows[:, 0], c) for c in rows[:, 1:].T])


@pytest.fixture
def run(trial, tmp_path):
    return Run.open(shutil.copytree(trial.run.folder, tmp_path / "run"))


@pytest.fixture(scope="module")
def filmed(truth):
    return truth(DELAY + np.arange(55 * FPS) / FPS)


@pytest.fixture
def no_page(monkeypatch):
    monkeypatch.setattr(importing, "report_on", partial(importing.report_on, page=False))


def overhead(positions):
    return positions * [500, -500] + [40, 450]


def oblique(positions):
    """A tilted pinhole camera with barrel distortion, by OpenCV's equations."""
    depth = 1.5 + 0.5 * positions[:, 1:] + 0.1 * positions[:, :1]
    x, y = ((positions - [0.6, 0.4]) * [1, -0.85] / depth).T
    r2 = x**2 + y**2
    radial = 1 - 0.3 * r2 + 0.1 * r2**2
    xd = x * radial + 2 * 0.004 * x * y - 0.003 * (r2 + 2 * x**2)
    yd = y * radial + 0.004 * (r2 + 2 * y**2) - 2 * 0.003 * x * y
    return np.column_stack([900 * xd + 640, 880 * yd + 360])


def table(path, pixels, header="frame,x,y", *columns):
    rows = np.column_stack([np.arange(len(pixels)), pixels, *columns])
    np.savetxt(path, rows, "%.6g", ",", header=header, comments="")
    return path


def attach(run, file, *options):
    return in_process("track", "import", run.folder, file, "--fps", FPS, *options)


def error(run, truth):
    track = attached_track(run, "carl1").positions
    return np.abs(track.values - truth(track.time)).max()


def test_deeplabcut_is_masked_synchronised_and_scores_as_the_truth_does(
    trial, run, truth, filmed, tmp_path
):
    rng = np.random.default_rng(0)
    pixels = overhead(filmed) + rng.normal(0, 0.7, filmed.shape)
    likelihood = np.where(np.arange(len(pixels)) % 20 == 7, 0.1, 0.99)
    pixels[likelihood < 0.5] = overhead(np.array([0.6, 0.4]))  # lost, and guessed to be in the jet
    header = "scorer,net,net,net\nbodyparts,cap,cap,cap\ncoords,x,y,likelihood"
    bag = [path.read_bytes() for path in sorted(run.bag.iterdir())]

    result = attach(run, table(tmp_path / "dlc.csv", pixels, header, likelihood), *OVERHEAD)
    assert result["offset_s"] == pytest.approx(DELAY, abs=0.1)
    assert result["masked"] == np.count_nonzero(likelihood < 0.5)
    assert error(run, truth) < 0.025
    ours, true = (m["robots"]["carl1"] for m in (result["metrics"], trial.metrics))
    assert 0 < true["successes"] < true["encounters"] / 2
    assert ours["successes"] == true["successes"]
    assert "dlc.csv" in run.report_file.read_text()
    assert bag == [path.read_bytes() for path in sorted(run.bag.iterdir())]


@pytest.mark.usefixtures("no_page")
def test_four_known_points_and_the_lens_undo_an_oblique_camera(run, truth, filmed, tmp_path):
    pairs = zip(oblique(CORNERS), CORNERS, strict=True)
    known = [word for (u, v), (x, y) in pairs for word in ("--known", f"{u},{v}={x},{y}")]
    file = table(tmp_path / "a.csv", oblique(filmed))
    attach(run, file, *known, "--offset", DELAY)
    assert error(run, truth) > 0.01
    attach(run, file, *known, "--offset", DELAY, "--lens", "900,880,640,360,-0.3,0.1,0.004,-0.003")
    assert error(run, truth) < 1e-4


@pytest.mark.usefixtures("no_page")
def test_episodes_that_the_video_missed_are_not_judged(trial, run, filmed, tmp_path):
    file = table(tmp_path / "a.csv", 1000 * filmed[: 20 * FPS], "Frame,X (mm),Y (mm)")
    metrics = attach(run, file, "--offset", DELAY)["metrics"]["robots"]["carl1"]
    assert 0 < metrics["encounters"] < trial.metrics["robots"]["carl1"]["encounters"] / 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "give --scale"),
        (["--scale", 0.002], "by --origin"),
        (["--scale", 0.02, "--origin", "40,450"], "outside the 1.2 × 0.8 m tank"),
        (["--scale", 0.002, "--origin", "40"], "write it as U,V"),
        ([*OVERHEAD, "--offset", "1e300"], "within ±1e"),
        ([*OVERHEAD, "--fps", 14], "do not match"),
        ([*OVERHEAD, "--offset", 500], "does not overlap"),
        ([*OVERHEAD, "--robot", "carl"], "did you mean 'carl1'"),
        ([f"--known={n},{n}={n},0" for n in range(4)], "no three of them on one line"),
        ([f"--known={n},{n // 299}={n},{n // 299}" for n in range(300)], "no three of them"),
        ([f"--known={k}" for k in ("0,0=0,0", "9,0=1,0", "9,9=0,1", "0,9=1,1")], "swapped"),
    ],
)
def test_a_track_that_cannot_be_placed_is_refused(run, filmed, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        attach(run, table(tmp_path / "a.csv", overhead(filmed)), *options)
    assert not run.tracks.exists()


@pytest.mark.usefixtures("no_page")
def test_a_scale_that_puts_the_wall_contacts_in_open_water_is_refused(run, filmed, tmp_path):
    file = table(tmp_path / "a.csv", overhead(filmed))
    small = "--scale", 0.0014, "--origin", "40,450", "--offset", DELAY
    with pytest.raises(InputError, match=r"wall contacts .* in open water.*check the scale"):
        attach(run, file, *small)
    assert not run.tracks.exists()
    assert attach(run, file, *small, "--no-check-walls")["points"] == len(filmed)


@pytest.mark.usefixtures("no_page")
def test_each_track_that_is_replaced_is_kept(run, filmed, tmp_path):
    kept, stored = [], []
    for frames in (100, 200, 200, 300):
        file = table(tmp_path / "a.csv", overhead(filmed[:frames]))
        kept.append(attach(run, file, *OVERHEAD, "--offset", DELAY).get("earlier_track"))
        stored.append((run.tracks / "carl1.json").read_text())
    assert [name and Path(name).read_text() for name in kept] == [None, stored[0], None, stored[1]]


def test_a_side_view_of_a_robot_that_is_scored_from_above_is_refused(run, filmed, tmp_path):
    with pytest.raises(
        InputError, match="is scored from above; if it is from above, give --axes x,z"
    ):
        attach(run, table(tmp_path / "a.csv", filmed, "frame,x (m),z (m)"), "--offset", DELAY)


def test_a_track_of_the_first_format_opens(run):
    run.tracks.mkdir()
    content = '{"version": 1, "origin": "a.csv", "stamp_s": [0, 1], "x": [1, 2], "y": [3, 4]}'
    (run.tracks / "carl1.json").write_text(content)
    assert attached_track(run, "carl1").positions.values.tolist() == [[1, 3], [2, 4]]


@pytest.mark.parametrize("content", ["{", "[]", '{"version": 1, "stamp_s": [0], "x": [], "y": []}'])
def test_a_damaged_track_is_named(run, content):
    run.tracks.mkdir()
    (run.tracks / "carl1.json").write_text(content)
    with pytest.raises(InputError, match=r"carl1\.json is damaged"):
        in_process("report", run.folder)


def sightings(path, point=None, fps=None):
    return read_sightings(path, point=point, fps=fps, least_confidence=0.6)


def test_a_table_as_a_spreadsheet_saves_it_reads_as_a_clean_one(tmp_path):
    text = "\ufeffTuesday, top camera\r\n\r\nTime (ms);X;Y\r\n500;3,5;4\r\n\r\n0;1,5;2\r\n900;;\r\n"
    (tmp_path / "a.csv").write_text(text, "utf-8", newline="")
    seen = sightings(tmp_path / "a.csv")
    assert (seen.time.tolist(), seen.points.tolist()) == ([0, 0.5], [[1.5, 2], [3.5, 4]])
    assert seen.masked == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("frame,x,y\n0,1,2\n1,2,3\n", "--fps"),
        ("t,x,y\n0,1,2\n0,2,3\n", "lines 2 and 3"),
        ("t,x,y\n0,1,2\n4e13,2,3\n", r"spans 4e\+13 s.*'time \(ms\)'"),
        ("t,x,v\n0,1,2\n1,2,3\n", "--column x=HEADER --column y=HEADER, among t, x, v"),
        ("t,x,y,likelihood\n0,1,2,0.1\n1,2,3,0.2\n", "no track"),
    ],
)
def test_a_table_without_a_track_is_named(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        sightings(tmp_path / "a.csv")


def test_a_real_deeplabcut_file(shared_data):
    path = shared_data / "tracking" / "deeplabcut.csv"
    with pytest.raises(InputError, match=r"7 points.*TS, S1, S2"):
        sightings(path, fps=160)
    seen = sightings(path, "s1", fps=160)
    assert len(seen.time) + seen.masked == 149
    np.testing.assert_allclose(seen.points[0], [790.5015, 514.3858], atol=1e-4)


def test_a_real_imagej_mosaic_file(shared_data):
    seen = sightings(shared_data / "tracking" / "mosaic_tracks.csv", "1", fps=10)
    assert seen.time[:2].tolist() == [0, 0.1]
    assert seen.points[:2].tolist() == [[64.504, 4.413], [64.638, 6.528]]
