"""Pressure logs and sweeps as loggers and spreadsheets write them."""

from pathlib import Path

import pytest

from neuromast_core.errors import InputError
from trials import in_process, neuromast_here

LOGS = Path(__file__).parent / "logs"


@pytest.mark.parametrize(
    ("file", "mean", "noise"),
    [("logger.csv", 103_001.2, 9.6), ("fluid_pressure_export.csv", 102_999.6, 4.2)],
)
def test_a_log_gives_its_mean_and_noise(file, mean, noise):
    [sensor] = in_process("calibrate", "still", LOGS / file)["sensors"].values()
    assert (sensor["mean_pa"], sensor["noise_pa"]) == pytest.approx((mean, noise), abs=0.06)


def test_failed_and_marked_readings_are_masked(tmp_path):
    rows = [f"12:00:{n / 4:05.2f},{1030 + n % 2 / 50},1" for n in range(40)]
    rows[7], rows[9] = "12:00:01.75,-9999,1", "12:00:02.25,1500,0"
    (path := tmp_path / "a.csv").write_text("\n".join(["clock,baro,ok", *rows]))
    chosen = "--column", "time=clock", "--column", "pressure=baro"
    result = in_process("calibrate", "still", path, *chosen)
    assert result["sensors"]["pressure"]["noise_pa"] == pytest.approx(1, abs=0.01)
    assert result["tables"][0]["masked"] == 2


def test_a_sweeps_mean_and_deviation_are_not_readings():
    output = neuromast_here("calibrate", "channel", LOGS / "sweep_mean_sd.csv").stdout
    assert "pitot.coefficient_squared = 0.3009" in output
    assert "used speed [cm/s], dp [pa]; 0 of 3 rows masked; skipped the summary" in output
    assert "on line 5, 6; not used: run" in output


def test_a_mean_without_a_label_is_named(tmp_path):
    (path := tmp_path / "a.csv").write_text("u (cm/s),dp\n0,61\n20,127\n49,459\n23,215.7\n")
    with pytest.raises(InputError, match="line 5 is the mean of the rows above"):
        in_process("calibrate", "channel", path)
