"""`neuromast plume`."""

from dataclasses import replace
from typing import Annotated

import typer

import carl_nav.learn.cli
from carl_nav.options import ScenarioOption, TrialsOption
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
    from carl_nav.sim import evaluation
    from tank_trials.graph.loading import read_scenario
    from tank_trials.graph.overrides import Overrides

    common = Overrides(
        backend, robots=robots, seed=seed, duration=duration, settings=settings or ()
    )
    names = listed(policy)
    scenarios = {name: read_scenario(scenario, replace(common, policy=name)) for name in names}
    results, lines = {}, []
    for name, loaded in scenarios.items():
        with progress(name) as advance:
            result = evaluation.evaluate(loaded, trials, layout=jets, advance=advance)
        results[name] = metrics = result.metrics
        lines.append(
            f"{name}: success {result.success}; {metrics['finds_per_hour']:.0f} finds an hour; "
            f"all jets entered in {metrics['time_to_all_s']:.0f} s on average"
        )
        if "source_error_m" in metrics:
            lines[-1] += f"; sources within {metrics['source_error_m']:.2f} m in the median"
    show({"policies": results}, "\n".join(lines), as_json=as_json)
