"""Commands that ask questions of finished runs."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from neuromast_core.errors import InputError
from neuromast_core.terminal import JsonOption, SetOption, progress, show

app = typer.Typer()

RunArgument = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")]


class FigureFormat(StrEnum):
    PDF = "pdf"
    SVG = "svg"
    PNG = "png"


@app.command(epilog="Example: neuromast report runs/tuesday --set scoring.radius=1.5")
def report(folder: RunArgument, settings: SetOption = None, as_json: JsonOption = False) -> None:
    """Rebuild a run's metrics and report from its bag."""
    from tank_trials.analysis.differences import differences
    from tank_trials.analysis.report import stored_metrics, write_report
    from tank_trials.runs import Run

    run = Run.open(folder)
    before = stored_metrics(run)
    with progress(folder.name) as advance:
        result = write_report(run, settings or (), advance)
    changed = differences(before, stored_metrics(run))
    lines = [
        f"In metrics.json, {key} was {v['was']} and is now {v['now']}" for key, v in changed.items()
    ]
    fields = {"run": str(run.folder), "report": str(run.report_file), "metrics": result.metrics}
    text = "\n".join([*result.headlines, *lines, f"Report: {run.report_file}"])
    show(fields | {"changed": changed}, text, as_json=as_json)


@app.command(
    epilog="Example: neuromast compare runs/* --metric success --x plant.spacing --out figure-2"
)
def compare(
    folders: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Runs' or sweeps' folders.")
    ],
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="As in metrics.json; a run is the unit.")
    ] = None,
    x: Annotated[
        str | None, typer.Option("--x", metavar="KEY", help="Draw a line a group, against this.")
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(metavar="TAG", help="Keep runs apart that differ in this.")
    ] = None,
    settings: SetOption = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="KEY", help="Pool runs that differ in this.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A new folder for the figure and its table.")
    ] = None,
    figure_format: Annotated[
        FigureFormat, typer.Option("--format", case_sensitive=False, help="Of the figure.")
    ] = FigureFormat.PDF,
    as_json: JsonOption = False,
) -> None:
    """Group runs by the settings that differ, and compare the groups."""
    from neuromast_core.files import check_new, new_folder
    from tank_trials.analysis.comparison import Comparison
    from tank_trials.analysis.comparison_files import PooledEpisodes
    from tank_trials.analysis.metrics import Metric
    from tank_trials.analysis.pooling import pool
    from tank_trials.runs import runs_in

    check_new(out)
    runs = runs_in(folders)
    asked = Metric(metric or "success") if metric or x else None
    keys = [*filter(None, [x]), *(by or ())]
    with progress("scoring") as advance:
        pooled = pool(runs, settings or (), ignore or (), advance, metric=asked, by=keys)
    result = (
        Comparison(pooled.groups, asked, pooled.by[0] if x else None)
        if asked
        else PooledEpisodes(pooled.groups)
    )
    files = []
    if out:
        with new_folder(out) as draft:
            files = [out / file.name for file in result.write(draft, figure_format)]
    notices = [*pooled.notices, *result.notices]
    lines = [
        *result.lines,
        *(f"Left out {name}: {reason}" for name, reason in pooled.left_out.items()),
        *(f"Warning: {notice}" for notice in notices),
        f"Wrote {', '.join(map(str, files))}" if files else "Add --out DIR for a figure.",
    ]
    fields = result.fields | {
        "left_out": pooled.left_out,
        "notices": notices,
        "files": list(map(str, files)),
    }
    show(fields, "\n".join(lines), as_json=as_json)


@app.command(epilog='Example: neuromast note runs/tuesday "battery changed at 40 min"')
def note(
    folder: RunArgument,
    text: Annotated[str, typer.Argument(help="What to remember.")],
    as_json: JsonOption = False,
) -> None:
    """Add a note to a run. Its report shows it when next rebuilt."""
    from tank_trials.runs import Run

    run = Run.open(folder)
    run.add_note(text)
    notes = run.record()["notes"]
    show({"run": str(run.folder), "notes": notes}, f"Noted in {run.folder}", as_json=as_json)


@app.command(epilog='Example: neuromast exclude runs/tuesday "a thruster was off"')
def exclude(
    folder: RunArgument,
    reason: Annotated[str, typer.Argument(help="Why; comparisons print it.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Count the run again.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Leave a run out of comparisons. Nothing is deleted."""
    from tank_trials.runs import Run

    if undo == bool(reason.strip()):
        raise InputError("give either a reason for excluding the run, or --undo")
    run = Run.open(folder)
    run.update(excluded=None if undo else reason)
    text = f"{run.folder} is {'counted again' if undo else 'excluded'}"
    show({"run": str(run.folder), "excluded": None if undo else reason}, text, as_json=as_json)
