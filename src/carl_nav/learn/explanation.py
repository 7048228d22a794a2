"""What a network steers by, and the threshold rule that comes closest to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shap

from carl_nav.learn.scoring import Metrics, score
from carl_nav.method.pitot import PAIRS
from carl_nav.method.policies import transverse_gradient
from carl_nav.method.q_network import QNetwork
from carl_nav.sim.environment import Swims, settings_of, varied
from neuromast_core.arrays import Floats
from neuromast_core.seeds import stream
from tank_trials.graph.scenario import Scenario

ROBOTS, STEPS = 200, 400  # about 2,000 episodes, as in the paper's test
SHAP_SAMPLES, SHAP_BACKGROUND = 500, 100  # decisions explained, and those that stand in for a pair
GRADIENT_EDGES = np.arange(-310.0, 311, 20)  # Pa


@dataclass(frozen=True)
class Decisions:
    """Those made in open water; at a wall the navigator ignores the policy."""

    pressure: Floats
    """Pa, [decisions, 4]."""
    direction: Floats
    """rad left of the heading."""
    example: Floats
    """m, [steps, 2]: the path of the first episode that found a jet; empty if none did."""


@dataclass(frozen=True)
class Rule:
    """Turn fully towards the side with more flow if the sides differ by over `threshold` Pa."""

    threshold: float
    agreement: float | None
    """Of the decisions in which the rule turns, the share where the network turns that way."""


@dataclass(frozen=True)
class Explanation:
    decisions: Decisions
    importance: Floats
    """rad, the mean |SHAP value| of each pair for the swimming direction."""
    rule: Rule

    @property
    def numbers(self) -> dict[str, Any]:
        gradient = transverse_gradient(self.decisions.pressure)
        directions = np.unique(self.decisions.direction)
        counts = [
            np.histogram(gradient[self.decisions.direction == direction], GRADIENT_EDGES)[0]
            for direction in directions
        ]
        return {
            "decisions": len(gradient),
            "shap_deg": dict(zip(PAIRS, np.degrees(self.importance).tolist(), strict=True)),
            "ranking": [PAIRS[pair] for pair in np.argsort(-self.importance)],
            "rule": {"threshold_pa": self.rule.threshold, "agreement": self.rule.agreement},
            "actions": {
                "left_minus_right_edges_pa": GRADIENT_EDGES.tolist(),
                "directions_deg": np.degrees(directions).round(6).tolist(),
                "counts": np.array(counts).tolist(),
            },
        }


def explain(scenario: Scenario, network: QNetwork) -> Explanation:
    rng = stream(scenario.seed, "explanation")
    decisions = record_decisions(scenario, network, rng)
    return Explanation(
        decisions,
        shap_importance(network, decisions.pressure, rng),
        distil(transverse_gradient(decisions.pressure), decisions.direction),
    )


def record_decisions(scenario: Scenario, network: QNetwork, rng: np.random.Generator) -> Decisions:
    swims = Swims(scenario, ROBOTS, rng)
    pressures, directions = [], []
    path = [swims.plant.position]
    began, found = np.zeros(ROBOTS, int), np.zeros(ROBOTS, bool)
    example: Floats = np.empty((0, 2))
    for step in range(1, STEPS + 1):
        pressure, free = swims.observation, ~swims.at_wall
        direction = network.steer(pressure)
        pressures.append(pressure[free])
        directions.append(direction[free])
        outcome = swims.step(direction)
        path.append(swims.plant.position)
        found |= outcome.found
        if not len(example) and (found & outcome.ended).any():
            robot = np.argmax(found & outcome.ended)
            example = np.array(path)[began[robot] :, robot]
        began[outcome.ended] = step
    return Decisions(np.concatenate(pressures), np.concatenate(directions), example)


def shap_importance(network: QNetwork, pressure: Floats, rng: np.random.Generator) -> Floats:
    """With four inputs the explainer tries every coalition, so only the decisions are sampled."""
    explainer = shap.KernelExplainer(network.steer, rng.choice(pressure, SHAP_BACKGROUND))
    values = explainer.shap_values(rng.choice(pressure, SHAP_SAMPLES), l1_reg=False, silent=True)
    importance: Floats = np.abs(values).mean(axis=0)
    return importance


def distil(gradient: Floats, direction: Floats) -> Rule:
    """The threshold at which the rule correlates best with `direction`.

    Least squares would fit a network that turns gently with a rule that never turns.
    """
    order = np.argsort(-np.abs(gradient))
    towards = (direction * np.sign(gradient))[order]
    # Up to a constant, for each rule that turns on the n steepest gradients.
    correlation = np.cumsum(towards) / np.sqrt(np.arange(1, len(towards) + 1))
    turns = int(np.argmax(np.append(0, correlation)))
    threshold = np.append(np.abs(gradient)[order], 0)[turns]
    return Rule(float(threshold), float(np.mean(towards[:turns] > 0)) if turns else None)


def scored(explanation: Explanation, scenario: Scenario, trials: int, model: Path) -> Metrics:
    """Its numbers, with the scores of the network in `model` and of its rule.

    A rule is the `gradient` policy with another threshold, so any robot can run it.
    """
    _, _, steering = settings_of(scenario)
    ratio = explanation.rule.threshold / steering.swimming_noise
    tuned = varied(scenario, "navigator", signal_to_noise=ratio)
    numbers = explanation.numbers | {"ddqn": score(scenario, trials, "ddqn", model)}
    numbers["rule"] |= {"signal_to_noise": ratio} | score(tuned, trials, "gradient")
    return numbers
