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
    return "".join(re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL))


def test_a_policy_a_node_and_a_robot_come_from_another_package(tmp_path, monkeypatch):
    (tmp_path / "my_lab.py").write_text(blocks("python"))
    (tmp_path / "spin.yaml").write_text(blocks("yaml"))
    # What pip would leave.
    [(group, points)] = tomllib.loads(blocks("toml"))["project"]["entry-points"].items()
    (installed := tmp_path / "my_lab-0.1.dist-info").mkdir()
    lines = [f"[{group}]", *map(" = ".join, points.items())]
    (installed / "entry_points.txt").write_text("\n".join(lines))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)

    done = [neuromast_here(*shlex.split(c)[1:], "--json") for c in blocks("sh").splitlines()]
    assert [each.stderr for each in done] == [""] * 4
    scores, steered, spun, moored = (json.loads(each.stdout) for each in done)
    assert list(scores["policies"]) == ["gradient", "my_lab:Strongest"]
    assert any(command.twist.linear.x for command in messages(steered["run"], "/carl1/drive"))
    assert messages(spun["run"], "/carl1/ground_truth")[-1].twist.twist.angular.z == 0.5
    assert moored["metrics"]["robots"]["buoy1"]["mean_pa"] == pytest.approx(101_325, abs=2)
