from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest
import tifffile

from neuromast_core.errors import InputError
from neuromast_core.video.video_file import VideoFile
from trials import in_process
from whisker_perception.devices.camera import NEEDS

FILES = Path(__file__).parent / "files"
COUNT = 12


def pictures(count=COUNT):
    """A bright patch in the top rows that moves 4 pixels a frame, so it tells which frame it is."""
    frames = np.full((count, 48, 64), 20, np.uint8)
    for index, frame in enumerate(frames):
        frame[8:16, 4 * index : 4 * index + 8] = 220
    return frames


def read(path, rate=None):
    """Each frame's time, and its number by where its patch is."""
    with VideoFile(path, NEEDS, rate) as video:
        times, frames = zip(*video.frames(), strict=True)
    assert all(frame.dtype == np.uint8 for frame in frames)
    return list(times), [round((frame[12] > 120).argmax() / 4) for frame in frames]


def film(path, codec, form, rate=30, slots=range(COUNT), turned=0):
    with av.open(path, "w") as file:
        stream = file.add_stream(codec, rate)
        coder = stream.codec_context
        coder.width, coder.height, coder.pix_fmt = 64, 48, form
        coder.time_base = tick = Fraction(1, rate)
        if turned:
            stream.set_display_rotation(turned)
        for slot, picture in zip(slots, pictures(), strict=False):
            frame = av.VideoFrame.from_ndarray(picture, "gray")
            frame.pts, frame.time_base = slot, tick
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def tracked(name, tmp_path, *options):
    result = in_process("whisker", "track", FILES / name, "--out", tmp_path / "tips.csv", *options)
    return result, pd.read_csv(tmp_path / "tips.csv")


def test_a_gap_in_slow_motion_does_not_change_the_other_frames_times(tmp_path):
    result, table = tracked("slow_gap.mp4", tmp_path, "--rate", 200)
    assert (result["frames"], result["dropped_frames"], result["unread_frames"]) == (80, 20, 0)
    assert table.iloc[[1, -1], 0].tolist() == pytest.approx([0.005, 0.495])


def test_every_page_of_a_stack_is_tracked_once_its_rate_is_given(tmp_path):
    with pytest.raises(InputError, match="no frame times; give the rate"):
        tracked("stack.tif", tmp_path)
    result, table = tracked("stack.tif", tmp_path, "--rate", 200)
    assert (result["frames"], max(result["missing"])) == (20, 0)
    assert table.iloc[-1, 0] == pytest.approx(0.095)


def test_twelve_bits_in_a_sixteen_bit_file_are_tracked(tmp_path):
    result, table = tracked("g12in16.mkv", tmp_path)
    assert (result["frames"], result["bits"]) == (12, 12)
    assert table.loc[0, ["x1 [mm]", "y1 [mm]"]].tolist() == pytest.approx(
        [15.125, 13.625], abs=0.005
    )


@pytest.mark.parametrize(
    ("name", "codec", "form", "rate"),
    [
        ("a.mp4", "libx264", "yuv420p", 30),
        ("a.mp4", "libx264", "yuv420p10le", 30),
        ("a.mkv", "ffv1", "gray12le", 240),
        ("a.mkv", "ffv1", "gray", 700),
        ("a.mov", "png", "rgb48be", 30),
        ("a.mov", "png", "gray16be", 30),
        ("a.ts", "mpeg2video", "yuv420p", 30),
        ("a.avi", "mjpeg", "yuvj420p", 30),
        ("a.avi", "libx264", "yuv420p", 30),
        ("a.avi", "rawvideo", "bgr24", 30),
        ("a.avi", "rawvideo", "yuyv422", 30),
    ],
)
def test_frames_keep_their_times_and_gaps_in_any_format(tmp_path, name, codec, form, rate):
    slots = np.array([*range(8), *range(11, 15)])
    path = film(tmp_path / name, codec, form, rate, slots.tolist())
    assert read(path) == (pytest.approx(slots / rate), list(range(COUNT)))
    assert read(path, 1000)[0] == pytest.approx(slots / 1000)


def test_a_rate_in_the_header_that_the_frames_belie_is_not_used(tmp_path):
    path = film(tmp_path / "a.avi", "mjpeg", "yuvj420p", 600, range(0, 10 * COUNT, 10))
    assert read(path, 200)[0] == pytest.approx(np.arange(COUNT) / 200)


