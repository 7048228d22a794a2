import csv
import io
import json
from collections import Counter
from pathlib import Path

import pytest

from tank_trials.runs import Run
from tank_trials.sweeps.day import in_blocks
from tank_trials.sweeps.design import read_design
from trials import neuromast, neuromast_here

DAY = "sweep", "gait", "--backend", "sil", "--vary", "tag.fin=soft,stiff", "--duration", 1, "--json"


def test_each_block_holds_every_combination_once_in_an_order_of_its_own():
    runs = read_design("plume", ["plant.noise=1,2,3"], repeats=600).runs()
    plan = in_blocks(runs, Path("monday"))
    assert plan == in_blocks(runs, Path("monday"))
    assert [run.tags["block"] for run in plan[:6]] == list("111222")
    labels = [run.varied["plant.noise"] for run in plan]
    orders = Counter(tuple(labels[first : first + 3]) for first in range(0, len(plan), 3))
    assert all(sorted(order) == list("123") for order in orders)
    assert len(orders) == 6
    assert min(orders.values()) > 70


@pytest.mark.parametrize("typed", ["", "q\n", "what\ns\ns\n"])
def test_nothing_starts_until_the_operator_says_so(tmp_path, monkeypatch, typed):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    ended = neuromast_here(*DAY, "--out", tmp_path / "day")
    assert (ended.returncode, json.loads(ended.stdout)["remaining"]) == (130, 2)
    assert "Trial 1 of 2, in block 1. Set up:\n  tag.fin = s" in ended.stderr
    assert not any(tmp_path.glob("day/*/run.json"))


def test_real_time_trials_are_not_given_to_workers(tmp_path):
    ended = neuromast_here(*DAY, "--workers", 2, "--out", tmp_path / "day")
    assert ended.returncode == 2
    assert "leave out --workers" in ended.stderr


def test_a_bad_trial_is_offered_again_even_after_a_break_and_is_never_deleted(
    tmp_path, monkeypatch
):
    out = tmp_path / "day"
    words = *DAY, "--tag", "operator=kim", "--out", out
    first = neuromast(*words, input="\ny\n\n")  # start, repeat, start, and then leave
    assert first.stderr.count("Its verdict was bad: seamour1") == 2, first.stderr  # never armed
    monkeypatch.setattr("sys.stdin", io.StringIO("n\nq\n"))
    second = neuromast_here(*words)
    assert "Repeat it?" in second.stderr
    assert "(was s" in second.stderr
    result = json.loads(second.stdout)
    [kept] = (Run(Path(folder)) for folder in result["runs"])
    planned = next(csv.DictReader((out / "plan.csv").read_text().splitlines()))
    assert kept.tags == {
        "day": kept.record()["started"][:10],
        "operator": "kim",
        "fin": planned["tag.fin"],
        "block": "1",
        "sweep": "day",
    }
    assert Run(Path(f"{kept.folder}_try1")).record()["excluded"].startswith("repeated, since")
    [row] = csv.DictReader(Path(result["table"]).read_text().splitlines())
    assert "armed" in row["fault"]
