import csv
import json
import shutil

import pytest

from neuromast_core.errors import InputError
from tank_trials.analysis.comparison_files import write_figure, write_table
from tank_trials.analysis.pooling import Group, Member, _differing_keys, pool
from tank_trials.graph.loading import read_scenario, scenario_text
from tank_trials.graph.overrides import Overrides
from tank_trials.runs import Run
from trials import in_process, run_scenario

# A tank this small has an episode every few seconds.
SMALL = "water.tank=[0.6, 0.5]", "water.jets=[[0.3, 0.25]]", "water.jet.half_width=0.05"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    return [
        run_scenario(folder / f"{policy}{seed}", *SMALL, policy=policy, seed=seed, duration=14).run
        for policy, seed in (("random", 1), ("random", 2), ("gradient", 1))
    ]


@pytest.fixture
def copies(runs, tmp_path):
    return [Run.open(shutil.copytree(run.folder, tmp_path / run.folder.name)) for run in runs]


def counts(run):
    metrics = json.loads(run.metrics_file.read_text())["robots"]["carl1"]
    return metrics["successes"], metrics["encounters"]


def test_runs_group_by_what_differs_and_like_runs_pool_their_episodes(runs):
    gradient, random = pool(runs).groups
    assert (gradient.label, random.label) == (
        "navigator.policy=gradient",
        "navigator.policy=random",
    )
    first, second = map(counts, runs[:2])
    assert min(first[1], second[1]) > 0
    assert random.success.hits == first[0] + second[0]
    assert random.success.trials == first[1] + second[1]


def test_a_setting_can_be_ignored(runs):
    assert [group.label for group in pool(runs[1:], ignore=["navigator.policy"]).groups] == [
        "all runs"
    ]
    with pytest.raises(InputError, match=r"did you mean 'navigator\.policy'"):
        pool(runs, ignore=["navigator.polcy"])
    with pytest.raises(InputError, match="another kind of success"):
        pool(runs, ignore=["criterion"])


def test_what_differs_only_between_systems_is_told_by_the_system():
    settings = [("carl", "0.3", "random"), ("carl", "0.3", "ddqn"), ("wake_swimmer", "0.1", "")]
    keys = "system", "guard.max_speed", "navigator.policy"
    members = [Member(None, "", 0, dict(zip(keys, each, strict=True)), None) for each in settings]
    assert _differing_keys(members, ()) == ["system", "navigator.policy"]


def test_the_same_swim_is_counted_once(runs, copies):
    pooled = pool([runs[0], copies[0]])
    assert pooled.groups[0].success.trials == counts(runs[0])[1]
    assert "the same swim" in pooled.left_out[f"{copies[0].folder} carl1"]


def test_a_changed_threshold_rescores_every_run(runs):
    assert [group.success.rate for group in pool(runs, ["scoring.radius=9"]).groups] == [1, 1]


def test_an_excluded_run_is_left_out_with_its_reason_until_that_is_undone(copies):
    folders = [run.folder for run in copies]
    in_process("exclude", folders[2], "a thruster was off")
    result = in_process("compare", *folders)
    assert result["left_out"] == {str(folders[2]): "excluded: a thruster was off"}
    assert [group["runs"] for group in result["groups"]] == [2]
    with pytest.raises(InputError, match="nothing is left"):
        in_process("compare", folders[2])
    in_process("exclude", folders[2], "--undo")
    assert len(in_process("compare", *folders)["groups"]) == 2


