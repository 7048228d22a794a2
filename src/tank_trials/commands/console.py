"""`neuromast console`, `arm`, `disarm` and `stop`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromast_core.errors import InputError, unknown
from neuromast_core.terminal import JsonOption, progress, show
from tank_trials.commands.trials import HostOption, PortOption
from tank_trials.console import DEFAULT_PORT

if TYPE_CHECKING:
    from tank_trials.console.remote import Remote

app = typer.Typer()

RobotsArgument = Annotated[list[str] | None, typer.Argument(metavar="[ROBOT]...", help="By name.")]
HostsOption = Annotated[
    str | None, typer.Option("--scenario", help="The trial's, to reach guards on other hosts.")
]


@app.command(epilog="Example: neuromast console runs/tuesday")
def console(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[RUN]", help="To play back; else the running trial.")
    ] = None,
    port: PortOption = DEFAULT_PORT,
    page: Annotated[bool, typer.Option(help="Without, only /markers is given.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Watch and steer the running trial in a browser, or play back a run. Ctrl-C ends it."""
    from tank_trials.console.starting import check_port
    from tank_trials.runs import Run

    def announce(address: str | None) -> None:
        text = f"Console: {address}" if address else "Publishing /markers."
        show({"address": address}, text, as_json=as_json)
        sys.stdout.flush()

    if folder and not page:
        raise InputError(
            "a run plays back on the page; for RViz, use `neuromast replay --realtime`"
        )
    run = Run.open(folder) if folder else None
    if page:
        check_port(port)
    if run:
        from tank_trials.console.playback import play, recorded_scene

        with progress("reading") as advance:
            scene = recorded_scene(run, advance)
        play(scene, port, announce)
    else:
        from tank_trials.console.live import attend
        from tank_trials.console.remote import running_trial
        from tank_trials.runner.network import apart

        attend(Run.open(apart(running_trial)), port if page else None, announce)


@app.command(epilog="Example: neuromast arm carl1")
def arm(
    robots: RobotsArgument = None,
    every: Annotated[bool, typer.Option("--all", help="Every robot of the trial.")] = False,
    reset: Annotated[bool, typer.Option("--reset", help="Clear an emergency stop first.")] = False,
    scenario: HostsOption = None,
    host: HostOption = None,
    as_json: JsonOption = False,
) -> None:
    """Let robots of the running trial move. A lone robot need not be named."""
    with _link(scenario, host) as link:
        chosen = _chosen(link, robots)
        if len(chosen) > 1 and not (robots or every):
            raise InputError(f"name the robots to arm ({', '.join(chosen)}), or give --all")
        if reset:
            link.order("reset_stop", chosen)
        _report("armed", link.order("arm", chosen), as_json)


@app.command(epilog="Example: neuromast disarm")
def disarm(
    robots: RobotsArgument = None,
    scenario: HostsOption = None,
    host: HostOption = None,
    as_json: JsonOption = False,
) -> None:
    """Bring robots to rest, all unless some are named. The recording goes on."""
    with _link(scenario, host) as link:
        _report("disarmed", link.order("disarm", _chosen(link, robots)), as_json)


@app.command(epilog="Example: neuromast stop")
def stop(
    scenario: HostsOption = None, host: HostOption = None, as_json: JsonOption = False
) -> None:
    """Emergency stop for every robot. It holds until `neuromast arm --reset`."""
    with _link(scenario, host) as link:
        _report("stopped", link.stop_all(), as_json)


@contextmanager
def _link(scenario: str | None, host: str | None) -> Iterator["Remote"]:
    from tank_trials.console.remote import remote

    hosts = {}
    if scenario:
        from tank_trials.graph.loading import read_scenario

        hosts = read_scenario(scenario).hosts
    with remote("_operator", hosts, host) as link:
        yield link


def _chosen(link: "Remote", robots: list[str] | None) -> list[str]:
    _, guarded = link.trial()
    if not guarded:
        raise InputError("the running trial has no robot that moves")
    for robot in robots or ():
        if robot not in guarded:
            raise unknown("robot", robot, guarded)
    return robots or guarded


def _report(state: str, refusals: dict[str, str], as_json: bool) -> None:
    lines = [
        f"{n} is NOT {state}: {why}" if why else f"{n} is {state}" for n, why in refusals.items()
    ]
    fields = {
        state: [name for name, why in refusals.items() if not why],
        "refused": {name: why for name, why in refusals.items() if why},
    }
    show(fields, "\n".join(lines), as_json=as_json)
    raise typer.Exit(1 if fields["refused"] else 0)
