import json
import shlex
import sys

import pytest

from carl_nav.learn import explanation, study
from carl_nav.method.policies import SHIPPED_MODEL
from carl_nav.method.q_network import QNetwork
from neuromast_core.errors import InputError
from trials import in_process

BRIEF = ("--steps", 32_000)


@pytest.fixture(autouse=True)
def few_samples(monkeypatch, tmp_path):
    monkeypatch.setattr(explanation, "SHAP_SAMPLES", 10)
    monkeypatch.setattr(explanation, "STEPS", 50)
    monkeypatch.setattr(study, "SPACINGS", (0.4, 1.2))
    monkeypatch.setattr(study, "STRENGTHS", (0, 1))
    monkeypatch.chdir(tmp_path)


def test_a_models_recorded_command_makes_the_same_file(tmp_path):
    in_process("plume", "train", *BRIEF, "--seed", 4, "--set", "plant.spacing=0.08", "--out", "a")
    card = QNetwork.load(tmp_path / "a").card
    assert (card.spacing, card.seed) == (0.08, 4)
    in_process(*shlex.split(card.command)[1:], "--out", "new/b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "new/b").read_bytes()


def test_a_distilled_rule_scores_the_same_as_a_gradient_policy(tmp_path):
    shared = ("--trials", 40, "--seed", 3)
    result = in_process("plume", "explain", *shared, "--set", "duration=30", "--out", "why")
    assert json.loads((tmp_path / "why/explanation.json").read_text()) == result
    assert (tmp_path / "why/explanation.png").stat().st_size
    setting = f"navigator.signal_to_noise={result['rule']['signal_to_noise']}"
    options = "--policy", "gradient,ddqn", "--duration", 30, "--set", setting
    options += "--set", f"plant.carried={result['carried']}"
    scores = in_process("plume", "evaluate", *shared, *options)["policies"]
    assert scores["gradient"]["success"] == result["rule"]["success"]
    assert scores["ddqn"]["success"] == result["ddqn"]["success"]


def test_a_study_saves_its_figures_and_the_numbers_behind_them(tmp_path):
    sizes = ("--seeds", 2, "--trials", 150, "--set", "duration=30", "--workers", 1)
    in_process("plume", "study", *BRIEF, *sizes, "--out", "study")
    figures = {path.stem for path in tmp_path.glob("study/*.png")}
    assert figures == {"figure_2", "figure_3", "figure_5b", "jet_strength"}
    numbers = json.loads((tmp_path / "study/study.json").read_text())
    first, second = (QNetwork.load(tmp_path / "study" / n["model"]) for n in numbers["networks"])
    assert (first.card.seed, second.card.seed) == (1, 2)
    assert (first.layers[0][0] != second.layers[0][0]).any()
    for sweep in (numbers["spacing"], numbers["strength"]):
        assert sweep[0]["gradient"]["success"] < sweep[-1]["gradient"]["success"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train --out taken", "taken exists"),
        ("explain --out taken", "taken exists"),
        ("study --out taken", "taken exists"),
        ("train --out new/model --steps 500", "raise --steps"),
        ("train --out model --set water.jets=[]", "no jets"),
        ("study --out study --trials 1 --set duration=1", "raise --trials"),
        ("study --out study --seeds 1000 --steps 100000000", "over the limit"),
        ("explain --trials 1000000", "over the limit"),
        ("explain taken", "taken is damaged"),
        ("explain --set plant.spacing=0.04", f"{SHIPPED_MODEL.name} is for a sensor spacing"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, arguments, message):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(InputError, match=message):
        in_process("plume", *arguments.split())
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"taken": "mine"}


@pytest.mark.parametrize("command", ["train", "explain", "study"])
def test_without_the_extra_a_command_says_how_to_install_it(monkeypatch, command):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    with pytest.raises(InputError, match=r"stable_baselines3 missing.*pip install '.\[train\]'"):
        in_process("plume", command, "--out", "new")
