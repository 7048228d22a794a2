"""A run is known by the contents of its inputs, not by their paths."""

import shutil

import pytest

from carl_nav.method.policies import SHIPPED_MODEL
from carl_nav.method.q_network import QNetwork
from flow_observer.method.networks import model_path
from neuromast_core.errors import InputError
from seamour_gait.method.strokes import Stroke
from tank_trials.graph.loading import load_scenario, read_scenario
from tank_trials.graph.overrides import Overrides
from tank_trials.replay.original import replay_scenario
from tank_trials.runs import Run
from trials import in_process, run_scenario, scenario


def test_compare_tells_networks_apart_by_what_their_files_held(tmp_path):
    def swim(name, model, seed):
        setting = f"navigator.model={model}"
        return run_scenario(tmp_path / name, setting, policy="ddqn", seed=seed, duration=1).run

    model = shutil.copyfile(SHIPPED_MODEL, tmp_path / "mine.safetensors")
    runs = [swim("a", model, 1), swim("b", shutil.copyfile(model, tmp_path / "renamed"), 2)]
    network = QNetwork.load(model)
    QNetwork(tuple((-w, b) for w, b in network.layers), network.card).save(model)
    runs.append(swim("c", model, 1))
    result = in_process("compare", *(run.folder for run in runs))
    assert sorted(group["runs"] for group in result["groups"]) == [1, 2]
    assert all(g["settings"]["navigator.model"].startswith(f"{model} #") for g in result["groups"])
    assert not result["left_out"]


def test_compare_tells_a_policy_of_your_own_from_its_edited_self(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    folders = []
    for gain in (1, 2):
        code = f"from carl_nav.method.policies import Random as Mine\nGAIN = {gain}\n"
        (tmp_path / "edited_policy.py").write_text(code)
        folders.append(tmp_path / f"run{gain}")
        run_scenario(folders[-1], policy="edited_policy:Mine", duration=1)
    assert len(in_process("compare", *folders)["groups"]) == 2


def test_a_runs_scenario_swims_the_runs_copy_of_a_stroke_that_has_been_edited(tmp_path):
    def stroke(*settings):
        again = load_scenario(run.scenario_file, Overrides(settings=settings))
        return Stroke.load(again.robots["seamour1"].nodes["player"].stroke)

    Stroke.load("a").save(mine := tmp_path / "mine.yaml")
    run = Run.create(scenario(name="gait", policy=str(mine)), tmp_path / "run")
    Stroke.load("b").save(mine)
    assert stroke() == Stroke.load("a")
    assert stroke(f"player.stroke={mine}") == Stroke.load("b")
    next(run.folder.glob("inputs/*/mine.yaml")).write_text("")
    with pytest.raises(InputError, match="no longer what the run used"):
        stroke()


def test_a_replay_uses_the_runs_copy_of_a_folder_of_models(tmp_path, monkeypatch):
    monkeypatch.setenv("NEUROMAST_CACHE", str(tmp_path / "cache"))
    (models := tmp_path / "models").mkdir()
    for role in ("controller", "best"):
        shutil.copy(model_path(role), models)
    wake = read_scenario("wake", Overrides(settings=[f"observer.models={models}"]))
    (run := Run.create(wake, tmp_path / "run")).bag.mkdir()
    model_path("best", models).write_bytes(b"retrained")
    used = replay_scenario(run.folder).robots["swimmer1"].nodes["observer"].models
    for role in ("controller", "best"):
        assert model_path(role, used).read_bytes() == model_path(role).read_bytes()
