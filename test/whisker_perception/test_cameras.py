"""Live frames: from a modelled V4L2 camera behind OpenCV's calls, and from a ROS topic."""

import time
from array import array

import cv2
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import Image

from neuromast_core.errors import InputError
from neuromast_core.seeds import stream
from neuromast_core.video.camera import Camera
from neuromast_core.video.image_topic import ImageTopic
from tank_trials.graph.plan import plan_nodes
from tank_trials.graph.stamps import SECOND, stamp_of, stamped
from tank_trials.runner.container import contained
from tank_trials.runs import Run
from trials import scenario
from whisker_perception.datasets.tip_tables import write_tips
from whisker_perception.devices.camera import FRAME_SIZE, NEEDS
from whisker_perception.settings import TrackerSettings
from whisker_perception.sim.frames import Renderer

WEBCAM = {"YUYV": (FRAME_SIZE, [5]), "MJPG": (FRAME_SIZE, [30, 60, 120])}
PICTURE = np.full(FRAME_SIZE[::-1], 90, np.uint8)


class V4L2:
    """As OpenCV's cap_v4l.cpp: any request succeeds, and gets the nearest that the camera has."""

    def __init__(self, modes):
        self.modes, self.asked, self.frame = modes, {cv2.CAP_PROP_FPS: 30}, -1
        self.first = time.monotonic() - 0.5  # its frames have long been waiting

    def isOpened(self):  # noqa: N802
        return True

    def set(self, setting, value):
        self.asked[setting] = value
        return True

    def get(self, setting):
        wanted = self.asked.get(cv2.CAP_PROP_FOURCC, 0).to_bytes(4, "little").decode()
        name = wanted if wanted in self.modes else next(iter(self.modes))
        (width, height), rates = self.modes[name]
        rate = min(rates, key=lambda each: abs(each - self.asked[cv2.CAP_PROP_FPS]))
        return {
            cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*name),
            cv2.CAP_PROP_FRAME_WIDTH: width,
            cv2.CAP_PROP_FRAME_HEIGHT: height,
            cv2.CAP_PROP_FPS: rate,
            cv2.CAP_PROP_POS_MSEC: 1000 * (self.first + self.frame / rate),
        }.get(setting, -1)

    def grab(self):
        self.frame += 1
        return self.frame < 5

    def retrieve(self):
        if self.asked.get(cv2.CAP_PROP_CONVERT_RGB, 1):
            return True, cv2.cvtColor(PICTURE, cv2.COLOR_GRAY2BGR)
        return True, cv2.imencode(".jpg", PICTURE)[1][None]

    def release(self):
        pass


@pytest.fixture
def plug_in(monkeypatch):
    return lambda modes: monkeypatch.setattr(cv2, "VideoCapture", lambda *_: V4L2(modes))


@pytest.mark.parametrize(
    ("modes", "asked", "rate"),
    [
        (WEBCAM, None, 120),
        (WEBCAM, 60, 60),
        ({"YUYV": (FRAME_SIZE, [30]), "GREY": (FRAME_SIZE, [200])}, None, 200),
        ({"MJPG": ((640, 480), [200]), "YUYV": (FRAME_SIZE, [30])}, None, 30),
    ],
)
def test_a_camera_runs_in_its_best_format_and_its_frames_have_the_drivers_stamps(
    plug_in, modes, asked, rate
):
    plug_in(modes)
    captured = time.time() - 0.5
    with Camera(0, NEEDS, asked) as camera:
        times, frames = zip(*camera.frames(), strict=True)
    assert camera.rate == rate
    assert times[0] == pytest.approx(captured, abs=0.2)
    assert np.diff(times) == pytest.approx([1 / rate] * 4, abs=1e-5)
    assert np.array_equal(frames[-1], PICTURE)


@pytest.mark.parametrize(
    ("modes", "asked", "words"),
    [
        (WEBCAM, 200, "120 frames a second at 1280 × 1024, and 200 are needed"),
        ({"YUYV": (FRAME_SIZE, [5])}, None, "5 frames a second at 1280 × 1024, and 25 are needed"),
    ],
)
def test_a_rate_that_a_camera_cannot_give_is_refused(plug_in, modes, asked, words):
    plug_in(modes)
    with pytest.raises(InputError, match=words):
        Camera(0, NEEDS, asked)


