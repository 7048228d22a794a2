import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from neuromast_core.errors import InputError
from tank_trials.analysis.comparison import Comparison
from tank_trials.analysis.labels import metric_words
from tank_trials.analysis.members import Member
from tank_trials.analysis.metrics import Metric
from tank_trials.analysis.pooling import Group, pool
from tank_trials.analysis.proportions import Proportion
from tank_trials.runs import Run
from trials import in_process, run_scenario

NOISE = "swimming_noise_pa"


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    out = tmp_path_factory.mktemp("compare") / "sweep"
    vary = "--vary", "plant.noise=5,40", "--vary", "plant.spacing=0.04,0.12"
    in_process(
        "sweep", "plume", *vary, "--repeats", 2, "--duration", 2, "--workers", 1, "--out", out
    )
    return out


def read(table):
    return list(csv.DictReader(table.read_text().splitlines()))


def group(name, values, blocks=None, key="depth_m"):
    members = [
        Member(
            Path(f"{name}{run}"),
            "robot",
            run,
            {"system": "carl", "criterion": "position"},
            value if isinstance(value, Proportion) else None,
            metrics={key: value.rate if isinstance(value, Proportion) else value},
            circumstances={"duration": "60"},
            block=("block", str(blocks[run])) if blocks else None,
        )
        for run, value in enumerate(values)
    ]
    return Group({"fin": name}, members)


def compared(*groups, key="depth_m"):
    return Comparison(groups, Metric(key)).fields


def test_a_sweep_gives_a_line_a_group_with_units_and_its_tables(swept, tmp_path):
    out = tmp_path / "figure"
    words = "--metric", NOISE, "--x", "plant.spacing", "--format", "svg", "--out", out
    result = in_process("compare", *swept.glob("[!.]*"), *words)
    assert not result["left_out"]
    table = read(swept / "table.csv")

    def column(noise):
        cell = (
            row for row in table if (row["plant.noise"], row["plant.spacing"]) == (noise, "0.04")
        )
        return [float(row[NOISE]) for row in cell]

    assert result["groups"][0]["mean"] == pytest.approx(np.mean(column("5")))
    [found] = (d for d in result["differences"] if d["second"]["plant.spacing"] == "0.04")
    assert (found["paired_by"], found["pairs"], len(result["differences"])) == ("seed", 2, 4)
    expected = stats.ttest_rel(column("40"), column("5")).confidence_interval()
    assert (found["low"], found["high"]) == pytest.approx(expected)
    figure = (out / f"{NOISE}.svg").read_text()
    for text in ("Spacing (m)", "Swimming noise (Pa)", "noise = 5.0 Pa", "noise = 40.0 Pa"):
        assert f"<!-- {text} -->" in figure
    assert sorted(row[NOISE] for row in read(out / "runs.csv")) == sorted(r[NOISE] for r in table)
    assert len(read(out / "differences.csv")) == len(read(out / f"{NOISE}.csv")) == 4


def test_a_metric_or_key_that_does_not_exist_is_named(swept):
    run = next(swept.glob("1_*"))
    with pytest.raises(InputError, match="did you mean 'finds'"):
        in_process("compare", run, "--metric", "find")
    with pytest.raises(InputError, match=r"did you mean 'plant\.spacing'"):
        in_process("compare", run, "--x", "plant.spaceing")


def test_tags_pair_runs_and_set_them_apart_only_when_asked(swept, tmp_path):
    out = shutil.copytree(swept, tmp_path / "sweep")
    runs = sorted(out.glob("[12]_*"))
    for run, block, operator in zip(runs, "1221", "abab", strict=True):
        Run(run).update(tags={"block": block, "operator": operator})
    [found] = in_process("compare", *runs, "--metric", NOISE)["differences"]
    assert found["paired_by"] == "block"
    groups = in_process("compare", *runs[:2], "--metric", NOISE, "--by", "operator")["groups"]
    assert [each["settings"] for each in groups] == [{"tag.operator": "a"}, {"tag.operator": "b"}]


def test_what_a_sweep_varied_sets_runs_apart_though_it_is_usually_incidental(tmp_path):
    in_process("sweep", "plume", "--vary", "duration=1,2", "--workers", 1, "--out", tmp_path / "s")
    groups = in_process("compare", tmp_path / "s", "--metric", "duration_s")["groups"]
    assert [(g["settings"], g["mean"]) for g in groups] == [
        ({"duration": "1"}, pytest.approx(0.9)),
        ({"duration": "2"}, pytest.approx(1.9)),
    ]


def test_a_fleets_metric_and_seamours_are_compared_and_a_fleet_is_one_run(tmp_path):
    fleet = run_scenario(tmp_path / "fleet", robots=2, duration=2)
    gait = run_scenario(tmp_path / "gait", name="gait", duration=4)
    both = fleet.run.folder, gait.run.folder

    def only_group(metric):
        [found] = in_process("compare", *both, "--metric", metric)["groups"]
        assert (found["runs"], found["low"]) == (1, None)
        return found["mean"]

    assert only_group("closest_approach_m") == fleet.metrics["fleets"]["carl"]["closest_approach_m"]
    noises = [robot[NOISE] for robot in fleet.metrics["robots"].values()]
    assert only_group(NOISE) == pytest.approx(np.mean(noises))
    first_cycle = gait.metrics["robots"]["seamour1"]["per_cycle"][0]
    assert only_group("per_cycle.0.forward_m_s") == first_cycle["forward_m_s"]
    assert only_group("servo_fault") == 0
    for name, members in (("time_to_all_s", 1), ("robot.time_to_all_s", 2)):
        assert len(pool([fleet.run], metric=Metric(name)).groups[0].members) == members


def test_blocks_take_a_days_drift_out_of_a_difference_even_if_one_trial_is_lost():
    soft, stiff = [1, 5, 9, 14, 20], [1.9, 6.1, 10, 15]
    [paired] = compared(group("a", soft, range(5)), group("b", stiff, range(4)))["differences"]
    [unpaired] = compared(group("a", soft), group("b", stiff))["differences"]
    assert (paired["difference"], paired["pairs"], paired["more_runs"]) == (pytest.approx(1), 4, 0)
    assert unpaired["paired_by"] is None
    assert unpaired["low"] < 0 < unpaired["high"]


def test_runs_of_one_block_are_no_more_evidence_than_one():
    [twice] = compared(group("a", [1, 1, 2, 2, 6, 6], [1, 1, 2, 2, 3, 3]))["groups"]
    [once] = compared(group("a", [1, 2, 6]))["groups"]
    assert twice["high"] == pytest.approx(once["high"])


def test_success_weighs_each_run_by_its_episodes():
    runs = [Proportion(1, 2), Proportion(2, 18), Proportion(0, 0)]
    [found] = compared(group("a", runs, key="success"), key="success")["groups"]
    assert (found["mean"], found["runs"], found["missing"]) == (0.15, 2, 1)


def test_a_mean_time_is_withheld_when_the_slowest_runs_never_finished():
    key = "time_to_all_s"
    result = compared(group("a", [5, None, None], key=key), group("b", [9, 8], key=key), key=key)
    assert [each["mean"] for each in result["groups"]] == [None, 8.5]
    assert "2 of 3 ended first" in result["groups"][0]["withheld"]
    assert not result["differences"]
    json.dumps(result, allow_nan=False)


def test_a_metrics_name_gives_its_words_and_its_unit():
    assert metric_words("mae_x_m") == ("Mean absolute error in x", "m")
    assert metric_words("difference_error_m_s") == ("Difference error", "m/s")
    assert metric_words("success") == ("Success", "")
