"""`neuromast plume`."""

from typing import Annotated

import typer

from neuromast_core.terminal import JsonOption, SetOption, progress, show

app = typer.Typer(help="CARL's search for turbulent plumes.", no_args_is_help=True)


@app.command(epilog="Example: neuromast plume evaluate --policy random,gradient --seed 1")
def evaluate(
    policy: Annotated[str, typer.Option(help="Names, separated by commas.")] = "random,gradient",
    jets: Annotated[
        str | None, typer.Option(help="paper, or random for new places in every trial.")
    ] = None,
    trials: Annotated[int, typer.Option(min=1, max=1_000_000, help="For each policy.")] = 500,
    duration: Annotated[float, typer.Option(help="Seconds a trial.")] = 1200.0,
    seed: Annotated[int | None, typer.Option(help="Fixes all that is random.")] = None,
    scenario: Annotated[str, typer.Option(help="Gives the water and the robot.")] = "plume",
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score policies over many simulated trials at once, without ROS."""
    from carl_nav.sim import evaluation
    from tank_trials.graph.loading import read_scenario
    from tank_trials.graph.overrides import Overrides

    scenarios = {
        name: read_scenario(
            scenario, Overrides(policy=name, seed=seed, duration=duration, settings=settings or ())
        )
        for name in map(str.strip, policy.split(","))
    }
    results, lines = {}, []
    for name, loaded in scenarios.items():
        with progress(name) as advance:
            result = evaluation.evaluate(loaded, trials, layout=jets, advance=advance)
        results[name] = metrics = result.metrics
        lines.append(
            f"{name}: success {result.success}; {metrics['finds_per_hour']:.0f} finds an hour; "
            f"all jets entered in {metrics['time_to_all_s']:.0f} s on average"
        )
    show({"policies": results}, "\n".join(lines), as_json=as_json)
