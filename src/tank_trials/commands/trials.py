"""Commands that run trials."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromast_core.terminal import (
    ClusterOption,
    JsonOption,
    ScenarioSeedOption,
    SetOption,
    WorkersOption,
    progress,
    show,
)
from tank_trials.console import DEFAULT_PORT

if TYPE_CHECKING:
    from tank_trials.graph.scenario import Scenario

app = typer.Typer()

ScenarioArgument = Annotated[str, typer.Argument(help="A shipped scenario's name, or a YAML file.")]
BackendOption = Annotated[str | None, typer.Option(help="For every robot.")]
PolicyOption = Annotated[str | None, typer.Option(help="For every robot that has one.")]
RobotsOption = Annotated[int | None, typer.Option(help="How many; copies of the last.")]
LiveOption = Annotated[bool, typer.Option("--live", help="Real time, with a console to open.")]
PortOption = Annotated[int, typer.Option(min=1, max=65535, help="Of the console, on 127.0.0.1.")]
HostOption = Annotated[
    str | None, typer.Option(help="Which of the scenario's hosts this is; by default the first.")
]
LogbookOption = Annotated[
    Path, typer.Option("--calibrations", help="Holds a folder of calibrations for each robot.")
]
AfreshOption = Annotated[
    bool, typer.Option("--new-sensors", help="Carry nothing over from earlier calibrations.")
]
OutOption = Annotated[Path | None, typer.Option(help="A new folder for the run.")]
RealtimeOption = Annotated[
    bool, typer.Option("--realtime", help="Keep to the wall clock, in view of ROS tools.")
]
ProcessesOption = Annotated[
    bool, typer.Option("--processes", help="Real time, with a process a node.")
]
PageOption = Annotated[bool, typer.Option(help="Draw report.html; `report` can do so later.")]
TagOption = Annotated[
    list[str] | None,
    typer.Option("--tag", metavar="NAME=VALUE", help="Such as operator=kim; may be repeated."),
]
DurationOption = Annotated[float | None, typer.Option(help="Seconds.")]

EXIT_CODES = {"completed": 0, "failed": 1, "interrupted": 130}


@app.command(epilog="Example: neuromast run plume --policy random --seed 3 --duration 60")
def run(
    scenario: ScenarioArgument,
    backend: BackendOption = None,
    policy: PolicyOption = None,
    robots: RobotsOption = None,
    seed: ScenarioSeedOption = None,
    duration: DurationOption = None,
    settings: SetOption = None,
    tags: TagOption = None,
    out: OutOption = None,
    realtime: RealtimeOption = False,
    processes: ProcessesOption = False,
    live: LiveOption = False,
    port: PortOption = DEFAULT_PORT,
    host: HostOption = None,
    page: PageOption = True,
    as_json: JsonOption = False,
) -> None:
    """Run a scenario's ROS nodes, record them, and write a report."""
    from tank_trials.graph.loading import load_scenario
    from tank_trials.graph.overrides import Overrides
    from tank_trials.runs import parse_tags

    facts = {"tags": parse_tags(tags)} if tags else None
    loaded = load_scenario(
        scenario, Overrides(backend, policy, robots, seed, duration, settings or ())
    )
    realtime = realtime or live or not loaded.steppable
    _perform(loaded, out, realtime, processes, page, as_json, host, port if live else None, facts)


@app.command(
    epilog="Example: neuromast sweep plume --vary policy=random,gradient "
    "--vary plant.spacing=0.04,0.12 --repeats 10 --out runs/spacing"
)
def sweep(
    scenario: Annotated[str, typer.Argument(help="A scenario's name or file, or a sweep's file.")],
    out: Annotated[Path, typer.Option(help="A new folder, or that of a sweep to go on with.")],
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=A,B", help="A key and its values; may be repeated."),
    ] = None,
    repeats: Annotated[
        int | None, typer.Option(help="Runs of each combination, a seed each; by default 1.")
    ] = None,
    backend: BackendOption = None,
    policy: PolicyOption = None,
    robots: RobotsOption = None,
    seed: Annotated[
        int | None, typer.Option(help="Of the first repeat; by default the scenario's.")
    ] = None,
    duration: DurationOption = None,
    settings: SetOption = None,
    tags: TagOption = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
    live: LiveOption = False,
    port: PortOption = DEFAULT_PORT,
    as_json: JsonOption = False,
) -> None:
    """Run every combination of some settings; for real robots, guide the day's trials."""
    from neuromast_core.workers import Workers
    from tank_trials.sweeps.design import read_design
    from tank_trials.sweeps.sweeping import run_sweep

    design = read_design(
        scenario,
        vary or (),
        settings or (),
        tags or (),
        repeats=repeats,
        backend=backend,
        policy=policy,
        robots=robots,
        seed=seed,
        duration=duration,
    )
    swept = run_sweep(design, out, Workers(workers, cluster), port if live else None)
    fields = {
        "runs": list(map(str, swept.runs)),
        "table": str(swept.table),
        "failed": swept.failed,
        "remaining": swept.remaining,
    }
    show(fields, swept.text, as_json=as_json)
    outcome = "interrupted" if swept.remaining else "failed" if swept.failed else "completed"
    raise typer.Exit(EXIT_CODES[outcome])


@app.command(epilog="Example: neuromast replay runs/tuesday --set pitot.coefficient_squared=0.32")
def replay(
    recording: Annotated[Path, typer.Argument(help="A run, a bag folder or a storage file.")],
    settings: SetOption = None,
    remap: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD:=NEW", help="Rename a topic or namespace; may be repeated."),
    ] = None,
    scenario: Annotated[
        str | None, typer.Option(help="Gives the nodes; the run's own, or plume for a bag.")
    ] = None,
    out: OutOption = None,
    realtime: RealtimeOption = False,
    processes: ProcessesOption = False,
    page: PageOption = True,
    as_json: JsonOption = False,
) -> None:
    """Feed recorded sensors to the nodes, and compare their outputs with the recorded ones."""
    from tank_trials.replay.original import replay_scenario

    loaded = replay_scenario(recording, settings or (), remap or (), scenario)
    _perform(loaded, out, realtime, processes, page, as_json)


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    epilog="Example: neuromast node pitot --ros-args -r __ns:=/carl1 -p averaging:=0.5",
)
def node(
    role: Annotated[str, typer.Argument(help="Such as pitot, or carl_guard.")],
    context: typer.Context,
) -> None:
    """Run one role as an ordinary ROS node, which takes the usual --ros-args."""
    from tank_trials.standalone import serve

    serve(role, context.args)


def _perform(
    scenario: "Scenario",
    out: Path | None,
    realtime: bool,
    processes: bool,
    page: bool,
    as_json: bool,
    host: str | None = None,
    port: int | None = None,
    facts: dict[str, dict[str, str]] | None = None,
) -> None:
    from tank_trials.trial import Mode, run_trial

    mode: Mode = "processes" if processes else "realtime" if realtime else "lock-step"
    with progress(scenario.name) as advance:
        result = run_trial(
            scenario, out, mode, advance, host=host, port=port, page=page, facts=facts
        )
    folder = str(result.run.folder) if result.run.folder.exists() else None  # on the first host
    fields = {"run": folder, "outcome": result.outcome, "metrics": result.metrics}
    if scenario.replay:
        replay = result.run.record().get("replay", {})
        fields |= {key: replay.get(key) for key in ("identical", "differences")}
    show(fields, result.text, as_json=as_json)
    raise typer.Exit(EXIT_CODES[result.outcome])
