"""`neuromast bag`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from neuromast_core.terminal import JsonOption, SetOption, progress, show
from tank_trials.commands.trials import PageOption

app = typer.Typer(
    help="Inspect, recover, export and import recordings.",
    epilog="Example: neuromast bag info runs/tuesday",
    no_args_is_help=True,
)

BagArgument = Annotated[Path, typer.Argument(help="A run, a bag folder or a storage file.")]
OutOption = Annotated[Path, typer.Option(help="A new folder.")]


@app.command(epilog="Example: neuromast bag info runs/tuesday")
def info(path: BagArgument, as_json: JsonOption = False) -> None:
    """Read a whole bag, and give its counts, rates, gaps, losses and damage."""
    from tank_trials.bags.reader import Bag
    from tank_trials.bags.summary import summarise

    bag = Bag(path)
    with progress(path.name) as advance:
        summary = summarise(bag, advance)
    show(summary.fields, _with_warnings([summary.text], bag.notices), as_json=as_json)


@app.command(epilog="Example: neuromast bag recover runs/tuesday --out tuesday_bag")
def recover(path: BagArgument, out: OutOption, as_json: JsonOption = False) -> None:
    """Write a clean copy of all that can be read, and leave the original alone."""
    from tank_trials.bags.recovery import recover_bag

    with progress(path.name) as advance:
        recovery = recover_bag(path, out, advance)
    fields = {"bag": str(out), "messages": recovery.messages, "notices": recovery.notices}
    lines = [f"Wrote {recovery.messages:,} messages to {out}"]
    lines += [f"In the original: {notice}" for notice in recovery.notices]
    show(fields, "\n".join(lines), as_json=as_json)


@app.command(epilog="Example: neuromast bag export runs/tuesday --format parquet --out tables")
def export(
    path: BagArgument,
    out: OutOption,
    file_format: Annotated[str, typer.Option("--format", help="csv, parquet or mat.")] = "csv",
    topics: Annotated[
        list[str] | None, typer.Option("--topic", help="Only this one; may be repeated.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Write a table for each topic, with a row a message and a column a value."""
    from tank_trials.bags.export.exporting import export_bag
    from tank_trials.bags.reader import Bag

    with progress(path.name) as advance:
        result = export_bag(Bag(path), out, file_format.lower(), topics, advance)
    tables = {str(out / name): table for name, table in result.tables.items()}
    fields = {
        "tables": {
            file: {"topic": t.channel.topic, "rows": t.length} for file, t in tables.items()
        },
        "undecoded": result.undecoded,
        "notices": result.notices,
    }
    lines = [f"{file}: {table.length:,} rows" for file, table in tables.items()]
    show(fields, _with_warnings(lines, result.notices), as_json=as_json)


@app.command("import", epilog="Example: neuromast bag import /media/CARL --out runs/tuesday")
def import_(
    path: Annotated[Path, typer.Argument(help="A robot's log, or a card or folder of them.")],
    out: Annotated[Path, typer.Option(help="A new folder: the run, or for a folder its runs.")],
    settings: SetOption = None,
    page: PageOption = True,
    as_json: JsonOption = False,
) -> None:
    """Turn the logs that a robot kept on board into runs, each with its report."""
    from tank_trials.log_import import import_logs

    with progress(path.name) as advance:
        result = import_logs(path, out, settings or (), advance, page=page)
    fields = {
        "runs": [
            {"run": str(run), "metrics": each.metrics} for run, each in result.reports.items()
        ],
        "skipped": result.skipped,
    }
    lines = [f"{run}: {line}" for run, each in result.reports.items() for line in each.headlines]
    show(fields, _with_warnings(lines, result.skipped), as_json=as_json)


def _with_warnings(lines: Iterable[str], notices: Iterable[str]) -> str:
    return "\n".join([*lines, *(f"Warning: {notice}" for notice in notices)])
