import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from seamour_gait.devices.board import ServoBoard
from seamour_gait.devices.modelled_pca9685 import ModelledPCA9685
from seamour_gait.method.servo_calibration import ServoCalibration
from tank_trials.graph.plan import NodePlan
from tank_trials.runner.supervisor import supervise
from tank_trials.runs import Run
from trials import (
    COMMAND,
    environment,
    neuromast,
    processes_of,
    scenario,
    wait_for_message,
    wait_until,
)

BUS = """
from seamour_gait.devices.modelled_pca9685 import ModelledPCA9685

SPI = None

class I2C(ModelledPCA9685):
    def __init__(self, *pins):
        super().__init__(0x40, 25e6)

    def unlock(self):
        super().unlock()
        with open({!r}, "a") as log:
            print("on" if any(self.widths_us()) else "off", file=log)
"""


def test_the_launcher_turns_off_the_board_of_a_killed_driver(tmp_path, monkeypatch):
    chip = ModelledPCA9685(0x40, 25e6)
    monkeypatch.setattr("seamour_gait.devices.board.raspberry_pi_bus", lambda: chip)
    ServoBoard(chip, 0x40).send([3], np.array([1800.0]))
    wait_until(lambda: any(chip.widths_us()))

    def command(plan, run):
        """The chip is in this process, so the nodes' processes need only live and die."""
        dying = f"signal.raise_signal({signal.SIGKILL})" if plan.role == "servos" else "0"
        script = f"import signal; signal.signal(2, signal.SIG_DFL); {dying}; signal.pause()"
        return [sys.executable, "-c", script]

    monkeypatch.setattr(NodePlan, "command", command)
    servos = tmp_path / "servos.yaml"
    ServoCalibration.load("modelled").model_copy(update={"modelled": False}).save(servos)
    real = scenario(f"servos.calibration={servos}", name="gait", backend="hardware")
    failure = supervise(Run.create(real, tmp_path / "run"), lambda: False, lambda _: None)
    assert "/seamour1/servos was killed by SIGKILL" in failure
    assert not any(chip.widths_us())


@pytest.mark.parametrize("killed", ["the command", "its whole group"])
def test_by_default_real_servos_are_turned_off_when_the_trial_is_killed(tmp_path, killed):
    servos, folder, pulses = tmp_path / "servos.yaml", tmp_path / "run", tmp_path / "pulses"
    ServoCalibration.load("modelled").model_copy(update={"modelled": False}).save(servos)
    (tmp_path / "board.py").write_text("SCL = SDA = None")
    (tmp_path / "busio.py").write_text(BUS.format(str(pulses)))
    gait = ("run", "gait", "--backend", "hardware", f"--set=servos.calibration={servos}")
    variables = environment()
    variables["PYTHONPATH"] += f":{tmp_path}"
    command = [*COMMAND, *gait, "--set=player.cycles=null", "--duration=999", f"--out={folder}"]
    with subprocess.Popen(command, env=variables, start_new_session=True) as trial:
        try:
            wait_for_message(folder, "/seamour1/servos/state")
            assert neuromast("arm").returncode == 0
            wait_until(lambda: pulses.exists() and pulses.read_text().endswith("on\n"))
        finally:
            (os.kill if killed == "the command" else os.killpg)(trial.pid, signal.SIGKILL)
    wait_until(lambda: not processes_of(folder))
    assert pulses.read_text().endswith("off\n")
