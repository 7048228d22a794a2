"""What the `gait` commands share."""

from typing import Annotated

import typer

StrokeArgument = Annotated[
    str, typer.Argument(help="A stroke's file, or level, characteristic, a, b or c.")
]
RobotOption = Annotated[str, typer.Option(help="A robot's file, or seamour or seamour_unfitted.")]
