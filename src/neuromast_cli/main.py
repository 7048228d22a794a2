"""Gathers the commands. Each `cli` module imports its heavy parts only inside a command."""

import sys

import typer

import carl_nav.calibration.cli
import carl_nav.cli
import flow_fields.cli
import flow_observer.cli
import seamour_gait.cli
import seamour_gait.end_points.cli
import tank_trials.analysis.cli
import tank_trials.bags.cli
import tank_trials.checks.cli
import tank_trials.cli
import tank_trials.console.cli
import tank_trials.tracking.cli
import whisker_perception.cli
from neuromast_core.errors import InputError
from tank_trials.graph.middleware import choose_fast_dds

app = typer.Typer(
    help="Underwater robots that feel the flow.",
    epilog="Example: neuromast run plume",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(tank_trials.cli.app)
app.add_typer(tank_trials.checks.cli.app)
app.add_typer(tank_trials.console.cli.app)
app.add_typer(tank_trials.analysis.cli.app)
app.add_typer(tank_trials.bags.cli.app, name="bag")
app.add_typer(tank_trials.tracking.cli.app, name="track")
app.add_typer(flow_fields.cli.app, name="flow")
app.add_typer(carl_nav.cli.app, name="plume")
app.add_typer(flow_observer.cli.app, name="wake")
app.add_typer(seamour_gait.cli.app, name="gait")
app.add_typer(whisker_perception.cli.app, name="whisker")

calibrate = typer.Typer(help="Measure a robot, for its later trials.", no_args_is_help=True)
calibrate.add_typer(carl_nav.calibration.cli.app)
calibrate.add_typer(seamour_gait.end_points.cli.app)
app.add_typer(calibrate, name="calibrate")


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
