"""`neuromast bag`."""

import typer

app = typer.Typer(help="Inspect, recover and export recordings.", no_args_is_help=True)
