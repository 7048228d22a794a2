import csv
import json
import os
import shutil
import signal
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest

from neuromast_core.errors import InputError
from neuromast_core.yaml_files import read_mapping
from seamour_gait.method.strokes import Stroke
from tank_trials.graph.loading import SHIPPED, read_scenario
from tank_trials.graph.overrides import Overrides
from tank_trials.runs import Run
from tank_trials.sweeps import batch, inputs
from tank_trials.sweeps.inputs import Inputs
from tank_trials.sweeps.sweeping import _expected_bytes
from trials import environment, in_process, neuromast_here, run_scenario, wait_until

SWEEP = "sweep", "plume", "--vary", "policy=random,gradient", "--duration", 3, "--seed", 7


def rows_of(table):
    with Path(table).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    out = tmp_path_factory.mktemp("sweep") / "whole"
    result = in_process(*SWEEP, "--repeats", 3, "--workers", 1, "--tag", "who==me", "--out", out)
    assert (len(result["runs"]), result["failed"]) == (6, {})
    assert result["table"] == str(out / "table.csv")
    return out


def test_each_combination_has_the_same_seeds_and_the_metrics_of_a_lone_run(whole, tmp_path):
    rows = rows_of(whole / "table.csv")
    assert [(row["policy"], row["seed"]) for row in rows] == [
        (policy, seed) for seed in "789" for policy in ("random", "gradient")
    ]
    alone = run_scenario(tmp_path / "run", policy="gradient", seed=9, duration=3)
    assert (
        Run(whole / rows[-1]["run"]).metrics_file.read_text() == alone.run.metrics_file.read_text()
    )
    noise = alone.metrics["robots"]["carl1"]["swimming_noise_pa"]
    assert float(rows[-1]["swimming_noise_pa"]) == noise
    assert rows[-1]["tag.who"] == "'=me"
    size = sum(file.stat().st_size for file in alone.run.folder.rglob("*"))
    assert size < _expected_bytes(alone.run.scenario) < 4 * size


@contextmanager
def two_dask_workers():
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        yield "--cluster", cluster.scheduler_address


@pytest.mark.parametrize(
    "place", [lambda: nullcontext(("--workers", 2)), two_dask_workers], ids=["cores", "dask"]
)
def test_a_killed_and_resumed_sweep_gives_the_same_table(whole, tmp_path, launch, place):
    out = tmp_path / "sweep"
    with place() as where:
        words = *SWEEP, "--repeats", 3, "--tag", "who==me", "--out", out, *where
        process = launch(*words)
        wait_until(lambda: any(out.glob("*/run.json")), timeout=240)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        done = {file: file.stat().st_ino for file in out.glob("*/run.json")}
        assert 0 < len(done) < 6
        in_process(*words)
    assert (out / "table.csv").read_bytes() == (whole / "table.csv").read_bytes()
    assert done == {file: file.stat().st_ino for file in done}


def test_a_sweep_can_gain_repeats_and_change_nothing_else(whole, tmp_path):
    out = shutil.copytree(whole, tmp_path / "sweep")
    with pytest.raises(InputError, match="holds a sweep with another --set"):
        in_process(*SWEEP, "--repeats", 3, "--set", "plant.noise=1", "--out", out)
    with pytest.raises(InputError, match="more than 2 repeats"):
        in_process(*SWEEP, "--repeats", 2, "--out", out)
    rows = rows_of(in_process(*SWEEP, "--repeats", 4, "--workers", 1, "--out", out)["table"])
    assert rows[:6] == rows_of(whole / "table.csv")
    assert [row["seed"] for row in rows[6:]] == ["10", "10"]


def test_failed_runs_are_listed_and_the_others_are_made(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", environment()["PYTHONPATH"])
    nodes = "sweep_nodes:Fatal", "own_nodes:CrashingNavigator", "own_nodes:Unplugged"
    vary = f"replace.navigator={','.join(nodes)},carl_nav.nodes.navigator:NavigatorNode"
    words = "--vary", vary, "--duration", 3, "--workers", 1, "--out", tmp_path / "sweep", "--json"
    ended = neuromast_here("sweep", "plume", *words)
    result = json.loads(ended.stdout)
    assert ended.returncode == 1
    for why, word in zip(
        result["failed"].values(), ("killed", "rehearsed", "plug in"), strict=True
    ):
        assert word in why
    assert [row["outcome"] for row in rows_of(result["table"])] == [*["failed"] * 3, "completed"]
    compared = in_process("compare", tmp_path / "sweep", "--metric", "finds")
    assert [group["runs"] for group in compared["groups"]] == [1]
    assert "did not run to its end" in "".join(compared["left_out"].values())


def test_a_worker_without_the_users_files_is_sent_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NEUROMAST_CACHE", str(tmp_path / "worker"))
    Stroke.load("a").save(mine := tmp_path / "mine.yaml")
    scenario = read_scenario("gait", Overrides(policy="mine.yaml", duration=1))
    document, found = scenario.model_dump(mode="json"), Inputs.of([scenario])
    sent = found.packed()
    monkeypatch.setattr(inputs, "MAX_SENT_BYTES", 10)
    unsent = found.packed()
    mine.unlink()
    run = Run(batch._unpacked(batch._simulate_and_pack(document, {}, sent), tmp_path))
    assert run.record()["outcome"] == "completed"
    assert str(mine) in run.record()["models"]
    player = read_mapping(run.scenario_file)["robots"]["seamour1"]["nodes"]["player"]
    assert player["stroke"] == str(mine)
    again = read_scenario(run.scenario_file).robots["seamour1"].nodes["player"]
    assert Stroke.load(again.stroke) == Stroke.load("a")
    assert "too large to send" in batch._simulate_and_pack(document, {}, unsent)


def test_shipped_files_are_found_wherever_a_worker_has_them():
    elsewhere = Inputs({}, {}, shipped="/opt/lab/config")
    here = elsewhere.here({"stroke": "/opt/lab/config/strokes/a.yaml"}, {})
    assert here == {"stroke": str(SHIPPED.parent / "strokes/a.yaml")}
