import numpy as np
import pytest
import yaml

from carl_nav.method.pitot import SENSORS
from neuromast_core.errors import InputError
from trials import in_process, messages, neuromast_here, run_scenario, scenario

OFFSETS = np.array([80, -40, 10, 0, -20, 30, 10, 95.0])


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    run_scenario(folder / "rest", "guard.arm_in_simulation=false", "water.jets=[]", duration=6)
    run_scenario(folder / "swim", "water.jets=[]", "plant.noise=22", duration=40)
    return folder


def log(path, offsets=OFFSETS, heave=0.0, scale=1.0, names=SENSORS):
    time = np.arange(0, 10, 0.02)
    noise = np.random.default_rng(0).normal(0, 2.4, (len(time), 8))
    pressure = 104_000 + offsets + noise + heave * np.sin(time)[:, None]
    rows = np.column_stack([time, pressure * scale])
    np.savetxt(path, rows, "%.7f", ",", header=",".join(["time", *names]), comments="")
    return path


def sweep(path, header="speed,dp", speeds=(0, 0.11, 0.2, 0.35, 0.49), scales=(1, 1)):
    speed = np.repeat(speeds, 20)
    noise = np.random.default_rng(0).normal(0, 3, len(speed))
    rows = np.column_stack([speed, 60 + 998 * speed**2 / (2 * 0.32) + noise]) * scales
    np.savetxt(path, rows, "%.5f", ",", header=header, comments="")
    return path


def kept(tmp_path):
    return {file.name: file.read_text() for file in tmp_path.glob("calibrations/*/*.yaml")}


def test_two_real_sensors_have_their_listed_noise(shared_data, tmp_path):
    sensors = in_process("calibrate", "still", shared_data / "ardusub_pressure.csv")["sensors"]
    assert [round(sensors[name]["noise_pa"], 1) for name in "01"] == [3.6, 27.8]
    assert not kept(tmp_path)


@pytest.mark.parametrize("scale", [1, 0.01, 0.001], ids=["Pa", "mbar", "kPa"])
def test_a_table_gives_each_pairs_tare_and_the_airs_pressure(tmp_path, scale):
    table = log(tmp_path / "log.csv", scale=scale)
    found = in_process("calibrate", "still", table, "--robot", "carl1", "--depth", 0.3)
    pitot = found["nodes"]["pitot"]
    np.testing.assert_allclose(pitot["tare"], OFFSETS[:4] - OFFSETS[4:], atol=0.5)
    static = 104_000 + OFFSETS[4:].mean()
    assert pitot["surface_pressure"] == pytest.approx(static - 998 * 9.80665 * 0.3, abs=0.5)


def test_a_run_and_its_exported_table_give_the_datasheets_noise(runs, tmp_path):
    found = in_process("calibrate", "still", runs / "rest")
    np.testing.assert_allclose([s["noise_pa"] for s in found["sensors"].values()], 2.4, rtol=0.1)
    tare = messages(runs / "rest", "/carl1/pitot")[-1].tare
    np.testing.assert_allclose(found["nodes"]["pitot"]["tare"], tare, atol=2.5)
    in_process("bag", "export", runs / "rest", "--out", "tables")
    [table] = tmp_path.glob("tables/*pressures*.csv")
    assert in_process("calibrate", "still", table)["nodes"] == found["nodes"]


def test_revisions_add_up_and_are_copied_into_a_run(runs, tmp_path):
    in_process("calibrate", "still", runs / "rest")
    first = kept(tmp_path)
    noise = in_process("calibrate", "swimming", runs / "swim")["nodes"]["navigator"]
    assert noise["swimming_noise"] == pytest.approx(22, rel=0.08)
    assert first.items() < kept(tmp_path).items()

    run = run_scenario(tmp_path / "run", "calibration=calibrations", duration=1).run
    nodes = run.scenario.robots["carl1"].nodes
    assert nodes["navigator"].swimming_noise == noise["swimming_noise"]
    assert nodes["pitot"].tare
    assert (run.folder / "calibration/carl1.yaml").read_text() == kept(tmp_path)["0002.yaml"]
    assert run.record()["calibration"] == {"carl1": 2}


@pytest.mark.parametrize(
    ("header", "scales"), [("speed,dp", (1, 1)), ("U (cm/s),ΔP [mbar]", (100, 0.01))]
)
def test_a_sweep_gives_the_pitot_constant_and_a_figure(tmp_path, header, scales):
    table = sweep(tmp_path / "sweep.csv", header, scales=scales)
    found = in_process("calibrate", "channel", table, "--robot", "carl1")
    assert found["nodes"]["pitot"]["coefficient_squared"] == pytest.approx(0.32, rel=0.01)
    assert (tmp_path / "calibrations/carl1/0001.png").stat().st_size


