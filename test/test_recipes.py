"""The recipes of CONTRIBUTING.md, followed as they are written."""

import json
import re
import shlex
import tomllib
from pathlib import Path

import pytest

from trials import messages, neuromast_here

GUIDE = (Path(__file__).parents[1] / "CONTRIBUTING.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


def test_a_moving_robot_with_a_shipped_sensor_takes_under_80_lines_that_stand_alone():
    code, scenario = blocks("python")[-1], blocks("yaml")[-1]
    assert len((code + scenario).splitlines()) < 80
    exec(code, names := {})
    assert names["SKIFF"].driven_by_twist


def test_a_policy_a_node_and_two_robots_come_from_another_package(tmp_path, monkeypatch):
    (tmp_path / "my_lab.py").write_text("".join(blocks("python")))
    for scenario in blocks("yaml"):
        (tmp_path / scenario.split()[1]).write_text(scenario)
    # What pip would leave.
    [(group, points)] = tomllib.loads(*blocks("toml"))["project"]["entry-points"].items()
    (installed := tmp_path / "my_lab-0.1.dist-info").mkdir()
    lines = [f"[{group}]", *map(" = ".join, points.items())]
    (installed / "entry_points.txt").write_text("\n".join(lines))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)

    commands = "".join(blocks("sh")).splitlines()
    done = [neuromast_here(*shlex.split(c)[1:], "--json") for c in commands]
    assert [each.stderr for each in done] == [""] * 5
    scores, steered, spun, moored, swum = (json.loads(each.stdout) for each in done)
    assert list(scores["policies"]) == ["gradient", "my_lab:Strongest"]
    assert any(command.twist.linear.x for command in messages(steered["run"], "/carl1/drive"))
    assert messages(spun["run"], "/carl1/ground_truth")[-1].twist.twist.angular.z == 0.5
    assert moored["metrics"]["robots"]["buoy1"]["mean_pa"] == pytest.approx(101_325, abs=2)
    # It swims at 0.2 m/s in a current of 0.1, which its probe cannot feel, as far as the wall.
    skiff = swum["metrics"]["robots"]["skiff1"]
    assert (skiff["furthest_m"], skiff["contacts"]) == (pytest.approx(1.9), 1)
    under_way = messages(swum["run"], "/skiff1/ground_truth")[49].twist.twist.linear.x
    felt = messages(swum["run"], "/skiff1/probe")[24].centre[0]
    assert (under_way, felt) == pytest.approx((0.3, -0.2), abs=0.01)
