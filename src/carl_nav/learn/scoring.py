"""Scoring variations of one scenario."""

from pathlib import Path
from typing import Any

from carl_nav.sim.batches import check_evaluable
from carl_nav.sim.environment import varied
from carl_nav.sim.evaluation import evaluate
from tank_trials.graph.scenario import Scenario

Metrics = dict[str, Any]


def check_scorable(scenario: Scenario, trials: int) -> None:
    check_evaluable(varied(scenario, "navigator", policy="random"), trials)


def score(scenario: Scenario, trials: int, policy: str, model: Path | None = None) -> Metrics:
    """The metrics of `plume evaluate`, and the share of episodes that had an encounter."""
    steered = varied(scenario, "navigator", policy=policy, model=model and str(model))
    result = evaluate(steered, trials)
    detection = result.success.trials / result.episodes if result.episodes else None
    return result.metrics | {"detection": detection}


def percent(rate: float | None) -> str:
    return "none to count" if rate is None else f"{rate:.1%}"
