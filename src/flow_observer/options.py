"""What the `wake` commands share."""

from pathlib import Path
from typing import Annotated

import typer

MissionsOption = Annotated[int, typer.Option(min=1, max=100_000, help="For each score.")]
ModelsOption = Annotated[
    Path | None, typer.Option(help="A folder from `wake train`, in place of the shipped networks.")
]
CoarseOption = Annotated[
    bool, typer.Option("--coarse", help="Use wakes that take seconds to solve, not a minute.")
]
