"""A Raspberry Pi, as far as can be without one: its set-up, and Blinka down to the bus."""

import os
import subprocess
import sys
import tomllib
from configparser import ConfigParser
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from neuromast_core.errors import InputError
from trials import in_process

ROOT = Path(__file__).parents[2]

# The kernel's device is replaced by the modelled chip, with one servo left pulsing. Everything
# above it is real. The terminal and the outdated gpiod are what make Blinka ask a question.
GAIT_OFF = """
import importlib.metadata, sys
from Adafruit_PureIO import smbus
from neuromast_cli.main import main
from seamour_gait.devices.modelled_pca9685 import ModelledPCA9685

chip, buses = ModelledPCA9685(0x40, 25e6), []
chip.registers[0x09] = 0x01

class Device:
    __init__ = lambda self, bus: buses.append(bus)
    write_bytes = lambda self, address, data: chip.writeto(address, data)

    def read_i2c_block_data(self, address, register, count):
        chip.writeto(address, register)
        chip.readfrom_into(address, data := bytearray(count))
        return data

smbus.SMBus = Device
version = importlib.metadata.version
importlib.metadata.version = lambda name: "2.0.0" if name == "gpiod" else version(name)
sys.argv[1:] = "gait", "off"
try:
    main()
finally:
    print(buses, hex(chip.registers[0x09]), file=sys.stderr)
"""


@pytest.mark.parametrize("board", ["RASPBERRY_PI_4B", "RASPBERRY_PI_5"])
def test_gait_off_reaches_the_chip_on_bus_1_and_asks_nothing(board):
    ours, terminal = os.openpty()
    result = subprocess.run(
        [sys.executable, "-c", GAIT_OFF],
        env=os.environ | {"BLINKA_FORCEBOARD": board, "BLINKA_FORCECHIP": "BCM2XXX"},
        stdin=terminal,
        stdout=terminal,
        stderr=subprocess.PIPE,
        text=True,
        timeout=60,
    )
    os.close(ours)
    os.close(terminal)
    assert (result.returncode, result.stderr) == (0, "[1] 0x10\n")


def test_without_gpiod_gait_off_names_it_and_the_pis_set_up(monkeypatch):
    monkeypatch.setitem(sys.modules, "gpiod", None)
    with pytest.raises(InputError, match=r"gpiod missing.*config/pi/set-up"):
        in_process("gait", "off")


def test_the_pis_requirements_are_the_tested_versions_of_all_but_ros():
    pi, dev = (
        (ROOT / f"requirements/{name}.txt").read_text().splitlines() for name in ("pi", "dev")
    )
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = {Requirement(line).name for line in project["dependencies"]}
    needed |= {Requirement(line).name for line in project["optional-dependencies"]["pi"]}
    pinned = {Requirement(line).name for line in pi}
    assert needed - pinned == {name for name in needed if name.startswith("ros-")}
    assert set(pi) <= set(dev)


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/bash\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def pi(tmp_path):
    """A folder for a fresh Ubuntu, whose commands that need root or a network only take notes."""
    note = f'echo "$(basename "$0")" "$@" >> {tmp_path}/calls'
    for name in (
        "apt-get",
        "curl",
        "dpkg",
        "groupadd",
        "useradd",
        "usermod",
        "systemctl",
        "python3",
    ):
        script(tmp_path / "commands" / name, note)
    script(tmp_path / "commands/id", "echo 0")
    script(tmp_path / "commands/getent", "false")
    script(tmp_path / "opt/ros/jazzy/setup.bash", "export SOURCED=ros$UNSET")
    script(tmp_path / "built/bin/neuromast", 'echo "$SOURCED" "$@"')
    script(tmp_path / "built/setup.bash", "export SOURCED=workspace")
    colcon = f"[[ $2 != colcon || $SOURCED != ros ]] || cp -r {tmp_path}/built install"
    script(tmp_path / "opt/neuromast/venv/bin/python", f"{note}\n{colcon}")
    script(tmp_path / "etc/os-release", "VERSION_CODENAME=noble")
    script(tmp_path / "boot/firmware/config.txt", "[cm4]")
    return tmp_path


def set_up(pi):
    path = f"{pi}/commands:{os.environ['PATH']}"
    environment = {"PATH": path, "NEUROMAST_ROOT": str(pi), "SUDO_USER": "ada"}
    return subprocess.run(
        [ROOT / "config/pi/set-up"], env=environment, capture_output=True, text=True
    )


def test_the_set_up_makes_all_that_the_service_names_and_can_be_run_twice(pi):
    for _ in range(2):
        result = set_up(pi)
        assert result.returncode == 0, result.stderr
    unit, calls = ConfigParser(), (pi / "calls").read_text().splitlines()
    unit.read(pi / "etc/systemd/system/neuromast-seamour.service")
    service = unit["Service"]
    user, group = service["User"], service["SupplementaryGroups"]
    assert f"groupadd --system {group}" in calls
    assert (
        f"useradd --system --create-home --home-dir {service['WorkingDirectory']} {user}" in calls
    )
    assert f"usermod --append --groups {group} ada" in calls
    assert f'GROUP="{group}"' in (pi / "etc/udev/rules.d/99-neuromast.rules").read_text()
    assert f"python -m pip install --requirement {ROOT.resolve()}/requirements/pi.txt" in calls
    assert (
        (pi / "boot/firmware/config.txt")
        .read_text()
        .endswith("[cm4]\n\n[all]\ndtparam=i2c_arm=on\n")
    )

    program, *words = service["ExecStopPost"].split()
    assert service["ExecStart"].split()[0] == program
    assert subprocess.check_output([f"{pi}{program}", *words], text=True) == "workspace gait off\n"


def test_the_set_up_changes_nothing_on_another_system(pi):
    script(pi / "etc/os-release", "VERSION_CODENAME=bookworm")
    assert "Ubuntu Server 24.04" in set_up(pi).stderr
    assert not (pi / "calls").exists()
