"""The tracker on rendered videos, whose true paths it must give back."""

import shutil
from functools import partial

import av
import cv2
import numpy as np
import pandas as pd
import pytest

from films import Rig, crossing, judged, paint, pool, shoal, write_film
from neuromast_core.errors import InputError
from tank_trials.analysis.tracks import attached_track
from tank_trials.runs import Run
from tank_trials.tracking import importing
from tank_trials.tracking.camera import Lens
from tank_trials.tracking.view import View, at_corners
from trials import in_process, messages, run_scenario, seconds

RIG = Rig()
CALIBRATION = *RIG.options, "--tank", "2.4,1.4"
METRES = ["tank_x (m)", "tank_y (m)"]


def tracked(folder, frames, *options, rate=30):
    video, out = write_film(folder / "top.mp4", frames, rate), folder / "top.csv"
    result = in_process("track", "video", video, "--out", out, *options)
    return pd.read_csv(out), result


def discs(paths, size=(240, 160)):
    for centres in paths:
        image = np.full(size[::-1], 180, np.uint8)
        for u, v in centres:
            cv2.circle(image, (round(16 * u), round(16 * v)), 16 * 9, 50, -1, cv2.LINE_AA, 4)
        yield image


@pytest.mark.parametrize("tones", [{}, {"floor": 60, "body": 220}], ids=["dark", "bright"])
def test_a_robot_at_rest_and_two_that_cross_are_followed_under_ripples_and_glare(tmp_path, tones):
    poses = crossing(RIG.tank, 60, rate=15)
    frames = pool(RIG, poses, 11, rate=15, **tones)
    table, result = tracked(tmp_path, frames, "--robots", 3, *CALIBRATION, rate=15)
    found, error, swaps = judged(table.frame, table.id, table[METRES].values, poses[..., :2], 0.04)
    assert (found > 0.98, error < 0.01, swaps, table.id.nunique()) == (True, True, 0, 3)
    assert ["never moves" in notice for notice in result["notices"]] == [True]


def test_a_dozen_small_swimmers_are_followed_and_drawn(tmp_path):
    frames, truth = shoal(50, seed=11)
    table, _ = tracked(tmp_path, frames, "--robots", 12, "--overlay", tmp_path / "check.mp4")
    assert list(table) == ["frame", "id", "x", "y"]
    found, error, swaps = judged(table.frame, table.id, table[["x", "y"]].values, truth, 10)
    assert (found > 0.98, error < 1.5, swaps, table.frame.min()) == (True, True, 0, 0)
    with av.open(tmp_path / "check.mp4") as movie:
        drawn = [frame.to_ndarray(format="rgb24") for frame in movie.decode(video=0)]
    assert len(drawn) == 50
    for u, v in truth[-1].astype(int):
        assert (
            np.ptp(drawn[-1][max(v - 30, 0) : v + 30, max(u - 30, 0) : u + 30], axis=2).max() > 60
        )


def test_robots_that_hide_one_another_for_long_go_on_under_new_numbers(tmp_path):
    gaps = np.r_[np.linspace(60, 0, 20), np.zeros(30), np.linspace(0, 60, 20)]
    paths = [[(120 - gap, 80), (120 + gap, 80)] for gap in gaps]
    table, result = tracked(tmp_path, discs(paths), "--robots", 2, rate=10)
    assert set(table.id[table.frame == 0]) == {0, 1}
    assert len(last := set(table.id[table.frame == 69])) == 2
    assert not last & {0, 1}
    assert sum("is lost" in notice for notice in result["notices"]) == 2


def test_robots_that_collide_and_turn_back_keep_their_numbers(tmp_path):
    gaps = 9 + abs(np.linspace(-60, 60, 41))
    truth = np.array([[(120 - gap, 80), (120 + gap, 80)] for gap in gaps])
    table, _ = tracked(tmp_path, discs(truth), "--robots", 2)
    assert judged(table.frame, table.id, table[["x", "y"]].values, truth, 3)[::2] == (1, 0)


def test_a_robot_that_leaves_the_view_has_no_rows_until_it_is_back(tmp_path):
    columns = 300 - abs(np.linspace(-240, 240, 61))
    table, _ = tracked(tmp_path, discs([[(u, 80)] for u in columns]))
    assert set(table.id) == {0}
    assert set(np.flatnonzero(columns < 230)) <= set(table.frame)
    assert not set(np.flatnonzero(columns > 250)) & set(table.frame)


def test_markers_give_numbers_and_headings(tmp_path):
    poses = crossing(RIG.tank, 120)[:20]
    frames = pool(RIG, poses, markers=(3, 7, 9))
    table, _ = tracked(tmp_path, frames, "--robots", 3, "--markers", "4x4_50", *CALIBRATION)
    truth = poses[table.frame, table.id.map({3: 0, 7: 1, 9: 2})]
    assert len(table) > 0.9 * 60
    assert np.std(table[METRES].values - truth[:, :2]) < 0.005
    assert np.median(abs(table["heading (deg)"] - np.degrees(truth[:, 2]))) < 2


