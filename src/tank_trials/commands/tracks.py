"""`neuromast track`."""

import re
from collections.abc import Container, Sequence
from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from neuromast_core.errors import InputError
from neuromast_core.extras import require
from neuromast_core.files import check_new
from neuromast_core.terminal import ColumnOption, JsonOption, progress, show

if TYPE_CHECKING:
    from tank_trials.tracking.videos import Tracks
    from tank_trials.tracking.view import View

EXAMPLE = (
    "Example: neuromast track import runs/tuesday top.csv --fps 30 --scale 0.0025 --origin 12,760"
)

app = typer.Typer(help="Positions from a video or a tracker.", epilog=EXAMPLE, no_args_is_help=True)

LENS_FORM = "FX,FY,CX,CY,K1[,K2,P1,P2,K3]"
LARGEST = 1e10  # of any number given; seconds since 1970 fit
MOST_ROBOTS = 200
VIDEO_SUFFIXES: tuple[str, ...] = (
    ".avi",
    ".btf",
    ".flv",
    ".h264",
    ".m2ts",
    ".m4v",
    ".mjpeg",
    ".mkv",
    ".mov",
)
VIDEO_SUFFIXES += (".mp4", ".mpeg", ".mpg", ".mts", ".tif", ".tiff", ".webm", ".wmv")
LEAST_CONFIDENCE = 0.6

PointOption = Annotated[str | None, typer.Option(help="The body part, the track, or TRACK/PART.")]
FpsOption = Annotated[float | None, typer.Option(min=0.01, help="Frames a second.")]
ScaleOption = Annotated[float | None, typer.Option(min=1e-9, help="Metres a pixel.")]
OriginOption = Annotated[
    str | None, typer.Option(metavar="U,V", help="The pixel of the tank's corner (0, 0).")
]
KnownOption = Annotated[
    list[str] | None,
    typer.Option(metavar="U,V=X,Y", help="A pixel and its place in metres; give four or more."),
]
CornersOption = Annotated[
    str | None,
    typer.Option(
        metavar="'U,V U,V U,V U,V'",
        help="The pixels of the tank's corners at the waterline: (0, 0), the one along x, and on.",
    ),
]
LensOption = Annotated[str | None, typer.Option(metavar=LENS_FORM, help="As OpenCV calibrates it.")]
DepthOption = Annotated[
    float, typer.Option(min=0, help="Metres that it swims under the surface, or behind the glass.")
]
CameraOption = Annotated[
    str | None,
    typer.Option(metavar="X,Y,HEIGHT", help="The camera's place in m, for --depth without --lens."),
]
MarkersOption = Annotated[
    str | None,
    typer.Option(metavar="DICTIONARY", help="Find ArUco markers, such as those of 4x4_50."),
]
ShadeOption = Annotated[
    Literal["dark", "bright"] | None,
    typer.Option(help="The robots against the floor; by default, judged from the video."),
]
OverlayOption = Annotated[
    Path | None, typer.Option(metavar="MP4", help="Also write the video with its tracks drawn on.")
]


