"""The paper's experiments, repeated in simulation."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import Any

import numpy as np

from carl_nav.learn import figures
from carl_nav.learn.explanation import explain, scored
from carl_nav.learn.scoring import Metrics, score
from carl_nav.learn.training import train
from carl_nav.learn.traverse import traverse
from carl_nav.sim.environment import settings_of, varied
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.files import write_text, written_whole
from neuromast_core.jobs import Study
from neuromast_core.terminal import Advance, unseen
from tank_trials.graph.scenario import Scenario

VERSION = 1
SPACINGS = (0.4, 0.8, 1.2)  # L/D, the paper's three mounts
STRENGTHS = (0, 0.25, 0.5, 0.75, 1, 1.5, 2)  # times the scenario's jet speed
RULES = ("random", "gradient")
TRAINING_SHARE = 0.9  # of the work, for the progress bar


@dataclass(frozen=True)
class Plan:
    seeds: range
    """A network is trained under each. All are scored under the scenario's own seed."""
    steps: int
    trials: int
    command: Callable[[int], str]
    """The `plume train` that makes the network of a seed."""


def run_study(
    scenario: Scenario, plan: Plan, study: Study, advance: Advance = unseen
) -> dict[str, Any]:
    """Fill its folder with the networks, the figures, and study.json, which is also returned."""
    folder, trials = study.folder, plan.trials
    baselines = {policy: score(scenario, trials, policy) for policy in RULES}
    if not all(metrics["encounters"] for metrics in baselines.values()):
        raise InputError("no episode had an encounter to score; raise --trials, or the duration")

    trainings = {
        f"seed {seed}": partial(study_seed, scenario, seed, plan.steps, plan.command(seed), trials)
        for seed in plan.seeds
    }
    trained = list(study.run(trainings, lambda done: advance(TRAINING_SHARE * done)).values())
    for each in trained:
        with written_whole(folder / each["numbers"]["model"]) as draft:
            draft.write_bytes(b64decode(each["file"]))

    first = b64decode(trained[0]["file"])
    strengths = STRENGTHS if scenario.water.file is None else ()  # a stored field's is fixed
    sweeps = study.run(
        {f"spacing {r}": partial(score_spacing, scenario, trials, r) for r in SPACINGS}
        | {f"strength {f}": partial(score_strength, scenario, trials, f, first) for f in strengths},
        lambda done: advance(TRAINING_SHARE + (1 - TRAINING_SHARE) * done),
    )
    numbers = {
        "version": VERSION,
        "scenario": scenario.model_dump(mode="json"),
        "trials": trials,
        "paper": figures.PAPER,
        "policies": baselines,
        "networks": [each["numbers"] for each in trained],
        "spacing": [sweeps[f"spacing {ratio}"] for ratio in SPACINGS],
        "strength": [sweeps[f"strength {factor}"] for factor in strengths],
        "traverse": {
            name: [value if np.isfinite(value) else None for value in values.tolist()]
            for name, values in asdict(traverse(scenario)).items()
        },
    }
    write_text(folder / "study.json", json.dumps(numbers, indent=1, allow_nan=False))
    _draw(scenario, numbers, np.reshape(trained[0]["example"], (-1, 2)), folder)
    return numbers


def study_seed(scenario: Scenario, seed: int, steps: int, command: str, trials: int) -> Metrics:
    """A network's file in base 64, its numbers, and one of its paths."""
    network = train(scenario.model_copy(update={"seed": seed}), steps, command).network
    explanation = explain(scenario, network)
    with TemporaryDirectory() as scratch:
        model = Path(scratch, f"seed_{seed}.safetensors")
        network.save(model)
        numbers = {"seed": seed, "model": model.name} | scored(explanation, scenario, trials, model)
        file = b64encode(model.read_bytes()).decode()
    return {"file": file, "numbers": numbers, "example": explanation.decisions.example.tolist()}


def score_spacing(scenario: Scenario, trials: int, ratio: float) -> Metrics:
    """As in the paper, every mount runs the same rule, and nothing is retrained."""
    mounted = varied(scenario, "plant", spacing=ratio * scenario.water.nozzle)
    return {"spacing_d": ratio} | {name: score(mounted, trials, name) for name in RULES}


def score_strength(scenario: Scenario, trials: int, factor: float, network: bytes) -> Metrics:
    """The network, given as its file's contents, is not retrained."""
    water = scenario.water
    jet = water.jet.model_copy(update={"speed": round(factor * water.jet.speed, 6)})
    jets = tuple(
        each.model_copy(update={"speed": each.speed and factor * each.speed})
        for each in water.each_jet
    )
    scaled = water.model_copy(update={"jet": jet, "jets": jets})
    changed = scenario.model_copy(update={"water": scaled})
    with NamedTemporaryFile(buffering=0) as model:
        model.write(network)
        scores = {name: score(changed, trials, name, Path(model.name)) for name in (*RULES, "ddqn")}
    return {"speed_m_s": jet.speed} | scores


def _draw(scenario: Scenario, numbers: dict[str, Any], example: Floats, folder: Path) -> None:
    _, _, steering = settings_of(scenario)
    threshold = steering.signal_to_noise * steering.swimming_noise
    drawn = {
        "figure_2": figures.learning_figure(scenario.water, numbers, example, threshold),
        "figure_3": figures.spacing_figure(scenario.water, numbers["spacing"]),
        "figure_5b": figures.traverse_figure(numbers["traverse"]),
    }
    if numbers["strength"]:
        drawn["jet_strength"] = figures.strength_figure(numbers["strength"])
    for name, figure in drawn.items():
        figures.save(figure, folder / f"{name}.png")