@pytest.mark.parametrize(("turn", "shift"), [(0, 4), (1.5, 0)])
def test_a_camera_that_moved_is_named_and_nothing_is_written(tmp_path, turn, shift):
    frames = list(pool(RIG, crossing(RIG.tank, 20, rate=5), rate=5))
    knock = cv2.getRotationMatrix2D((320, 200), turn, 1) + np.array([[0, 0, shift], [0, 0, 0]])
    frames[12:] = (cv2.warpAffine(frame, knock, RIG.size) for frame in frames[12:])
    with pytest.raises(
        InputError, match=r"the camera moved by \d pixels at about (2\.[468]|3\.0) s"
    ):
        tracked(tmp_path, frames, "--robots", 3, rate=5)
    assert not (tmp_path / "top.csv").exists()


def test_refraction_is_undone_from_the_cameras_place_or_from_its_lens():
    places = np.random.default_rng(0).uniform(0, RIG.tank, (50, 2))
    known, lens = at_corners(RIG.corners, RIG.tank), Lens(RIG.focal, RIG.focal, 320, 200, 0)
    for given in ({"camera": RIG.place}, {"lens": lens}):
        view = View(known=known, depth=RIG.depth, **given)
        assert view.from_above(RIG.pixels(places)) == pytest.approx(places, abs=1e-5)
    assert abs(View(known=known).from_above(RIG.pixels(places)) - places).max() > 0.05


def test_a_checkerboard_gives_the_lens_and_the_tanks_frame(tmp_path):
    matrix, bend = np.array([[500, 0, 240], [0, 500, 180], [0, 0, 1.0]]), np.array([-0.2, 0, 0, 0])
    rng = np.random.default_rng(0)

    def seen(points, turn=(0.1, 0, 0), shift=(-0.35, 0.25, 1.2)):
        solid = np.pad(np.multiply(points, (1.0, -1.0)), [(0, 0), (0, 1)])
        return cv2.projectPoints(solid, np.array(turn), np.array(shift), matrix, bend)[0][:, 0]

    def picture(*pose):
        image = np.full((360, 480), 220, "f4")
        for cell in np.argwhere(np.indices((8, 5)).sum(axis=0) % 2):
            outline = 0.07 * (cell + np.array([[0, 0], [1, 0], [1, 1], [0, 1]])) + 0.07
            paint(image, seen(outline, *pose), 20)
        return image.astype("u1")

    tilts = [(rng.uniform(-0.4, 0.4, 3), rng.normal((-0.35, 0.25, 1.2), 0.05)) for _ in range(9)]
    video = write_film(tmp_path / "board.mp4", [picture(), *(picture(*tilt) for tilt in tilts)])
    origin = ",".join(map(str, seen([[0, 0]])[0]))
    board = in_process(
        "track", "calibrate", video, "--board", "7x4", "--square", 0.07, "--origin", origin
    )
    assert board["lens"][0] == pytest.approx(500, rel=0.03)
    view, places = (
        View(known=np.array(board["known"]), lens=Lens(*board["lens"])),
        rng.random((9, 2)),
    )
    assert view.from_above(seen(0.5 * places)) == pytest.approx(0.5 * places, abs=0.003)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "nothing stands out"),
        (("--markers", "4x4_50"), "no robot is found by markers"),
        (("--markers", "4x4_5"), "did you mean '4x4_50'"),
        (("--depth", 0.3), "a depth needs"),
        (("--corners", "0,0 9,0 9,9 0,9"), "--corners and --tank together"),
        (("--corners", "0,0 9,0 0,9 9,9", "--tank", "2,1"), "swapped"),
        (("--corners", "0,0 9,0 9,9 0,9", "--tank", "2,1", "--depth", 1), "camera's place"),
        (("--overlay", "check.gif"), "must end in .mp4"),
    ],
)
def test_what_cannot_be_tracked_is_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        tracked(tmp_path, discs([[]] * 5), *options)


def test_a_trial_is_scored_from_its_video_as_from_its_truth(tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "report_on", partial(importing.report_on, page=False))
    rig = Rig((1.2, 0.8), (320, 220), height=1.5)
    water = "water.tank=[1.2, 0.8]", "water.jets=[[0.6, 0.4]]", "water.jet.half_width=0.08"
    trial = run_scenario(tmp_path / "run", *water, seed=2, duration=40)
    truth = messages(trial.run.folder, "/carl1/ground_truth")[20::2]
    poses = np.array([[(m.pose.pose.position.x, m.pose.pose.position.y, 0)] for m in truth])
    video = write_film(tmp_path / "top.mp4", pool(rig, poses, rate=5), 5)
    copy = shutil.copytree(trial.run.folder, tmp_path / "copy")
    result = in_process("track", "import", copy, video, *rig.options)
    assert result["offset_s"] == pytest.approx(seconds(truth[0]), abs=0.2)
    track = attached_track(Run.open(copy), "carl1").positions
    assert np.std(track.values - poses[:, 0, :2]) < 0.01
    with pytest.raises(InputError, match="open water"):
        in_process(
            "track", "import", copy, video, "--scale", 0.001, "--origin=-400,500", "--offset", 2
        )
