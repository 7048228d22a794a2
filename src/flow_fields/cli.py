"""`neuromast flow`."""

import typer

import flow_fields.lattice.cli

app = typer.Typer(help="Solve, import and look at flow fields.", no_args_is_help=True)
app.add_typer(flow_fields.lattice.cli.app)
