"""What release 0.1.0 stored goes on opening. stored/README.md says how the samples were made."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

from flow_fields.field_file import FieldFile
from trials import neuromast_here, scenario

STORED = Path(__file__).parent / "stored"
TRIALS = ("plume", "fleet", "sil", "gait", "own_stroke", "wake", "whisker")
FIGURES = json.loads((STORED / "figures.json").read_text())
"""What each command printed then."""


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "lab"))


def command(line):
    done = neuromast_here(*shlex.split(line), "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def read(path):
    return json.loads(Path(path).read_text())


def assert_holds(now, then, place=""):
    """All that was there is the same, but what was wrong, and keys may have been added."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, f"{place}.{key}"
            if key == "finds_per_hour":  # which counted only those of whole episodes
                assert now[key] >= value * (1 - 1e-4), place
            elif then.get("policy") == "survey" and key.startswith(("success", "lift_")):
                assert now[key] is None, place  # a survey has no episodes to succeed in
            else:
                assert_holds(now[key], value, f"{place}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place}[{index}]")
    else:
        assert now == (pytest.approx(then, 1e-4, 1e-5) if isinstance(then, float) else then), place


def write_tips(folder):
    """Half a minute of swaying whiskers, as a folder of recordings."""
    folder.mkdir()
    time, whisker = np.arange(750)[:, None] / 25, np.arange(1, 13)
    header = ",".join(["time", *(f"y{number} [mm]" for number in whisker)])
    for name, sway in (("free", 0), ("wake", 0.3)):
        rows = np.hstack([time, sway * (whisker / 12 + np.sin(12 * time + whisker))])
        np.savetxt(folder / f"{name}.csv", rows, "%.4f", ",", header=header, comments="")
    (folder / "positions.csv").write_text("file,x [cm],y [cm]\nfree.csv,none,none\nwake.csv,5,50\n")


@pytest.mark.parametrize("line", FIGURES)
def test_a_command_gives_the_figures_that_it_gave(line):
    write_tips(Path("tips"))
    assert_holds(command(line), FIGURES[line])


@pytest.mark.parametrize("name", [*TRIALS, "replay"])
def test_a_run_is_reported_with_the_same_figures(name):
    then = read(f"runs/{name}/metrics.json")
    if name == "plume":  # its narrow jet lifts it by only 1.5 cm, which 0.1.0 scored as 0%
        then["robots"]["carl1"] |= {"success_by_lift": None, "lift_agreement": None}
    now = command(f"report runs/{name}")["metrics"]
    assert_holds(now, {key: then[key] for key in ("robots", "fleets")})
    page = Path(f"runs/{name}/report.html").read_text()
    assert all(note["text"] in page for note in read(f"runs/{name}/run.json").get("notes", ()))


@pytest.mark.parametrize(
    "arguments",
    [
        *(name for name in TRIALS if name != "fleet"),
        "replay",
        "plume --set navigator.model=models/plume_ddqn.safetensors",
        "wake --set observer.models=models",
        "whisker --set estimator.model=models/whisker_best.safetensors",
    ],
)
def test_a_run_replays_identically(arguments):
    command(f"replay runs/{arguments} --out again")
    assert read("again/run.json")["replay"]["identical"] is True


def test_a_survey_by_an_earlier_method_replays_and_says_where_it_differs():
    command("replay runs/fleet --out again")
    record = read("again/run.json")
    assert record["outcome"] == "completed"
    assert record["replay"]["identical"] is False
    assert record["replay"]["differences"][0].startswith("/carl1/cmd_vel at 0.30 s")


@pytest.mark.parametrize("name", TRIALS)
def test_a_runs_scenario_still_runs(name):
    # The sil backend is in real time, and its own tests run it.
    options = "--backend sim" * (name == "sil")
    command(f"run runs/{name}/scenario.yaml --duration 1 --out again {options}")
    assert read("again/run.json")["outcome"] == "completed"
    then, now = (
        yaml.safe_load(Path(at, "scenario.yaml").read_text()) for at in (f"runs/{name}", "again")
    )
    assert_holds(now["water"], then["water"])
    assert now["robots"].keys() == then["robots"].keys()


def test_calibrations_reach_the_real_robots():
    carl = scenario("calibration=calibrations").robots["carl1"]
    assert carl.nodes["pitot"].coefficient_squared == 0.3101
    servos = scenario(name="gait", backend="hardware").robots["seamour1"].nodes["servos"]
    stored = yaml.safe_load(Path("calibrations/seamour1/0001.servos.yaml").read_text())
    assert_holds(servos.calibrated("hardware").model_dump(mode="json"), stored)


def test_a_studys_network_scores_what_the_study_says():
    study = read("study/study.json")
    [network] = study["networks"]
    scores = command(
        f"plume evaluate --policy ddqn --set navigator.model=study/{network['model']} "
        f"--trials {study['trials']} --duration {study['scenario']['duration']} "
        "--set plant.carried=false"  # as the paper has it, and as it was trained
    )
    del network["ddqn"]["detection"]  # only a study gives it
    assert_holds(scores["policies"]["ddqn"], network["ddqn"])


def test_every_frame_of_a_field_is_read():
    with FieldFile(Path("jet.nc")) as file:
        speeds = [np.linalg.norm(file.frame(k), axis=-1).max() for k in range(len(file.time))]
        assert max(speeds) == pytest.approx(file.attributes["peak_speed"])
        assert file.checksum == "crc32-5dde080d"
