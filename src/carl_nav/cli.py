"""`neuromast plume`."""

from dataclasses import replace
from typing import Annotated

import typer

import carl_nav.learn.cli
from carl_nav.options import ScenarioOption, TrialsOption
from neuromast_core.errors import InputError
from neuromast_core.terminal import (
    JsonOption,
    ScenarioSeedOption,
    SetOption,
    listed,
    progress,
    show,
)

app = typer.Typer(help="CARL's search for turbulent plumes.", no_args_is_help=True)
app.add_typer(carl_nav.learn.cli.app)


@app.command(epilog="Example: neuromast plume evaluate --policy random,gradient --seed 1")
def evaluate(
    policy: Annotated[str, typer.Option(help="Names, separated by commas.")] = "random,gradient",
    jets: Annotated[
        str | None, typer.Option(help="paper, or random for new places in every trial.")
    ] = None,
    backend: Annotated[
        str | None, typer.Option(help="sim, or sil for the firmware over modelled chips.")
    ] = None,
    robots: Annotated[int | None, typer.Option(help="How many in each trial.")] = None,
    trials: TrialsOption = 500,
    duration: Annotated[float, typer.Option(help="Seconds a trial.")] = 1200.0,
    seed: ScenarioSeedOption = None,
    scenario: ScenarioOption = "plume",
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score policies over many simulated trials at once, without ROS."""
    from carl_nav.method.policies import parameters_model
    from carl_nav.navigators import navigators
    from carl_nav.sim import evaluation
    from carl_nav.sim.batches import check_evaluable
    from tank_trials.graph.loading import read_scenario
    from tank_trials.graph.overrides import Overrides

    common = Overrides(
        backend, robots=robots, seed=seed, duration=duration, settings=settings or ()
    )
    names = listed(policy)
    own = [name for name in names if parameters_model(name).model_fields]

    def overrides(name: str) -> Overrides:
        """A policy's own parameters are not for the baselines beside it."""
        cleared = ["navigator.parameters={}"] * bool(own and name not in own)
        return replace(common, policy=name, settings=[*common.settings, *cleared])

    scenarios = {name: read_scenario(scenario, overrides(name)) for name in names}
    for name, loaded in scenarios.items():
        check_evaluable(loaded, trials)
        if all(steering.policy != name for steering in navigators(loaded).values()):
            raise InputError(f"--set takes the place of the policy {name}; choose it by --policy")
    results = {}
    for name, loaded in scenarios.items():
        with progress(name) as advance:
            results[name] = evaluation.evaluate(loaded, trials, layout=jets, advance=advance)
    show(
        {"policies": {name: result.metrics for name, result in results.items()}},
        "\n".join(f"{name}: {result}" for name, result in results.items()),
        as_json=as_json,
    )