@app.command(epilog="Example: neuromast track video top.mp4 --robots 2 --out top.csv")
def video(
    file: Annotated[Path, typer.Argument(help="From a fixed camera, above or beside the tank.")],
    out: Annotated[Path, typer.Option(metavar="CSV", help="For frame, id, and x and y in pixels.")],
    robots: Annotated[int, typer.Option(min=1, max=MOST_ROBOTS, help="How many it shows.")] = 1,
    markers: MarkersOption = None,
    shade: ShadeOption = None,
    overlay: OverlayOption = None,
    fps: FpsOption = None,
    corners: CornersOption = None,
    tank: Annotated[
        str | None, typer.Option(metavar="X,Y", help="Its sides in m, for --corners.")
    ] = None,
    known: KnownOption = None,
    scale: ScaleOption = None,
    origin: OriginOption = None,
    lens: LensOption = None,
    depth: DepthOption = 0,
    camera: CameraOption = None,
    as_json: JsonOption = False,
) -> None:
    """Track robots through a video. With a calibration, their places in metres are added."""
    require("camera", "cv2")
    from tank_trials.tracking.videos import video_axes

    check_new(out, suffixes=[".csv"])
    if bool(tank) != bool(corners):
        raise InputError("give --corners and --tank together")
    sides = _numbers(tank, "--tank", "X,Y", [2]) if tank else []
    view = _view(sides, corners, known, scale, origin, lens, depth, camera)
    if calibrated := any((corners, known, scale, origin, lens)):
        video_axes(file, view, None, side=False)
    tracks = _tracked(file, robots, markers, shade, fps, overlay)
    tracks.write(out, view if calibrated else None)
    frames, shares = len(tracks.times), tracks.shares
    lines = [
        f"{frames:,} frames at {tracks.rate:g} a second, tracked {tracks.method}.",
        "Found: " + ", ".join(f"{number} in {share:.1%}" for number, share in shares.items()),
        *tracks.notices,
        f"Positions: {out}",
        *[f"Overlay: {overlay}"] * bool(overlay),
    ]
    fields = {
        "out": str(out),
        "overlay": overlay and str(overlay),
        "frames": frames,
        "rate_hz": tracks.rate,
        "found": shares,
        "notices": tracks.notices,
    }
    show(fields, "\n".join(lines), as_json=as_json)


@app.command(
    epilog="Example: neuromast track calibrate board.mp4 --board 9x6 --square 0.08 --origin 12,760"
)
def calibrate(
    file: Annotated[
        Path, typer.Argument(help="A checkerboard afloat, square to the walls, and then tilted.")
    ],
    board: Annotated[str, typer.Option(metavar="9x6", help="Its inner corners along each side.")],
    square: Annotated[float, typer.Option(min=0.001, max=10, help="Metres, a square's side.")],
    origin: Annotated[str, typer.Option(metavar="U,V", help="The pixel of the corner (0, 0).")],
    as_json: JsonOption = False,
) -> None:
    """Measure a camera by a checkerboard, and print the options that describe it."""
    require("camera", "cv2")
    import numpy as np

    from tank_trials.tracking.board import read_board

    match = re.fullmatch(r"(\d\d?)[x×,](\d\d?)", board.lower())
    if not match or min(counts := (int(match[1]), int(match[2]))) < 3:
        raise InputError(f"--board {board}: write it as 9x6, with 3 to 99 corners on each side")
    _numbers(str(square), "--square", "a number", [1])
    seen = read_board(file, counts, square, np.array(_numbers(origin, "--origin", "U,V", [2])))
    lens = seen.lens and [float(f"{value:.6g}") for value in astuple(seen.lens)]
    known = seen.known.round(5).tolist()
    options = [f"--known={u},{v}={x},{y}" for u, v, x, y in known]
    options += [f"--lens {','.join(map(str, lens))}"] if lens else []
    summary = f"{seen.views} views of the board; the first fits within {seen.error:.2f} pixels."
    if not lens:
        summary += " To measure the lens too, film it for longer, tilted in several ways."
    fields = {"known": known, "lens": lens, "views": seen.views, "error_px": seen.error}
    show(fields, f"{summary}\n{' '.join(options)}", as_json=as_json)


