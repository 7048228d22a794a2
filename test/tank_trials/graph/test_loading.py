from pathlib import Path

import numpy as np
import pytest

from neuromast_core.errors import InputError
from tank_trials.graph.loading import load_scenario, read_scenario, scenario_text
from tank_trials.graph.overrides import Overrides
from tank_trials.graph.plan import plan_nodes
from tank_trials.reference import reference
from trials import scenario

ROBOT = "robots:\n  a: {system: carl}\n"


def nodes(loaded, robot="carl1"):
    return loaded.robots[robot].nodes


def test_the_papers_jets_are_1_6_metres_apart_on_the_centre_line():
    assert scenario().water.jets == ((0.8, 0.9), (2.4, 0.9), (4.0, 0.9))


@pytest.mark.parametrize("seed", range(5))
def test_random_jets_keep_clear_of_walls_and_each_other(seed):
    jets = scenario("water.jets=random", seed=seed).water.centres
    assert ((jets >= 0.3) & (jets <= [4.5, 1.5])).all()
    assert np.linalg.norm(jets - np.roll(jets, 1, axis=0), axis=1).min() >= 0.5


def test_a_resolved_scenario_holds_every_drawn_value_and_loads_unchanged(tmp_path):
    drawn = scenario("water.jets=random", "plant.drift=5e-06", seed=4, robots=2)
    assert nodes(drawn, "carl2")["plant"].release is not None
    (tmp_path / "again.yaml").write_text(scenario_text(drawn))
    assert load_scenario(tmp_path / "again.yaml") == drawn


@pytest.mark.parametrize(("text", "value"), [("1", 1.0), ("5e-06", 5e-6), (" 0.5", 0.5)])
def test_numbers_are_read_however_they_are_typed(text, value):
    assert nodes(scenario(f"plant.drift={text}"))["plant"].drift == value


def test_a_setting_reaches_every_robot_or_the_one_that_it_names():
    loaded = scenario(
        "navigator.speed=0.1",
        "carl2.navigator.speed=0.15",
        "robots.carl3.nodes.navigator.speed=0.25",
        robots=4,
    )
    speeds = [nodes(loaded, name)["navigator"].speed for name in loaded.robots]
    assert speeds == [0.1, 0.15, 0.25, 0.1]


def test_simulated_robots_share_one_world_node():
    names = [node.full_name for node in plan_nodes(scenario(robots=2))]
    assert [name for name in names if "plant" in name or "world" in name] == ["/world"]
    assert {"/carl1/guard", "/carl2/guard", "/recorder"} < set(names)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("navigator.sped=1", r"nodes\.navigator: unknown key 'sped'; did you mean 'speed'"),
        ("navigater.speed=1", "unknown key 'navigater'; did you mean 'navigator'"),
        ("carl1.nodes.pito.averaging=1", "did you mean 'pitot'"),
        ("navigator.speed=-1", r"navigator\.speed: .*greater than 0, not -1"),
        ("navigator.speed=.nan", "finite"),
        ("navigator.speed=0,2", "valid number.*'0,2'"),
        ("navigator.speed", "KEY=VALUE"),
        ("navigator.policy=nowhere:Policy", "cannot import"),
        ("seed.x=1", "seed"),
        ("water.jets=[[9, 1]]", r"jet at \[9.0, 1.0\] is outside"),
        ("water.jets=papr", "did you mean 'paper'"),
        ("water={jets: random, tank: [0.7, 0.7]}", "too small"),
        ("plant.release=[0, 1, 0]", "inside the 4.8 × 1.8 m tank"),
        ("replace.navigator=pathlib:Path", "subclass of TrialNode"),
        ("system=karl", "did you mean 'carl'"),
    ],
)
def test_a_bad_setting_is_named(setting, message):
    with pytest.raises(InputError, match=message):
        scenario(setting)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nrobots: [a\n", "line 3: broken YAML"),
        (ROBOT + "  a: {system: carl}\n", "line 3.*'a' is given twice"),
        ("version: 2\n" + ROBOT, "version 2.*upgrade"),
        ("robots:\n  my robot: {system: carl}\n", "cannot name a robot"),
        ("robots:\n  a: {}\n", r"robots\.a\.system: a value is required"),
        ("robots: 3\n", "robots"),
        ("", "key: value"),
        ("Seed: 1\n" + ROBOT, "did you mean 'seed'"),
    ],
)
def test_a_bad_file_is_named_with_the_place(tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"bad\.yaml.*{message}"):
        scenario(name=tmp_path / "bad.yaml", policy="random")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_loads(tmp_path, encoding):
    (tmp_path / "w.yaml").write_text("seed: 7 # ΔP\n" + ROBOT, encoding, newline="\r\n")
    assert load_scenario(tmp_path / "w.yaml").seed == 7


def test_the_reference_page_is_current():
    page = Path(__file__).parents[3] / "docs" / "reference.md"
    assert page.read_text("utf-8") == reference() + "\n", "run `make docs`"


def test_a_setting_goes_to_each_robot_of_a_mixed_fleet_that_has_it():
    settings = (
        "scoring.radius=2",
        "guard.max_speed=0.25",
        "carl2.navigator={}",
        "carl2.replace.navigator=own_nodes:Spinner",
        "navigator.speed=0.1",
        "navigator.rate=3",
    )
    robots = read_scenario("tank", Overrides(settings=settings)).robots
    assert robots["carl1"].scoring.radius == robots["carl2"].scoring.radius == 2
    assert robots["swimmer1"].nodes["guard"].max_speed == 0.25
    assert robots["carl1"].nodes["navigator"].speed == 0.1
    assert robots["carl2"].nodes["navigator"].rate == 3


def test_a_node_that_is_not_installed_can_be_set_aside():
    robot = scenario("replace.navigator=nowhere:Node", "replace={}").robots["carl1"]
    assert robot.replace == {}
