"""What a lab builds from: the manual's wiring, and the command that builds the image."""

import os
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).parents[3]
SPI = [11, 12, 13]  # the library's own


def numbers(text):
    return [int(number) for number in re.findall(r"\b\d+\b", text)]


def test_the_manuals_tables_and_diagram_have_each_of_the_firmwares_pins_once():
    code = re.sub("//.*", "", (ROOT / "firmware/teensy/src/pins.hpp").read_text())
    pins = sorted(SPI + numbers(code))
    assert len(pins) == len(set(pins))

    cells = re.findall(r"(?<=\|) ([\d, ]+) (?=\|)", (ROOT / "docs/hardware.md").read_text())
    assert sorted(numbers(" ".join(cells))) == pins
    labels = ElementTree.parse(ROOT / "docs/images/carl-wiring.svg").iterfind(".//*[@class='pin']")
    assert sorted(numbers(" ".join(label.text for label in labels))) == pins


def test_pio_runs_from_the_venv_that_micro_ros_builds_in_without_the_shells_ros(tmp_path):
    pio = tmp_path / "penv/bin/pio"
    pio.parent.mkdir(parents=True)
    pio.write_text('#!/bin/sh\necho "$@" *.ini $AMENT_PREFIX_PATH $PYTHONPATH\n')
    pio.chmod(0o755)
    ros = dict.fromkeys(("AMENT_PREFIX_PATH", "PYTHONPATH"), "/opt/ros/jazzy")
    environment = os.environ | ros | {"PLATFORMIO_CORE_DIR": str(tmp_path)}
    said = subprocess.check_output(
        [ROOT / "firmware/teensy/pio", "run"], env=environment, text=True
    )
    assert said == "run platformio.ini\n"
