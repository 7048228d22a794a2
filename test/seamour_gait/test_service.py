"""The commands of the systemd unit, which nothing else runs before the Pi does."""

import shlex
from configparser import ConfigParser
from importlib.resources import files

from seamour_gait.devices.modelled_pca9685 import ModelledPCA9685
from trials import neuromast_here


def arguments(key):
    unit = ConfigParser()
    unit.read_string((files("neuromast_config") / "systemd/neuromast-seamour.service").read_text())
    return shlex.split(unit["Service"][key].replace("\\\n", ""))[1:]


def test_the_service_asks_for_its_calibration(tmp_path):
    words = [word.replace("/etc/neuromast", str(tmp_path)) for word in arguments("ExecStart")]
    assert f"no servo calibration file {tmp_path}" in neuromast_here(*words).stderr


def test_the_service_ends_by_turning_the_outputs_off(monkeypatch):
    chip = ModelledPCA9685(0x40, 25e6)
    chip.registers[0x09] = 0x01
    monkeypatch.setattr("seamour_gait.devices.board.raspberry_pi_bus", lambda: chip)
    assert neuromast_here(*arguments("ExecStopPost")).returncode == 0
    assert chip.registers[0x09] == 0x10
