"""What the `whisker` commands share."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromast_core.terminal import progress

if TYPE_CHECKING:
    from neuromast_core.columns import Usage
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
    folder: Path, rate: float | None, scale: float | None, upstream: str, columns: list[str] | None
) -> "list[Recording]":
    from whisker_perception.datasets.folders import read_folder
    from whisker_perception.datasets.tip_tables import Camerawork

    checked = camera_settings(rate=rate, scale=scale, upstream=upstream)
    camera = Camerawork(rate, scale, checked.upstream, columns or ())
    alike: dict[object, list[Usage]] = {}

    def told(usage: "Usage") -> None:
        alike.setdefault((usage.columns, usage.unused, usage.skipped_lines), []).append(usage)

    with progress(f"Reading {folder}") as advance:
        recordings = read_folder(folder, camera, advance, told)
    for first, *others in alike.values():
        rows, masked = (sum(getattr(u, k) for u in (first, *others)) for k in ("rows", "masked"))
        files = first.file + f" and {len(others)} like it" * bool(others)
        typer.echo(replace(first, file=files, rows=rows, masked=masked), err=True)
    return recordings


def solved_campaign(part: "Part", seed: int) -> "Campaign":
    from whisker_perception.sim.campaign import campaign

    with progress(f"Solving the {part} flow, once") as advance:
        return campaign(part, seed, advance)


def simulated(part: "Part", count: int = 0) -> "list[Recording]":
    """The standard recordings, which `whisker dataset` makes by default."""
    campaign = solved_campaign(part, seed=0)
    with progress("Recording") as advance:
        return campaign.record(count, advance=advance)
