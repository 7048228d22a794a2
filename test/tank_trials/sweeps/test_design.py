import shlex
import shutil
from types import SimpleNamespace

import pytest

from neuromast_core.errors import InputError
from tank_trials.graph.loading import SHIPPED, read_scenario
from tank_trials.runs import Run
from tank_trials.sweeps.design import read_design
from trials import in_process, neuromast_here


def test_a_sweeps_file_names_a_scenario_beside_it_and_the_command_line_overrules_it(tmp_path):
    shutil.copy(SHIPPED / "plume.yaml", tmp_path / "tank.yaml")
    (tmp_path / "study.yaml").write_text(
        "scenario: tank.yaml\nrepeats: 9\nseed: 4\ntags: {day: 2027-01-04, rig: 2}\n"
        "set: {plant.noise: 1e-5}\nvary:\n  water.tank: [[4, 2], [6, 3]]\n  robots: [1, 2]\n"
    )
    design = read_design(str(tmp_path / "study.yaml"), ["policy=random"], repeats=2, seed=None)
    runs = design.runs()
    assert len({run.name for run in runs}) == 8
    assert runs[-1].tags == {"day": "2027-01-04", "rig": "2"}
    last = read_scenario(design.scenario, runs[-1].overrides)
    assert (last.name, last.seed, last.water.tank) == ("tank", 5, (6, 3))
    nodes = last.robots["carl2"].nodes
    assert (nodes["plant"].noise, nodes["navigator"].policy) == (1e-5, "random")


def test_values_are_yaml_so_that_a_list_keeps_its_commas():
    design = read_design("plume", ["water.jets=paper, [[1, 1], [2, 1]]"])
    assert [run.label for run in design.runs()] == [
        "water.jets=paper",
        "water.jets=[[1, 1], [2, 1]]",
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--vary plant.spaceing=1,2", "did you mean 'spacing'"),
        ("--vary plant.spacing=0.1,7", r"with plant\.spacing=7: .*less than or equal to 1"),
        ("--vary policy=random,gradiant", "with policy=gradiant"),
        ("--vary plant.spacing", "as KEY=A,B"),
        ("--vary plant.spacing=", "one or more values"),
        ("--vary plant.noise=1,1", "each given once"),
        ("--vary plant.noise=1,1.0", "make the same trial"),
        ("--vary plant.noise=1 --vary plant.noise=2", "each key once"),
        ("--vary duration=1,2 --duration 3", "both varied and set"),
        ("--vary seed=1,2 --repeats 2", "either vary seed"),
        ("--vary tag.fin=a,b", "changes nothing in a simulation"),
        ("--repeats 0", "repeats"),
        ("--vary policy=random,gradient --repeats 5001", "at most 10,000 runs"),
        ("--repeats 100 --duration 86400", r"has 5\.00 GB free, and its 100 runs need"),
        ("--tag monday", "NAME=VALUE"),
        ("--live", "lock-step"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, monkeypatch, words, message):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=5e9))
    with pytest.raises(InputError, match=message):
        in_process("sweep", "plume", *shlex.split(words), "--out", tmp_path / "sweep")
    assert not list(tmp_path.iterdir())


def test_a_folder_that_is_no_sweep_is_left_alone(tmp_path):
    with pytest.raises(InputError, match="never overwritten"):
        in_process("sweep", "plume", "--out", tmp_path)


def test_a_run_takes_tags(tmp_path):
    tags = "--tag", "operator=Kim Lee", "--tag", "block=2"
    neuromast_here("run", "plume", "--duration", 1, "--no-page", *tags, "--out", tmp_path / "run")
    assert Run(tmp_path / "run").tags == {"operator": "Kim Lee", "block": "2"}
