"""What the `whisker` commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromast_core.terminal import progress

if TYPE_CHECKING:
    from whisker_perception.method.recording import Recording
    from whisker_perception.settings import TrackerSettings
    from whisker_perception.sim.campaign import Campaign, Part

DataOption = Annotated[
    Path | None,
    typer.Option(help="A folder of tables or bags, with a positions.csv. By default, simulated."),
]
RateOption = Annotated[
    float | None, typer.Option(help="Frames a second, where there are no times.")
]
ScaleOption = Annotated[float | None, typer.Option(help="Metres a pixel, for tables in pixels.")]
UpstreamOption = Annotated[str, typer.Option(help="In the image: up, down, left or right.")]


def camera_settings(**given: object) -> "TrackerSettings":
    from neuromast_core.parameters import validated
    from whisker_perception.settings import TrackerSettings

    chosen = {key: value for key, value in given.items() if value is not None}
    return validated(TrackerSettings, chosen, "options")


def read_data(
    folder: Path, rate: float | None, scale: float | None, upstream: str
) -> "list[Recording]":
    from whisker_perception.datasets.folders import read_folder
    from whisker_perception.datasets.tip_tables import Camerawork

    checked = camera_settings(rate=rate, scale=scale, upstream=upstream)
    with progress(f"Reading {folder}") as advance:
        return read_folder(folder, Camerawork(rate, scale, checked.upstream), advance)


def solved_campaign(part: "Part", seed: int) -> "Campaign":
    from whisker_perception.sim.campaign import campaign

    with progress(f"Solving the {part} flow, once") as advance:
        return campaign(part, seed, advance)


def simulated(part: "Part", count: int = 0) -> "list[Recording]":
    """The standard recordings, which `whisker dataset` makes by default."""
    campaign = solved_campaign(part, seed=0)
    with progress("Recording") as advance:
        return campaign.record(count, advance=advance)
