"""Gathers the commands. Each module of them imports its heavy parts only inside a command."""

import sys
from importlib.metadata import entry_points

import typer

import flow_fields.cli
from neuromast_core.errors import InputError
from tank_trials.commands import analysis, bags, console, doctor, tracks, trials
from tank_trials.graph.middleware import choose_fast_dds

app = typer.Typer(
    help="Underwater robots that feel the flow.",
    epilog="Example: neuromast run plume",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for commands in (trials, doctor, console, analysis):
    app.add_typer(commands.app)
app.add_typer(bags.app, name="bag")
app.add_typer(tracks.app, name="track")
app.add_typer(flow_fields.cli.app, name="flow")
calibrate = typer.Typer(help="Measure a robot, for its later trials.", no_args_is_help=True)
app.add_typer(calibrate, name="calibrate")

# A system registers a group of commands by its name, and its calibrations as calibrate.SYSTEM.
for point in entry_points(group="neuromast.commands"):
    try:
        if point.name.startswith("calibrate."):
            calibrate.add_typer(point.load())
        else:
            app.add_typer(point.load(), name=point.name)
    except Exception as error:  # `neuromast stop` must outlive anyone's broken package
        print(f"Warning: the commands of {point.value} do not load: {error!r}", file=sys.stderr)


def main() -> None:
    if sys.argv[1:2] != ["node"]:  # which takes its middleware from its environment
        choose_fast_dds()
    try:
        app(prog_name="neuromast")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"Error: {place}{error.strerror or error}", file=sys.stderr)
        sys.exit(2 if error.filename else 1)
