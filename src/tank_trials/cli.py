"""Commands that run trials."""

from pathlib import Path
from typing import Annotated

import typer

from neuromast_core.terminal import JsonOption, SetOption, progress, show

app = typer.Typer()

EXIT_CODES = {"completed": 0, "failed": 1, "interrupted": 130}


@app.command(epilog="Example: neuromast run plume --policy random --seed 3 --duration 60")
def run(
    scenario: Annotated[str, typer.Argument(help="A shipped scenario's name, or a YAML file.")],
    backend: Annotated[str | None, typer.Option(help="For every robot.")] = None,
    policy: Annotated[str | None, typer.Option(help="For every robot that has one.")] = None,
    robots: Annotated[int | None, typer.Option(help="How many; copies of the last.")] = None,
    seed: Annotated[int | None, typer.Option(help="Fixes all that is random.")] = None,
    duration: Annotated[float | None, typer.Option(help="Seconds.")] = None,
    settings: SetOption = None,
    out: Annotated[Path | None, typer.Option(help="A new folder for the run.")] = None,
    realtime: Annotated[
        bool, typer.Option("--realtime", help="Keep to the wall clock, in view of ROS tools.")
    ] = False,
    processes: Annotated[
        bool, typer.Option("--processes", help="Real time, with a process a node.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Run a scenario's ROS nodes, record them, and write a report."""
    from tank_trials.graph.loading import load_scenario
    from tank_trials.graph.overrides import Overrides

    loaded = load_scenario(
        scenario, Overrides(backend, policy, robots, seed, duration, settings or ())
    )

    from tank_trials.trial import Mode, run_trial

    mode: Mode = "processes" if processes else "realtime" if realtime else "lock-step"
    with progress(loaded.name) as advance:
        result = run_trial(loaded, out, mode, advance)
    fields = {"run": str(result.run.folder), "outcome": result.outcome, "metrics": result.metrics}
    show(fields, result.text, as_json=as_json)
    raise typer.Exit(EXIT_CODES[result.outcome])
