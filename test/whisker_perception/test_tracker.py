import numpy as np
import pytest

from neuromast_core.errors import InputError
from neuromast_core.seeds import stream
from neuromast_core.video import video_file
from trials import in_process
from whisker_perception.datasets import videos
from whisker_perception.datasets.tip_tables import Camerawork, read_along, write_tips
from whisker_perception.method.layout import RATE
from whisker_perception.method.tracker import TipTracker
from whisker_perception.settings import TrackerSettings
from whisker_perception.sim.frames import Renderer, write_video
from whisker_perception.sim.settings import PlantSettings
from whisker_perception.sim.whiskers import rest_positions

SETTINGS = TrackerSettings()
PIXEL = SETTINGS.scale


@pytest.fixture(scope="module")
def rest():
    return rest_positions(0.3)


@pytest.fixture(scope="module")
def renderer():
    return Renderer(SETTINGS, stream(0, "frames"))


@pytest.fixture(scope="module")
def shaken(tunnel):
    return tunnel((0.06, 0.25), pixel_noise=0).tips(100)


def tracked(renderer, tips, rest, times=None):
    tracker = TipTracker(SETTINGS, rest)
    times = np.arange(len(tips)) / RATE if times is None else times
    return np.array(
        [tracker.update(renderer.frame(p), t) for p, t in zip(tips, times, strict=True)]
    )


def assert_never_wrong(found, truth, pixels=1.0):
    assert np.nanmax(np.abs(found - truth)) < pixels * PIXEL


def test_tips_are_found_to_the_pixel_noise_that_the_simulation_assumes(renderer, shaken):
    error = tracked(renderer, shaken, rest=None) - shaken
    assert np.linalg.norm(error, axis=-1).max() < 0.2 * PIXEL
    assert error.std() == pytest.approx(PlantSettings().pixel_noise, rel=0.3)


@pytest.mark.parametrize(("upstream", "turns"), [("left", 1), ("down", 2), ("right", 3)])
@pytest.mark.parametrize("view", ["below", "above"])
def test_a_turned_or_mirrored_camera_gives_the_same_tips(renderer, rest, upstream, turns, view):
    image = renderer.frame(rest)
    image = np.rot90(image if view == "below" else image[:, ::-1], turns)
    tracker = TipTracker(TrackerSettings(upstream=upstream, view=view))
    assert tracker.update(image, 0.0) == pytest.approx(rest, abs=0.2 * PIXEL)


def test_a_hidden_tip_is_missing_and_then_found_again(renderer, shaken, rest):
    shown = shaken[:60].copy()
    shown[10:40, 2] = np.nan
    found = tracked(renderer, shown, rest)
    assert (np.isnan(found) == np.isnan(shown)).all()
    assert_never_wrong(found, shaken[:60], 0.2)


@pytest.mark.parametrize("miss", [0, 4])
def test_tips_that_cross_are_missing_while_merged_and_never_swap(renderer, rest, miss):
    path = np.tile(rest, (140, 1, 1))
    share = 0.8 * np.sin(np.minimum(np.arange(len(path)) / 80, 1) * np.pi)[:, None]
    path[:, 1] += share * (rest[2] - rest[1]) + [miss * PIXEL, 0]
    path[:, 2] += share * (rest[1] - rest[2])
    found = tracked(renderer, path, rest)
    merged = np.linalg.norm(path[:, 1] - path[:, 2], axis=1) < 6 * PIXEL
    assert merged.any()
    assert np.isnan(found[merged][:, 1:3]).all()
    assert np.isfinite(found[-1]).all()
    assert np.isfinite(np.delete(found, [1, 2], axis=1)).all()
    assert_never_wrong(found, path)


def test_dropped_frames_and_a_slow_camera_lose_no_identity(renderer, shaken, rest):
    kept = np.r_[0:40:4, 70:100:5]
    found = tracked(renderer, shaken[kept], rest, kept / RATE)
    assert np.isfinite(found).mean() > 0.95
    assert_never_wrong(found, shaken[kept], 0.2)


def test_a_bubble_and_a_dark_frame_are_not_taken_for_tips(renderer, rest):
    tracker = TipTracker(SETTINGS, rest)
    assert np.isnan(tracker.update(renderer.frame(np.empty((0, 2))), 0.0)).all()
    for step, y in enumerate(np.arange(0.06, -0.1, -0.003), 1):
        bubble = [rest[2, 0] + 0.002, y]
        found = tracker.update(renderer.frame(np.vstack([rest, bubble])), step / RATE)
        assert_never_wrong(found, rest)


@pytest.fixture
def film(renderer, tmp_path):
    def make(tips, rate=RATE, codec="MJPG"):
        write_video(tmp_path / "tips.avi", map(renderer.frame, tips), rate, codec)
        return tmp_path / "tips.avi"

    return make


@pytest.mark.parametrize("codec", ["MJPG", "Y800"])
def test_the_command_writes_a_videos_tips_and_deflections(film, shaken, rest, tmp_path, codec):
    write_tips(tmp_path / "rest.csv", np.zeros(1), rest[None])
    video = film(shaken[:15], rate=30, codec=codec)
    result = in_process("whisker", "track", video, "--rest", tmp_path / "rest.csv", "--rate", RATE)
    assert (result["frames"], result["dropped_frames"], max(result["missing"])) == (15, 0, 0)
    time, along = read_along(tmp_path / "tips.csv", Camerawork())
    assert time == pytest.approx(np.arange(15) / RATE, abs=1e-6)
    assert along == pytest.approx(shaken[:15, :, 1], abs=0.2 * PIXEL)
    deflection = np.loadtxt(tmp_path / "tips.csv", delimiter=",", skiprows=1)[:, -12:] / 1000
    assert deflection == pytest.approx(rest[:, 1] - shaken[:15, :, 1], abs=0.2 * PIXEL)
    with pytest.raises(InputError, match="never overwritten"):
        in_process("whisker", "track", video)


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (videos, "MOST_FRAMES", "over 2 frames"),
        (video_file, "MOST_PIXELS", "1280 × 1024, over 2 pixels"),
    ],
)
def test_a_video_beyond_the_limits_is_refused(film, shaken, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(InputError, match=message):
        in_process("whisker", "track", film(shaken[:3]))


def test_a_video_that_is_cut_short_says_so(film, shaken):
    video = film(shaken[:12])
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    assert in_process("whisker", "track", video)["unread_frames"] >= 5


@pytest.mark.parametrize(
    ("whiskers", "rate", "options", "message"),
    [
        (10, RATE, [], "shows 10 bright spots, and the head has 12"),
        (12, RATE, ["--threshold", 1], "shows 0 bright spots"),
        (12, 10, [], "has 10 frames a second"),
        (12, RATE, ["--upstream", "left"], "6 tips on each side"),
    ],
)
def test_a_video_that_will_not_do_is_named(film, rest, whiskers, rate, options, message):
    video = film([rest[:whiskers]] * 2, rate)
    with pytest.raises(InputError, match=message):
        in_process("whisker", "track", video, *options)
    assert not video.with_suffix(".csv").exists()
