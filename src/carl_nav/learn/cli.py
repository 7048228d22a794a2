"""`neuromast plume train`, `explain` and `study`."""

import json
import shlex
import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from carl_nav.options import ScenarioOption, StepsOption, TrialsOption
from neuromast_core.errors import InputError
from neuromast_core.extras import require
from neuromast_core.files import check_new, write_text
from neuromast_core.terminal import (
    ClusterOption,
    JsonOption,
    ScenarioSeedOption,
    SetOption,
    WorkersOption,
    command_line,
    progress,
    show,
)

if TYPE_CHECKING:
    from tank_trials.graph.scenario import Scenario

STEPS = 500_000
MOST_STUDY_STEPS = 10**9  # over all seeds

app = typer.Typer()


@app.command(epilog="Example: neuromast plume train --seed 1 --out mine.safetensors")
def train(
    out: Annotated[Path, typer.Option(help="A new file for the network.")],
    seed: ScenarioSeedOption = None,
    steps: StepsOption = STEPS,
    scenario: ScenarioOption = "plume",
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train the paper's Double DQN in simulation, for the ddqn policy."""
    loaded = _prepare(scenario, seed, settings, out)
    from carl_nav.learn import training

    command = _train_command(scenario, settings or (), steps, loaded.seed)
    started = time.monotonic()
    with progress("training") as advance:
        trained = training.train(loaded, steps, command, advance)
        trained.network.save(out)
    seconds = time.monotonic() - started
    show(
        {"model": str(out), "command": command, "episodes": trained.episodes, "seconds": seconds},
        f"Trained on {trained.episodes:,} episodes in {seconds:.0f} s. "
        f"To use it: --policy ddqn --set {shlex.quote(f'navigator.model={out}')}",
        as_json=as_json,
    )


@app.command(epilog="Example: neuromast plume explain --seed 1 --out explained")
def explain(
    model: Annotated[
        Path | None, typer.Argument(help="Unless given, navigator.model or the shipped network.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A new folder for figure and numbers.")] = None,
    seed: ScenarioSeedOption = None,
    trials: TrialsOption = 200,
    scenario: ScenarioOption = "plume",
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show which sensors a network steers by, distil it to a threshold rule, and score both."""
    loaded = _prepare(scenario, seed, settings, out)
    from carl_nav.learn.scoring import Metrics, check_scorable, percent
    from carl_nav.method.policies import network_file
    from carl_nav.method.q_network import QNetwork
    from carl_nav.sim.environment import settings_of
    from carl_nav.sim.release import with_spacing

    check_scorable(loaded, trials)
    body, _, steering = settings_of(loaded)
    model = model or network_file(steering)
    network = QNetwork.load(model, with_spacing(steering, body).spacing)
    from carl_nav.learn import explanation, figures

    with progress("explaining") as advance:
        explained = explanation.explain(loaded, network)
        advance(0.5)
        result: Metrics = {"model": str(model), "seed": loaded.seed, "carried": body.carried}
        result |= explanation.scored(explained, loaded, trials, model)
        if out:
            write_text(out / "explanation.json", json.dumps(result, indent=1))
            figures.save(figures.explanation_figure(explained), out / "explanation.png")
    rule = result["rule"]
    lines = [
        "Mean |SHAP| of the swimming direction: "
        + ", ".join(f"{pair} {result['shap_deg'][pair]:.1f}°" for pair in result["ranking"]),
        f"Rule: turn fully towards the side with more flow beyond {rule['threshold_pa']:.0f} Pa; "
        f"the network turns that way in {percent(rule['agreement'])} of those decisions",
        *(
            f"{name}: success {percent(metrics['success'])}; "
            f"{metrics['finds_per_hour']:.0f} finds an hour"
            for name, metrics in (("network", result["ddqn"]), ("rule", rule))
        ),
        *([] if body.carried else ["Scored as in the paper, with plant.carried=false"]),
        "To use the rule: --policy gradient "
        f"--set navigator.signal_to_noise={rule['signal_to_noise']:.2f}",
    ]
    show(result, "\n".join(lines), as_json=as_json)


@app.command(epilog="Example: neuromast plume study --out study")
def study(
    out: Annotated[Path, typer.Option(help="A new folder for figures, numbers and networks.")],
    seeds: Annotated[int, typer.Option(min=1, max=1000, help="Networks to train.")] = 10,
    seed: Annotated[
        int | None, typer.Option(help="For scoring; networks are trained under the next ones.")
    ] = None,
    steps: StepsOption = STEPS,
    trials: TrialsOption = 200,
    scenario: ScenarioOption = "plume",
    settings: SetOption = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
    as_json: JsonOption = False,
) -> None:
    """Repeat the paper's figures 2, 3 and 5B, and sweep the jets' strength.

    It takes minutes. After an interruption, the same command resumes it.
    """
    loaded = _prepare(scenario, seed, settings, None)
    from carl_nav.learn.scoring import check_scorable, percent

    check_scorable(loaded, trials)
    if seeds * steps > MOST_STUDY_STEPS:
        raise InputError(
            f"--seeds × --steps is over the limit of {MOST_STUDY_STEPS:,}; lower either"
        )
    from carl_nav.learn.study import Plan, run_study
    from neuromast_core.jobs import open_study
    from neuromast_core.workers import Workers

    plan = Plan(
        range(loaded.seed + 1, loaded.seed + 1 + seeds),
        steps,
        trials,
        lambda seed: _train_command(scenario, settings or (), steps, seed),
    )
    given = {
        "scenario": loaded.model_dump(),
        "--seeds": seeds,
        "--steps": steps,
        "--trials": trials,
    }
    with open_study(out, given, Workers(workers, cluster)) as begun, progress("study") as advance:
        numbers = run_study(loaded, plan, begun, advance)
    rates = [network["ddqn"]["success"] or 0 for network in numbers["networks"]]
    lines = [
        *(f"{name}: success {percent(m['success'])}" for name, m in numbers["policies"].items()),
        f"ddqn: success {statistics.mean(rates):.1%} on average, "
        f"from {min(rates):.1%} to {max(rates):.1%} by seed",
        f"Figures, networks and study.json are in {out}",
    ]
    show({"out": str(out)} | numbers, "\n".join(lines), as_json=as_json)


def _prepare(
    scenario: str, seed: int | None, settings: Sequence[str] | None, out: Path | None
) -> "Scenario":
    """The scenario as the paper simulates it, after the checks that need not wait for torch."""
    require("train", "gymnasium", "shap", "stable_baselines3", "torch")
    from carl_nav.sim.environment import as_in_the_paper
    from tank_trials.graph.loading import read_scenario
    from tank_trials.graph.overrides import Overrides

    check_new(out)
    return as_in_the_paper(read_scenario(scenario, Overrides(seed=seed, settings=settings or ())))


def _train_command(scenario: str, settings: Sequence[str], steps: int, seed: int) -> str:
    """Without --out, so that the same network is the same file wherever it is written."""
    return command_line("plume train", scenario=scenario, set=settings, steps=steps, seed=seed)
