"""What the `plume` commands share."""

from typing import Annotated

import typer

ScenarioOption = Annotated[str, typer.Option(help="Gives the water and the robot.")]
StepsOption = Annotated[int, typer.Option(min=1, max=10**8, help="Decisions to learn from.")]
TrialsOption = Annotated[int, typer.Option(min=1, max=1_000_000, help="For each score.")]
