"""Adafruit's library on a modelled PCA9685, judged by the waveform at its outputs."""

import numpy as np
import pytest

from neuromast_core.errors import InputError
from seamour_gait.devices.board import ServoBoard
from seamour_gait.devices.modelled_pca9685 import ModelledPCA9685
from seamour_gait.method.servo_calibration import ServoCalibration
from trials import in_process

pytest.importorskip("adafruit_pca9685")

CHANNELS = list(range(14))
PULSES = np.linspace(600, 2400, 14)
COUNT = 4.9  # µs
PHASES = np.arange(0, 0.0205, 0.0004)  # s, all round a frame, and closer than the shortest pulse


class Bench:
    """A chip on a clock that moves only when the driver sleeps."""

    def __init__(self, oscillator=25e6, believed=None):
        self.time, self.believed = 0.0, believed or oscillator
        self.chip = ModelledPCA9685(0x40, oscillator, lambda: self.time)
        self.board = self.driver()

    def driver(self):
        return ServoBoard(self.chip, 0x40, self.believed, self.sleep)

    def sleep(self, seconds):
        self.time += seconds

    def pulsing(self):
        self.board.send(CHANNELS, PULSES)
        self.sleep(0.05)
        return np.array(self.chip.widths_us()[:14])

    def distorted(self):
        """The widths, of any pulse since the start, that were neither whole nor absent."""
        self.sleep(0.1)
        self.chip.widths_us()
        widths = np.array(self.chip.frames)[:, :14]
        return widths[(widths > 0) & (np.abs(widths - PULSES) > COUNT)]


def test_the_chip_is_set_up_as_its_datasheet_says():
    bench = Bench()
    assert bench.pulsing() == pytest.approx(PULSES, abs=COUNT / 2)
    assert bench.chip.registers[0xFE] == 121
    assert bench.chip.widths_us()[14:] == [0, 0]


@pytest.mark.parametrize("oscillator", [23e6, 24.1e6, 26.3e6, 27e6])
def test_pulses_are_true_at_any_oscillator_once_it_is_calibrated(oscillator):
    assert Bench(oscillator).pulsing() == pytest.approx(PULSES, abs=COUNT / 2)
    uncalibrated = Bench(oscillator, believed=25e6).pulsing()
    assert uncalibrated == pytest.approx(PULSES * 25e6 / oscillator, abs=COUNT)


def stop(bench):
    bench.board.turn_off()


def start_after_a_kill(bench):
    bench.driver().turn_off()


def stop_after_a_bus_error(bench):
    bench.chip.answering = False
    for attempt in (lambda: bench.board.send(CHANNELS, PULSES), bench.board.turn_off):
        with pytest.raises(OSError, match=r"acknowledge|No I2C device"):
            attempt()
    bench.chip.answering = True
    bench.board.turn_off()


@pytest.mark.parametrize("path", [stop, start_after_a_kill, stop_after_a_bus_error])
def test_every_stop_leaves_the_outputs_low_and_cuts_no_pulse_at_any_phase(path):
    for phase in PHASES:
        bench = Bench()
        assert bench.pulsing().all()
        bench.sleep(phase)
        path(bench)
        assert not any(bench.chip.widths_us())
        assert not len(bench.distorted())
        assert set(bench.chip.registers[0x09:0x46:4]) == {0x10}


@pytest.mark.parametrize("naive", [[0xFD, 0x10], [0x00, 0x30]], ids=["full off", "sleep"])
def test_the_obvious_ways_to_stop_would_kick_a_servo(naive):
    bench = Bench()
    bench.pulsing()
    for _ in PHASES:
        bench.sleep(0.0004)
        bench.chip.writeto(0x40, bytes(naive))
        bench.chip.writeto(0x40, bytes([0x00, 0x20]))
        bench.chip.writeto(0x40, bytes([0x09, 0]))
        bench.sleep(2 * bench.chip.period)
    assert len(bench.distorted())


def test_pulses_outlive_the_library_and_gait_off_ends_them(monkeypatch):
    chip = ModelledPCA9685(0x41, 25e6)
    killed = ServoBoard(chip, 0x41)
    killed.send(CHANNELS, PULSES)
    killed._chip.deinit()
    assert chip.registers[0x09] != 0x10
    monkeypatch.setattr("seamour_gait.devices.board.raspberry_pi_bus", lambda: chip)
    with pytest.raises(InputError, match="may still be on"):
        in_process("gait", "off")
    assert in_process("gait", "off", "--address", "0x41") == {"off": True}
    assert set(chip.registers[0x09:0x46:4]) == {0x10}


def test_a_board_that_lost_its_power_is_noticed_while_the_pose_is_held():
    bench = Bench()
    bench.pulsing()
    bench.chip.power_on()
    with pytest.raises(OSError, match="reset"):
        bench.pulsing()


def test_a_calibration_maps_angles_to_pulses_within_each_servos_travel():
    calibration = ServoCalibration.load("modelled")
    pulses = calibration.pulses_us(np.radians(np.full(14, 30)))
    assert (pulses[0], pulses[3]) == pytest.approx((1800, 1200))
    assert np.degrees(calibration.angles(pulses)) == pytest.approx(30)
    assert set(calibration.pulses_us(np.full(14, 9.0))) == {550, 2450}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  head_yaw:", "#", "head_yaw: no calibration"),
        ("channel:  7", "channel: 6", "head_pitch and head_yaw are both on channel 6"),
        ("neutral_us: 1000", "neutral_us: 1.0", "left_fore_yaw.neutral_us"),
        ("25000000", "25", "oscillator_hz"),
    ],
)
def test_a_bad_calibration_is_refused_by_joint(tmp_path, old, new, message):
    text = ServoCalibration.locate("modelled").read_text()
    (path := tmp_path / "servos.yaml").write_text(text.replace(old, new))
    with pytest.raises(InputError, match=message):
        ServoCalibration.load(path)
