import json

import numpy as np
import pytest

from neuromast_core.errors import InputError
from seamour_gait.devices.board import ServoBoard
from seamour_gait.devices.modelled_pca9685 import ModelledPCA9685
from seamour_gait.end_points.jogging import jog
from seamour_gait.joints import JOINTS
from seamour_gait.method.servo_calibration import ServoCalibration
from tank_trials.runs import Run
from trials import in_process, neuromast_here, scenario

TRUE = ServoCalibration.load("modelled").servos
FIRST = ("--robot", "seamour1", "--speed", 390, "--oscillator", 26.1)


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ends(path, joints=JOINTS, shift=0, extra=""):
    rows = [
        f"{joint},{servo.channel},{pulse},{(pulse - servo.neutral_us - shift) / servo.us_per_deg}\n"
        for joint in joints
        for servo in [TRUE[joint]]
        for pulse in (servo.min_us, 1500, servo.max_us)
    ]
    path.write_text("".join(["joint,channel,pulse (µs),angle (°)\n", *rows, extra]))
    return path


def test_measured_ends_calibrate_the_real_robot_and_are_copied_into_its_run(tmp_path):
    in_process("calibrate", "servos", ends(tmp_path / "all.csv"), *FIRST)
    in_process("calibrate", "servos", ends(tmp_path / "one.csv", JOINTS[-1:], 30), *FIRST[:4])
    loaded = scenario(name="gait", backend="hardware")
    used = loaded.robots["seamour1"].nodes["servos"].calibrated("sil")
    moved = TRUE[JOINTS[-1]].model_copy(update={"neutral_us": TRUE[JOINTS[-1]].neutral_us + 30})
    assert used.servos == TRUE | {JOINTS[-1]: moved}
    assert used.oscillator_hz == pytest.approx(26.1e6)
    run = Run.create(loaded, tmp_path / "run")
    [copy] = run.folder.glob("inputs/*/*")
    assert ServoCalibration.load(copy) == used
    assert json.loads((run.folder / "run.json").read_text())["calibration"] == {"seamour1": 2}


@pytest.mark.parametrize(
    ("joints", "extra", "message"),
    [
        (JOINTS[1:], "", "left_fore_pitch: no calibration"),
        (JOINTS[1:], "left_fore_pitch,0,1500,0\n", "needs a row at each end"),
        (
            JOINTS[1:],
            "left_fore_pitch,0,600,-1.57\nleft_fore_pitch,0,2400,1.57\n",
            "look like radians",
        ),
        (JOINTS, "Left Fore Pitch,0,2600,95\n", "off a straight line at 2600"),
        (JOINTS, "left_fore_pitch,7,1500,0\n", "on channels 0 and 7"),
        (JOINTS, "left_fore_pich,0,1500,0\n", "line 44: .* did you mean 'left_fore_pitch'"),
    ],
)
def test_a_faulty_table_is_named_and_nothing_is_kept(tmp_path, joints, extra, message):
    with pytest.raises(InputError, match=message):
        in_process("calibrate", "servos", ends(tmp_path / "ends.csv", joints, extra=extra), *FIRST)
    assert not (tmp_path / "calibrations").exists()


@pytest.mark.parametrize("address", ["0", "0x20", "0x80", "forty"])
def test_jogging_never_writes_to_another_devices_address(address):
    refusal = neuromast_here("calibrate", "jog", 3, "--address", address)
    assert refusal.returncode == 2
    assert "a PCA9685 is at 0x40 to 0x7f" in refusal.stderr


def test_jogging_creeps_and_always_ends_with_the_outputs_off():
    clock, widths = [0.0], []
    chip = ModelledPCA9685(0x40, 25e6, lambda: clock[0])

    def sleep(seconds):
        clock[0] += seconds
        widths.append(chip.widths_us()[3])

    def typed():
        yield from (1500, 1800)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        jog(ServoBoard(chip, 0x40, sleep=sleep), 3, typed(), sleep)
    driven = np.array([width for width in widths if width])
    assert driven[-1] == pytest.approx(1800, abs=10)
    assert np.diff(driven).max() < 15
    assert not any(chip.widths_us())
