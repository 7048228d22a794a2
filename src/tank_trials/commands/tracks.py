"""`neuromast track`."""

import re
from collections.abc import Container
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from neuromast_core.errors import InputError
from neuromast_core.terminal import ColumnOption, JsonOption, progress, show

EXAMPLE = (
    "Example: neuromast track import runs/tuesday top.csv --fps 30 --scale 0.0025 --origin 12,760"
)

app = typer.Typer(help="Ground truth from a video tracker.", epilog=EXAMPLE, no_args_is_help=True)

LENS_FORM = "FX,FY,CX,CY,K1[,K2,P1,P2,K3]"
LARGEST = 1e10  # of any number given; seconds since 1970 fit

PointOption = Annotated[str | None, typer.Option(help="The body part, the track, or TRACK/PART.")]
FpsOption = Annotated[float | None, typer.Option(min=0.01, help="Frames a second.")]
ScaleOption = Annotated[float | None, typer.Option(min=1e-9, help="Metres a pixel.")]


@app.command("import", epilog=EXAMPLE)
def import_(
    folder: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    table: Annotated[Path, typer.Argument(help="A tracker's export, with x and y.")],
    robot: Annotated[str | None, typer.Option(help="If the run has several.")] = None,
    point: PointOption = None,
    column: ColumnOption = None,
    axes: Annotated[
        str | None,
        typer.Option(
            metavar="X,Y",
            help="The table's axes that are the tank's x and y, such as x,-z; or, from the side, "
            "forward and up. By default x,y for lengths and x,-y for pixels.",
        ),
    ] = None,
    side: Annotated[bool, typer.Option("--side", help="The camera looked from the side.")] = False,
    fps: FpsOption = None,
    scale: ScaleOption = None,
    origin: Annotated[
        str | None, typer.Option(metavar="U,V", help="The pixel of the tank's corner (0, 0).")
    ] = None,
    known: Annotated[
        list[str] | None,
        typer.Option(metavar="U,V=X,Y", help="A pixel and its place in metres; give four or more."),
    ] = None,
    lens: Annotated[
        str | None, typer.Option(metavar=LENS_FORM, help="As OpenCV calibrates it.")
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, help="Less sure points are masked.")
    ] = 0.6,
    offset: Annotated[
        float | None,
        typer.Option(help="Seconds into the run at the video's zero; else from wall contacts."),
    ] = None,
    check_walls: Annotated[
        bool, typer.Option(help="Refuse a track that is not at a wall when the robot felt one.")
    ] = True,
    as_json: JsonOption = False,
) -> None:
    """Attach a robot's tracked positions to a run, and report on it again."""
    import numpy as np

    from tank_trials.runs import Run
    from tank_trials.tracking.camera import Lens
    from tank_trials.tracking.importing import import_track
    from tank_trials.tracking.tracker_table import read_sightings
    from tank_trials.tracking.view import View

    for option, value in (("--fps", fps), ("--scale", scale), ("--offset", offset)):
        _numbers(str(value or 0), option, "a number", [1])
    view = View(
        scale,
        np.array(_numbers(origin, "--origin", "U,V", [2])) if origin else None,
        np.array([_numbers(pair, "--known", "U,V=X,Y", [4]) for pair in known]) if known else None,
        Lens(*_numbers(lens, "--lens", LENS_FORM, range(5, 10))) if lens else None,
    )
    run = Run.open(folder)
    sightings = read_sightings(
        table, view, point=point, fps=fps, least_confidence=min_confidence, choices=column or (),
        axes=axes, side=side,
    )  # fmt: skip
    with progress(folder.name) as advance:
        track = import_track(run, robot, sightings, offset, advance, check_walls=check_walls)
    used = None if known else str(sightings.axes)
    camera = "the side" if sightings.axes.side else "above"
    summary = (
        f"{track.robot}: {track.points:,} positions, {track.usage.masked:,} masked, "
        f"at an offset of {track.offset:z.2f} s, from {camera}"
    ) + f" with --axes {used}" * bool(used)
    kept = [f"The earlier track is kept as {track.earlier}"] if track.earlier else []
    lines = [
        summary,
        str(track.usage),
        *kept,
        *track.report.headlines,
        f"Report: {run.report_file}",
    ]
    fields = {
        "run": str(run.folder),
        "robot": track.robot,
        "points": track.points,
        "masked": track.usage.masked,
        "axes": used,
        "tables": [asdict(track.usage)],
        "earlier_track": track.earlier and str(track.earlier),
        "offset_s": track.offset,
        "metrics": track.report.metrics,
    }
    show(fields, "\n".join(lines), as_json=as_json)


def _numbers(text: str, option: str, form: str, counts: Container[int]) -> list[float]:
    try:
        values = [float(part) for part in re.split("[,=]", text)]
    except ValueError:
        values = []
    if len(values) not in counts or not all(abs(value) <= LARGEST for value in values):
        raise InputError(
            f"{option} {text}: write it as {form}, with decimal points, and within ±{LARGEST:g}"
        )
    return values