@pytest.mark.parametrize(("kind", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_compare_writes_a_figure_and_its_table(runs, tmp_path, kind, start):
    out = tmp_path / "figure"
    result = in_process("compare", *(run.folder for run in runs), "--out", out, "--format", kind)
    assert (out / f"success.{kind}").read_bytes().startswith(start)
    rows = list(csv.DictReader((out / "success.csv").read_text().splitlines()))
    assert [row["navigator.policy"] for row in rows] == ["gradient", "random"]
    assert [int(row["episodes"]) for row in rows] == [g["episodes"] for g in result["groups"]]


def test_report_rebuilds_with_a_threshold_and_notes_and_leaves_the_rest_alone(copies):
    run = copies[0]
    kept = {path: path.read_bytes() for path in (*run.bag.iterdir(), run.scenario_file)}
    in_process("note", run.folder, "<b>new</b> battery")
    metrics = in_process("report", run.folder, "--set", "scoring.radius=9")["metrics"]
    assert metrics == json.loads(run.metrics_file.read_text())
    assert metrics["robots"]["carl1"]["success"] == 1
    assert metrics["robots"]["carl1"]["scoring"]["radius"] == 9
    assert "&lt;b&gt;new&lt;/b&gt; battery" in run.report_file.read_text()
    assert kept == {path: path.read_bytes() for path in kept}


def test_report_refuses_a_setting_that_only_a_replay_could_change(runs):
    with pytest.raises(InputError, match="neuromast replay"):
        in_process("report", runs[0].folder, "--set", "pitot.averaging=1")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"version": 99}', "has format version 99"),
        ('{"version": 1, "notes": "low battery"}', r"notes must be in \[\]"),
        (" " * 10_000_001, "too large"),
    ],
    ids=["newer", "edited", "huge"],
)
def test_a_record_that_cannot_be_used_is_named(tmp_path, content, message):
    (tmp_path / "run.json").write_text(content)
    with pytest.raises(InputError, match=rf"run\.json.*{message}"):
        in_process("report", tmp_path)


def test_a_setting_stays_text_in_the_table_and_the_figure(runs, tmp_path):
    members = pool(runs[:1]).groups[0].members
    groups = [Group({"key": value}, members) for value in ("=cmd()$\\oops$", "-0.5")]
    write_table(groups, tmp_path / "a.csv")
    rows = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert [row["key"] for row in rows] == ["'=cmd()$\\oops$", "-0.5"]
    write_figure(groups, tmp_path / "a.svg")
    assert "=cmd()$\\oops$" in (tmp_path / "a.svg").read_text()


def as_sil(run, *settings):
    changed = read_scenario(run.scenario_file, Overrides("sil", settings=settings))
    run.scenario_file.write_text(scenario_text(changed))
    return Run.open(run.folder)


def test_sil_runs_differ_by_the_plant_that_their_harness_reads(copies):
    pooled = pool([as_sil(copies[0]), as_sil(copies[1], "plant.noise=30")])
    assert [group.label for group in pooled.groups] == ["plant.noise=15.0", "plant.noise=30.0"]


def test_a_copy_of_a_real_time_run_is_the_same_swim_and_another_run_is_not(copies, tmp_path):
    first, other = map(as_sil, copies[:2])
    backup = Run.open(shutil.copytree(first.folder, tmp_path / "backup"))
    assert list(pool([first, other, backup]).left_out) == [f"{backup.folder} carl1"]


def test_one_seed_under_two_settings_is_two_swims(runs):
    assert not pool([runs[0], runs[2]], ignore=["navigator.policy"]).left_out


def test_a_fleet_is_one_run_of_several_robots(tmp_path):
    run_scenario(tmp_path / "run", robots=3, duration=1)
    [group] = in_process("compare", tmp_path / "run")["groups"]
    assert (group["runs"], group["robots_pooled"]) == (1, 3)


def test_what_cannot_be_read_is_left_out_and_the_rest_are_compared(copies, tmp_path):
    shutil.rmtree(copies[0].bag)
    next(copies[1].bag.glob("*.mcap")).unlink()
    (tmp_path / "figure").mkdir()
    result = in_process("compare", *sorted(tmp_path.iterdir()))
    assert [group["episodes"] for group in result["groups"]] == [counts(copies[2])[1]]
    assert len(result["left_out"]) == 3
    with pytest.raises(InputError, match="there is no run"):
        in_process("compare", copies[2].folder, tmp_path / "mistyped")


def test_report_says_how_it_rescored_and_which_figures_that_changed(copies):
    run = copies[0]
    before = json.loads(run.metrics_file.read_text())["robots"]["carl1"]["success"]
    result = in_process("report", run.folder, "--set", "scoring.radius=9")
    assert result["changed"]["robots.carl1.success"] == {"was": before, "now": 1}
    rescored = json.loads(run.metrics_file.read_text())["rescored"]
    assert rescored == {"robots.carl1.scoring.radius": {"was": 1, "now": 9}}
    assert "Scored with robots.carl1.scoring.radius=9.0" in run.report_file.read_text()
