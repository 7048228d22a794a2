"""`neuromast whisker train` and `study`."""

from enum import StrEnum
from pathlib import Path
from time import monotonic
from typing import Annotated

import typer

from neuromast_core.files import check_new
from neuromast_core.terminal import (
    ClusterOption,
    ColumnOption,
    JsonOption,
    SeedOption,
    WorkersOption,
    command_line,
    progress,
    show,
)
from whisker_perception import options
from whisker_perception.options import DataOption, RateOption, ScaleOption, UpstreamOption

EXTRA_RECORDINGS = 3  # that the paper tests on

app = typer.Typer()


class Method(StrEnum):
    best = "best"
    paper = "paper"


class Folds(StrEnum):
    recording = "recording"
    shuffled = "shuffled"


@app.command(
    epilog="Example: neuromast whisker train --data recordings/train --out our.safetensors"
)
def train(
    out: Annotated[Path, typer.Option(help="A new .safetensors file.")],
    model: Method = Method.best,
    data: DataOption = None,
    split: Annotated[Folds, typer.Option(help="How paper's ten folds are cut.")] = Folds.recording,
    seed: SeedOption = 0,
    rate: RateOption = None,
    scale: ScaleOption = None,
    upstream: UpstreamOption = "up",
    column: ColumnOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train an estimator of the source's position."""
    from whisker_perception.learn import training
    from whisker_perception.method.models import WhiskerCard, save_model

    check_new(out)
    recordings = (
        options.read_data(data, rate, scale, upstream, column)
        if data
        else options.simulated("train")
    )
    began = monotonic()
    with progress(f"Training {model}") as advance:
        trained = training.train(model.value, recordings, seed, split.value, advance)
    seconds = round(monotonic() - began, 1)

    command = command_line(
        "whisker train", model=model, split=model == Method.paper and split, data=data, rate=rate,
        scale=scale, upstream=scale and upstream, column=column, seed=seed,
    )  # fmt: skip
    card = WhiskerCard(command=command, seed=seed, method=model.value, recordings=len(recordings))
    save_model(out, trained, card)
    text = f"Trained {model} on {len(recordings)} recordings in {seconds:g} s: {out}"
    result = {"model": str(out), "recordings": len(recordings), "seconds": seconds}
    show(result, text, as_json=as_json)


@app.command(epilog="Example: neuromast whisker study --out whisker-study")
def study(
    out: Annotated[Path, typer.Option(help="A new folder, or a study to resume.")] = Path(
        "whisker-study"
    ),
    data: DataOption = None,
    seed: SeedOption = 0,
    rate: RateOption = None,
    scale: ScaleOption = None,
    upstream: UpstreamOption = "up",
    column: ColumnOption = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
    as_json: JsonOption = False,
) -> None:
    """Repeat the paper's sensitivity tables, with its shuffled split and a split by recording."""
    from neuromast_core.jobs import open_study
    from neuromast_core.workers import Workers
    from whisker_perception.learn.study import run_study, study_text
    from whisker_perception.learn.training import check_trainable

    camera = (rate, scale, upstream, *(column or ()))
    plan = {"data": data and data.resolve(), "seed": seed, "camera": camera}
    with open_study(out, plan, Workers(workers, cluster)) as opened:
        if data:
            recordings, extra = options.read_data(data, rate, scale, upstream, column), []
        else:
            recordings = options.simulated("train")
            extra = options.simulated("test", EXTRA_RECORDINGS)
        check_trainable(recordings)
        with progress("Training") as advance:
            result = run_study(opened, recordings, extra, seed, advance)
    text = f"{study_text(result['tables'])}\nFigure and numbers: {out}"
    show({"study": str(out)} | result, text, as_json=as_json)
