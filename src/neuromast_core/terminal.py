"""What commands share: options, a result on standard output, and all else on standard error."""

import json
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated

import typer

MAX_SEED = 2**32 - 1  # stable-baselines3 takes no more

JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
SeedOption = Annotated[int, typer.Option(min=0, max=MAX_SEED, help="Fixes all that is random.")]
ScenarioSeedOption = Annotated[
    int | None, typer.Option(help="Fixes all that is random; by default the scenario's.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting; may be repeated."),
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="NAME=HEADER",
        help="Which column of a table to take for NAME, and perhaps its unit, as in "
        "'x (mm)=left'; may be repeated.",
    ),
]
WorkersOption = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Local processes; by default one a core.")
]
ClusterOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run the jobs on.")
]

Advance = Callable[[float], None]
"""Takes the fraction of the work that is done."""


def unseen(fraction: float) -> None:
    """Progress that nobody watches."""


def listed(text: str) -> list[str]:
    """The names of an option that separates them by commas, each once."""
    return list(dict.fromkeys(map(str.strip, text.split(","))))


def command_line(command: str, **options: object) -> str:
    """What a user would type. An option that is None or False is left out; a list repeats it."""
    words = ["neuromast", *command.split()]
    for name, given in options.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None and value is not False:
                words += [f"--{name}"] if value is True else [f"--{name}", str(value)]
    return shlex.join(words)


def show(result: Mapping[str, object], text: str, *, as_json: bool) -> None:
    print(json.dumps(result, allow_nan=False) if as_json else text)


@contextmanager
def progress(label: str) -> Iterator[Advance]:
    """A progress bar on a terminal; nothing in a pipe or a log."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, refresh_per_second=4, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(escape(label), total=1.0)
        yield lambda fraction: bar.update(task, completed=fraction)