def image(pixels, encoding="mono8", padding=0, **fields):
    lines = np.pad(pixels.reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)))
    height, width = pixels.shape[:2]
    message = Image(height=height, width=width, step=lines.shape[1], encoding=encoding, **fields)
    message.data = array("B", lines.tobytes())
    return message


def tiled(*values, dtype=np.uint8):
    return np.tile(np.array(values, dtype), (4, 6, 1))


RED = 76  # the grey level of pure red, by ITU-R BT.601
RGGB = np.tile(np.array([[255, 0], [0, 0]], np.uint8), (2, 3))


@pytest.mark.parametrize(
    "message",
    [
        image(tiled(RED), padding=2),
        image(tiled(RED * 256 + 9, dtype="<u2"), "mono16"),
        image(tiled(RED * 256 + 9, dtype=">u2"), "mono16", is_bigendian=1),
        image(tiled(128, RED), "yuv422"),
        image(tiled(RED, 128), "yuv422_yuy2"),
        image(tiled(255, 0, 0), "rgb8", padding=2),
        image(tiled(0, 0, 255, 255), "bgra8"),
        image(RGGB, "bayer_rggb8"),
        image(np.roll(RGGB, 1, axis=1), "bayer_grbg8"),
    ],
    ids=lambda message: message.encoding,
)
def test_an_image_is_the_same_grey_in_any_encoding(message):
    assert ImageTopic("/image", None)._grey(message).tolist() == [[RED] * 6] * 4


@pytest.mark.parametrize(
    ("message", "words"),
    [(image(tiled(0), "32FC1"), "one of mono8"), (Image(encoding="mono8", height=9), "whole")],
)
def test_an_image_that_cannot_be_read_is_refused(message, words):
    with pytest.raises(InputError, match=words):
        ImageTopic("/image", None)._grey(message)


def tracked(folder, rest, offset=0):
    """Sends ten frames a second of tips bent by 2 mm, until the tracker has measured that."""
    write_tips(folder / "rest.csv", np.zeros(1), rest[None])
    settings = (
        *("tracker.topic=/camera/image_raw", "tracker.rate=100", f"tracker.rest={folder}/rest.csv"),
        *("estimator.model=paper", "checks.end_trial=never"),
    )
    run = Run.create(scenario(*settings, name="whisker", backend="hardware"), folder / "run")
    frame = image(Renderer(TrackerSettings(), stream(0, "")).frame(rest - [0, 0.002]))
    with contained(run, plan_nodes(run.scenario), lock_step=False) as host:
        driver = next(node for node in host.nodes if node.plan.role == "conductor")
        publisher, sent, batches, said = (
            driver.create_publisher(Image, "/camera/image_raw", 5),
            [],
            [],
            {},
        )

        def send():
            sent.append(time.time_ns() // 10**6 * 10**6 + offset)
            publisher.publish(stamped(frame, sent[-1]))

        driver.every(0.1, send)
        driver.listen("/head/deflections", batches.append)
        driver.listen("/diagnostics", lambda m: said.update({s.message: s.level for s in m.status}))
        deadline = time.monotonic() + 30
        while not any("frames a second" in line for line in said):
            assert time.monotonic() < deadline, said
            host.executor.spin_once(0.05)
            assert all(node.keeps_running() for node in host.nodes)
    return sent, batches, said


def test_a_topic_is_tracked_by_its_stamps_and_its_true_rate_is_reported(tunnel, tmp_path):
    sent, batches, said = tracked(tmp_path, tunnel(None).rest)
    for batch in batches:
        assert min(abs(stamp_of(batch) - stamp) for stamp in sent) < 1000
        assert np.array(batch.deflection) == pytest.approx(0.002, abs=5e-5)
    [(line, level)] = [each for each in said.items() if "frames a second" in each[0]]
    assert int(line.split()[0]) <= 11
    assert line.endswith("from /camera/image_raw, not 100")
    assert level == DiagnosticStatus.ERROR


def test_images_stamped_by_another_clock_are_refused(tunnel, tmp_path):
    with pytest.raises(InputError, match=r"by another clock, -3,60\d s"):
        tracked(tmp_path, tunnel(None).rest, -3600 * SECOND)


def test_a_camera_and_a_topic_together_are_refused():
    settings = "tracker.topic=/image", "tracker.camera=1", "tracker.rest=a", "estimator.model=paper"
    with pytest.raises(InputError, match="set only one"):
        scenario(*settings, name="whisker", backend="hardware")
