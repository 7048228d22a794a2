"""The paper's experiments, repeated in simulation."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from carl_nav.learn import figures
from carl_nav.learn.explanation import Explanation, explain, score_rule
from carl_nav.learn.scoring import Metrics, score
from carl_nav.learn.training import train
from carl_nav.learn.traverse import traverse
from carl_nav.sim.environment import settings_of, varied
from neuromast_core.errors import InputError
from neuromast_core.files import write_text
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
    scenario: Scenario, plan: Plan, folder: Path, advance: Advance = unseen
) -> dict[str, Any]:
    """Fill `folder` with the networks, the figures, and study.json, which is also returned."""
    baselines = {policy: score(scenario, plan.trials, policy) for policy in RULES}
    if not all(metrics["encounters"] for metrics in baselines.values()):
        raise InputError("no episode had an encounter to score; raise --trials, or the duration")

    def advance_training(done: int, fraction: float) -> None:
        advance(TRAINING_SHARE * (done + fraction) / len(plan.seeds))

    networks, explanations = zip(
        *(
            _study_seed(scenario, plan, seed, folder, partial(advance_training, done))
            for done, seed in enumerate(plan.seeds)
        ),
        strict=True,
    )
    numbers = {
        "version": VERSION,
        "scenario": scenario.model_dump(mode="json"),
        "trials": plan.trials,
        "paper": figures.PAPER,
        "policies": baselines,
        "networks": networks,
        "spacing": spacing_sweep(scenario, plan.trials),
        "strength": strength_sweep(scenario, plan.trials, folder / networks[0]["model"]),
        "traverse": {
            name: [value if np.isfinite(value) else None for value in values.tolist()]
            for name, values in asdict(traverse(scenario)).items()
        },
    }
    write_text(folder / "study.json", json.dumps(numbers, indent=1, allow_nan=False))
    _draw(scenario, numbers, explanations[0], folder)
    return numbers


def spacing_sweep(scenario: Scenario, trials: int) -> list[Metrics]:
    """As in the paper, every mount runs the same rule, and nothing is retrained."""
    rows = []
    for ratio in SPACINGS:
        mounted = varied(scenario, "plant", spacing=ratio * scenario.water.nozzle)
        rows.append({"spacing_d": ratio} | {name: score(mounted, trials, name) for name in RULES})
    return rows


def strength_sweep(scenario: Scenario, trials: int, model: Path) -> list[Metrics]:
    """The network is not retrained. Empty for a stored field, whose strength is fixed."""
    water, rows = scenario.water, []
    for factor in STRENGTHS if water.file is None else ():
        jet = water.jet.model_copy(update={"speed": round(factor * water.jet.speed, 6)})
        changed = scenario.model_copy(update={"water": water.model_copy(update={"jet": jet})})
        scores = {name: score(changed, trials, name, model) for name in (*RULES, "ddqn")}
        rows.append({"speed_m_s": jet.speed} | scores)
    return rows


def _study_seed(
    scenario: Scenario, plan: Plan, seed: int, folder: Path, advance: Advance
) -> tuple[Metrics, Explanation]:
    reseeded = scenario.model_copy(update={"seed": seed})
    network = train(reseeded, plan.steps, plan.command(seed), advance).network
    model = folder / f"seed_{seed}.safetensors"
    network.save(model)
    explanation = explain(scenario, network)
    numbers: Metrics = {"seed": seed, "model": model.name} | explanation.numbers
    numbers["ddqn"] = score(scenario, plan.trials, "ddqn", model)
    numbers["rule"] |= score_rule(scenario, plan.trials, explanation.rule)
    return numbers, explanation


def _draw(scenario: Scenario, numbers: dict[str, Any], first: Explanation, folder: Path) -> None:
    _, _, steering = settings_of(scenario)
    threshold = steering.signal_to_noise * steering.swimming_noise
    drawn = {
        "figure_2": figures.learning_figure(scenario.water, numbers, first, threshold),
        "figure_3": figures.spacing_figure(numbers["spacing"]),
        "figure_5b": figures.traverse_figure(numbers["traverse"]),
    }
    if numbers["strength"]:
        drawn["jet_strength"] = figures.strength_figure(numbers["strength"])
    for name, figure in drawn.items():
        figures.save(figure, folder / f"{name}.png")
