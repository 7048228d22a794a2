"""`neuromast flow wake` and `flow jet`."""

import typer

app = typer.Typer()