def test_a_later_calibration_is_replayed_over_raw_readings(runs, tmp_path):
    in_process("calibrate", "channel", sweep(tmp_path / "sweep.csv"), "--robot", "carl1")
    later = "--set", "calibration=calibrations/carl1"
    neuromast_here("replay", runs / "rest", *later, "--no-page", "--out", "again")
    old, new = (
        np.array([m.speed for m in messages(run, "/carl1/pitot")])
        for run in (runs / "rest", "again")
    )
    np.testing.assert_allclose(new, old * np.sqrt(0.32 / 0.301), rtol=0.005)


def test_what_is_set_by_hand_overrules_a_calibration(tmp_path):
    in_process("calibrate", "channel", sweep(tmp_path / "sweep.csv"), "--robot", "carl1")

    def constant(*settings, **robot):
        file = tmp_path / "lab.yaml"
        file.write_text(yaml.safe_dump({"robots": {"carl1": {"system": "carl", **robot}}}))
        return round(
            scenario(*settings, name=file).robots["carl1"].nodes["pitot"].coefficient_squared, 2
        )

    own = {"pitot": {"coefficient_squared": 0.5}}
    assert constant() == constant(backend="hardware", calibration=None) == 0.3
    assert constant(calibration="calibrations") == constant(backend="hardware") == 0.32
    assert constant(calibration="calibrations", nodes=own) == 0.5
    assert constant("calibration=calibrations", nodes=own) == 0.32
    assert constant("pitot.coefficient_squared=0.4", "calibration=calibrations") == 0.4


def test_a_calibration_serves_neither_another_robot_nor_a_real_one_if_simulated(runs):
    in_process("calibrate", "still", runs / "rest")
    with pytest.raises(InputError, match=r"for the sensors of carl1 .* cannot serve carl2"):
        scenario("calibration=calibrations/carl1", robots=2)
    with pytest.raises(InputError, match="measured in simulation"):
        scenario(backend="hardware")


def test_bad_measurements_are_named_and_the_old_calibration_stays(runs, plume_run, tmp_path):
    in_process("calibrate", "still", log(tmp_path / "good.csv"), "--robot", "carl1")
    before = kept(tmp_path)
    pressures = [f"p{number}" for number in range(8)]
    refusals = [
        ("still", runs / "swim", "robot was moving: its motors ran at 0.4 s"),
        ("still", log(tmp_path / "bobbing.csv", heave=40), "robot or the water was moving"),
        ("still", log(tmp_path / "other.csv", -OFFSETS), "another sensor set: the tare"),
        ("still", log(tmp_path / "p.csv", names=pressures), "another sensor set: it has p0"),
        ("still", log(tmp_path / "gauge.csv", scale=1e-7), "not an absolute pressure"),
        ("still", runs / "rest", "another sensor set"),
        ("swimming", plume_run.folder, "jets were on"),
        ("swimming", runs / "rest", "swam for 0 readings"),
        ("channel", sweep(tmp_path / "two.csv", speeds=(0, 0.3)), "needs 3 speeds"),
        ("channel", sweep(tmp_path / "cm.csv", scales=(100, 1)), "give their unit"),
        ("channel", sweep(tmp_path / "mbar.csv", scales=(1, 0.01)), "give each column's unit"),
        ("channel", sweep(tmp_path / "swapped.csv", scales=(1, -1)), "swapped"),
    ]
    for kind, source, message in refusals:
        with pytest.raises(InputError, match=message):
            in_process("calibrate", kind, source, "--robot", "carl1")
    assert kept(tmp_path) == before
    in_process("calibrate", "still", "other.csv", "--robot", "carl1", "--new-sensors")
    assert before.items() < kept(tmp_path).items()


def test_an_end_of_zero_is_not_taken_for_no_end(tmp_path):
    with pytest.raises(InputError, match="must come after --start"):
        in_process("calibrate", "still", log(tmp_path / "log.csv"), "--end", 0)


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        ("id,time,pressure", "{0},{0},104000", "column id: it names 300 sensors"),
        ("time,sensor,pressure", "{0},,104000", "line 2: name its sensor"),
        ("time,pressure,pressure", "{0},104000,104100", "2 columns for 'pressure'"),
    ],
)
def test_sensors_that_cannot_be_told_apart_are_refused(tmp_path, header, row, message):
    (tmp_path / "log.csv").write_text("\n".join([header, *map(row.format, range(300))]))
    with pytest.raises(InputError, match=message):
        in_process("calibrate", "still", "log.csv")


def test_jets_are_noticed_in_a_bag_that_has_no_scenario(plume_run, tmp_path):
    in_process("bag", "recover", plume_run.bag, "--out", "bare")
    with pytest.raises(InputError, match="jets seem to be on"):
        in_process("calibrate", "swimming", "bare", "--robot", "carl1")
