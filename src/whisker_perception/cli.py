"""`neuromast whisker`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import whisker_perception.learn.cli
from neuromast_core.errors import InputError
from neuromast_core.files import check_new, new_folder, write_text
from neuromast_core.terminal import ColumnOption, JsonOption, SeedOption, listed, progress, show
from whisker_perception import options
from whisker_perception.options import DataOption, RateOption, ScaleOption, UpstreamOption

app = typer.Typer(help="Finding the source of a wake with whiskers.", no_args_is_help=True)
app.add_typer(whisker_perception.learn.cli.app)

PositionsOption = Annotated[int, typer.Option(min=1, max=200, help="How many to test at.")]


@app.command(epilog="Example: neuromast whisker dataset --out recordings")
def dataset(
    out: Annotated[Path, typer.Option(help="A new folder, for train/, test/ and videos/.")],
    positions: PositionsOption = 16,
    video: Annotated[
        float, typer.Option(min=0, max=60, help="Seconds of two test recordings to render.")
    ] = 0,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Simulate the paper's 32 recordings, and others in an independent run of the flow."""
    from neuromast_core.extras import require
    from whisker_perception.sim.dataset import DATASET_VERSION, write_recordings, write_videos

    if video:
        require("camera")
    counts = {}
    with new_folder(out) as draft:
        for part in ("train", "test"):
            campaign = options.solved_campaign(part, seed)
            with progress(f"Recording {part}") as advance:
                counts[part] = write_recordings(draft / part, campaign, positions, advance)
        if video:
            with progress("Rendering"):
                write_videos(draft / "videos", campaign, video)
        about = {"version": DATASET_VERSION, "simulated": True, "seed": seed} | counts
        write_text(draft / "dataset.json", json.dumps(about) + "\n")
    text = (
        f"{counts['train']} recordings in {out / 'train'}, and {counts['test']} in {out / 'test'}"
    )
    show({"folder": str(out)} | counts, text, as_json=as_json)


@app.command(epilog="Example: neuromast whisker evaluate --model paper,best --seed 1")
def evaluate(
    model: Annotated[str, typer.Option(help="Names or files, separated by commas.")] = "paper,best",
    data: DataOption = None,
    positions: PositionsOption = 48,
    stress: Annotated[
        bool, typer.Option(help="Also a lost whisker, a faster stream and a moving source.")
    ] = True,
    validation: Annotated[
        bool, typer.Option("--validation", help="Use the flow that is meant for choosing designs.")
    ] = False,
    seed: SeedOption = 0,
    rate: RateOption = None,
    scale: ScaleOption = None,
    upstream: UpstreamOption = "up",
    column: ColumnOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score models on the same recordings, at positions and in flow that they have not seen."""
    from whisker_perception.method.models import load_model
    from whisker_perception.sim import evaluation

    estimators = {name: load_model(name) for name in listed(model)}
    if data:
        trials = evaluation.recorded_trials(
            options.read_data(data, rate, scale, upstream, column), stress
        )
    else:
        campaign = options.solved_campaign("validation" if validation else "test", seed)
        with progress("Recording") as advance:
            trials = evaluation.simulated_trials(campaign, positions, stress, advance)
    results = {}
    for name, estimator in estimators.items():
        with progress(name) as advance:
            results[name] = evaluation.evaluate(estimator, trials, advance)
    text = "\n".join(evaluation.described(name, scores) for name, scores in results.items())
    show({"models": results, "simulated": not data}, text, as_json=as_json)


@app.command(epilog="Example: neuromast whisker track wake.avi --rest free.csv --out wake.csv")
def track(
    video: Annotated[Path, typer.Argument(help="Of the twelve lit tips.")],
    out: Annotated[
        Path | None, typer.Option(help="A new table; by default the video's name with .csv.")
    ] = None,
    rest: Annotated[
        Path | None,
        typer.Option(help="This command's table of the free stream, to give deflections too."),
    ] = None,
    scale: Annotated[float, typer.Option(help="Metres a pixel, at the tips.")] = 0.00025,
    upstream: UpstreamOption = "up",
    column: ColumnOption = None,
    view: Annotated[str, typer.Option(help="Where the camera is: below or above.")] = "below",
    rate: Annotated[
        float | None, typer.Option(help="Frames a second at capture, if the file plays slower.")
    ] = None,
    threshold: Annotated[int | None, typer.Option(help="The grey level of a tip's edge.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Follow the whiskers' tips through a video, and write their coordinates."""
    from whisker_perception.datasets.tip_tables import read_rest, write_tips
    from whisker_perception.datasets.videos import track_video

    settings = options.camera_settings(
        scale=scale, upstream=upstream, view=view, rate=rate, threshold=threshold
    )
    out = out or video.parent / f"{video.stem}.csv"
    check_new(out)
    if column and not rest:
        raise InputError("--column names the columns of a --rest table; give one")
    resting = read_rest(rest, column or (), lambda u: typer.echo(u, err=True)) if rest else None
    with progress(video.name) as advance:
        tracks = track_video(video, settings, resting, advance)
    check_new(out)
    write_tips(out, tracks.time, tracks.tips, resting)
    show({"table": str(out)} | tracks.summary, f"{tracks}\nTable: {out}", as_json=as_json)