@app.command("import", epilog=EXAMPLE)
def import_(
    folder: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    table: Annotated[Path, typer.Argument(help="A tracker's export, with x and y; or a video.")],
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
    origin: OriginOption = None,
    known: KnownOption = None,
    corners: CornersOption = None,
    lens: LensOption = None,
    depth: DepthOption = 0,
    camera: CameraOption = None,
    robots: Annotated[
        int | None,
        typer.Option(min=1, max=MOST_ROBOTS, help="How many a video shows; by default the run's."),
    ] = None,
    markers: MarkersOption = None,
    shade: ShadeOption = None,
    overlay: OverlayOption = None,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, help="Less sure points are masked.")
    ] = LEAST_CONFIDENCE,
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
    from tank_trials.runs import Run
    from tank_trials.tracking.importing import import_track
    from tank_trials.tracking.tracker_table import read_sightings

    for option, value in (("--fps", fps), ("--offset", offset)):
        _numbers(str(value or 0), option, "a number", [1])
    if corners and side:
        raise InputError("--corners are those seen from above; from the side, give --known points")
    run, tracks = Run.open(folder), None
    view = _view(run.scenario.water.tank, corners, known, scale, origin, lens, depth, camera)
    if table.suffix.lower() in VIDEO_SUFFIXES:
        require("camera", "cv2")
        from tank_trials.tracking.videos import video_axes

        if column or min_confidence != LEAST_CONFIDENCE:
            raise InputError(f"{table} is a video, so leave out --column and --min-confidence")
        chosen = video_axes(table, view, axes, side=side)
        tracks = _tracked(table, robots or len(run.scenario.robots), markers, shade, fps, overlay)
        sightings = tracks.sightings(view, point, chosen)
    elif robots or markers or shade or overlay:
        raise InputError(
            f"{table} is read as a table, so leave out --robots, --markers, --shade and --overlay"
        )
    else:
        sightings = read_sightings(
            table, view, point=point, fps=fps, least_confidence=min_confidence,
            choices=column or (), axes=axes, side=side,
        )  # fmt: skip
    with progress(folder.name) as advance:
        track = import_track(run, robot, sightings, offset, advance, check_walls=check_walls)
    used = None if view.known is not None else str(sightings.axes)
    camera = "the side" if sightings.axes.side else "above"
    summary = (
        f"{track.robot}: {track.points:,} positions, {track.usage.masked:,} masked, "
        f"at an offset of {track.offset:z.2f} s, from {camera}"
    ) + f" with --axes {used}" * bool(used)
    kept = [f"The earlier track is kept as {track.earlier}"] if track.earlier else []
    lines = [
        summary,
        *(tracks.notices if tracks else [str(track.usage)]),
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
        "notices": tracks.notices if tracks else [],
        "earlier_track": track.earlier and str(track.earlier),
        "offset_s": track.offset,
        "metrics": track.report.metrics,
    }
    show(fields, "\n".join(lines), as_json=as_json)


def _view(
    tank: Sequence[float],
    corners: str | None,
    known: list[str] | None,
    scale: float | None,
    origin: str | None,
    lens: str | None,
    depth: float,
    camera: str | None,
) -> "View":
    import numpy as np

    from tank_trials.tracking.camera import Lens
    from tank_trials.tracking.view import View, at_corners

    for option, value in (("--scale", scale), ("--depth", depth)):
        _numbers(str(value or 0), option, "a number", [1])
    points = [_numbers(pair, "--known", "U,V=X,Y", [4]) for pair in known or ()]
    if corners:
        points += at_corners(_numbers(corners, "--corners", "four of U,V", [8]), tank).tolist()
    return View(
        scale,
        np.array(_numbers(origin, "--origin", "U,V", [2])) if origin else None,
        np.array(points) if points else None,
        Lens(*_numbers(lens, "--lens", LENS_FORM, range(5, 10))) if lens else None,
        depth,
        np.array(_numbers(camera, "--camera", "X,Y,HEIGHT", [3])) if camera else None,
    )


def _tracked(
    file: Path,
    robots: int,
    markers: str | None,
    shade: Literal["dark", "bright"] | None,
    fps: float | None,
    overlay: Path | None,
) -> "Tracks":
    from tank_trials.tracking.videos import track_video

    _numbers(str(fps or 0), "--fps", "a number", [1])
    check_new(overlay, "--overlay", [".mp4"])
    with progress(file.name) as advance:
        tracks = track_video(file, robots, markers=markers, shade=shade, fps=fps, advance=advance)
    if overlay:
        require("camera", "av")
        from tank_trials.tracking.overlay import write_overlay

        with progress(overlay.name) as advance:
            write_overlay(tracks, overlay, advance)
    return tracks


def _numbers(text: str, option: str, form: str, counts: Container[int]) -> list[float]:
    try:
        values = [float(part) for part in re.split(r"\s*[,=]\s*|\s+", text.strip())]
    except ValueError:
        values = []
    if len(values) not in counts or not all(abs(value) <= LARGEST for value in values):
        raise InputError(
            f"{option} {text}: write it as {form}, with decimal points, and within ±{LARGEST:g}"
        )
    return values
