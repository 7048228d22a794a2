import json
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from flow_fields.cli import app
from flow_fields.field_file import writing_field


def flow(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


@pytest.fixture
def field(tmp_path):
    x, y = np.linspace(0, 4, 9), np.linspace(-1, 1, 5)
    with writing_field(tmp_path / "wake.nc", x, y, kind="wake", units="D") as writer:
        for time in range(3):
            writer.append(time, np.ones((5, 9)), np.sin(x - time) * np.ones((5, 1)))
    return tmp_path / "wake.nc"


def test_a_wake_is_scaled_to_metres_and_never_overwritten(field, tmp_path):
    out = tmp_path / "scaled.nc"
    command = ("import", field, "--scale", 0.1, "--speed-scale", 0.5, "--out", out)
    assert flow(*command).exit_code == 0
    facts = json.loads(flow("info", out, "--json").stdout)
    assert facts["shape"] == {"time": 3, "y": 5, "x": 9}
    assert facts["extent"] == {"time": [0, 0.4], "y": [-0.1, 0.1], "x": [0, 0.4]}
    assert facts["peak_speed"] == pytest.approx(0.5 * np.hypot(1, np.sin(1.5)))
    assert "never overwritten" in str(flow(*command).exception)


def test_an_animation_has_a_picture_for_each_frame(field, tmp_path):
    assert flow("plot", field, "--time", 1, "--out", tmp_path / "wake.gif").exit_code == 0
    with Image.open(tmp_path / "wake.gif") as animation:
        assert animation.n_frames == 2


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is absent")
def test_a_video_has_a_picture_for_each_frame(field, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert flow("plot", field, "--out", "12:30/wake.mp4").exit_code == 0
    decode = ["ffmpeg", "-i", tmp_path / "12:30/wake.mp4", "-f", "framecrc", "-"]
    lines = subprocess.run(decode, capture_output=True, text=True, check=True).stdout.splitlines()
    assert len({line.split()[-1] for line in lines if not line.startswith("#")}) == 3


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [("--quantity", "w", "has no w"), ("--time", 9, "outside 0 to 2"), ("--out", "a.doc", ".png")],
)
def test_a_picture_that_cannot_be_drawn_is_refused(field, option, value, message):
    assert message in str(flow("plot", field, option, value).exception)