def test_a_file_that_changes_speed_keeps_its_own_times_and_takes_no_rate(tmp_path):
    slots = [*range(0, 64, 8), 57, 58, 59, 60]
    path = film(tmp_path / "a.mov", "png", "gray", 240, slots)
    assert read(path)[0] == pytest.approx(np.array(slots) / 240)
    with pytest.raises(InputError, match="more than one rate from frame 7"):
        read(path, 240)


def test_a_bare_stream_needs_its_rate(tmp_path):
    path = film(tmp_path / "a.h264", "libx264", "yuv420p")
    with pytest.raises(InputError, match="no frame times"):
        read(path)
    assert read(path, 90) == (pytest.approx(np.arange(COUNT) / 90), list(range(COUNT)))


@pytest.mark.parametrize(("codec", "form"), [("libx264", "yuv420p"), ("mjpeg", "yuvj420p")])
def test_a_phones_video_is_turned_as_opencv_shows_it(tmp_path, codec, form):
    import cv2

    path = film(tmp_path / "a.mov", codec, form, turned=90)
    shown = cv2.VideoCapture(str(path)).read()[1][..., 0]
    with VideoFile(path, NEEDS) as video:
        assert ((next(video.frames())[1] > 120) == (shown > 120)).all()
    assert shown.shape == (64, 48)


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (lambda a: a, {"compression": "lzw"}),
        (lambda a: a.astype(np.uint16) << 4, {"bigtiff": True, "metadata": None}),
        (lambda a: a.astype(np.uint16) << 8, {"imagej": True, "truncate": True, "byteorder": ">"}),
        (lambda a: a, {"ome": True}),
        (lambda a: 255 - a, {"photometric": "miniswhite"}),
        (lambda a: np.stack([0 * a, a, 0 * a], -1), {"photometric": "rgb"}),
    ],
)
def test_stacks_are_read_however_they_are_stored(tmp_path, change, options):
    tifffile.imwrite(tmp_path / "a.tif", change(pictures()), **options)
    assert read(tmp_path / "a.tif", 50) == (pytest.approx(np.arange(COUNT) / 50), [*range(COUNT)])


def test_a_stack_that_was_saved_a_frame_at_a_time_is_whole(tmp_path):
    for picture in pictures():
        tifffile.imwrite(tmp_path / "a.tif", picture, append=True)
    assert read(tmp_path / "a.tif", 50)[1] == list(range(COUNT))


def test_imagejs_frame_interval_gives_the_times(tmp_path):
    about = {"axes": "TYX", "finterval": 5, "tunit": "ms", "fps": 7}
    tifffile.imwrite(tmp_path / "a.tif", pictures(), imagej=True, metadata=about)
    assert read(tmp_path / "a.tif")[0] == pytest.approx(np.arange(COUNT) / 200)


def test_a_stack_that_is_cut_short_says_so(tmp_path):
    (tmp_path / "cut.tif").write_bytes((FILES / "stack.tif").read_bytes()[:8000])
    result = in_process("whisker", "track", tmp_path / "cut.tif", "--rate", 200)
    assert result["frames"] + result["unread_frames"] == 20
    assert result["unread_frames"] >= 9


@pytest.mark.parametrize("kept", [0.5, 1])
def test_a_stack_that_states_no_length_is_known_to_be_cut_by_its_pages(tmp_path, caplog, kept):
    tifffile.imwrite(path := tmp_path / "a.tif", pictures(), metadata=None)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    assert (len(read(path, 50)[0]) < COUNT) == ("cut short" in caplog.text) == (kept < 1)


@pytest.mark.parametrize(
    ("stack", "message"),
    [(pictures().reshape(6, 2, 48, 64), "several channels"), (pictures() / 255, "8 or 16 bits")],
)
def test_a_stack_that_is_not_plain_frames_is_refused(tmp_path, stack, message):
    tifffile.imwrite(tmp_path / "a.tif", stack)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.tif", 50)


@pytest.mark.parametrize("name", ["a.tif", "a.mp4", "a.avi"])
@pytest.mark.parametrize("content", [b"", b"II*\0" + bytes(range(200))])
def test_what_is_no_video_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        in_process("whisker", "track", tmp_path / name, "--rate", 200)
