"""`neuromast wake train` and `study`."""

import json
import time
from collections.abc import Collection
from itertools import chain
from pathlib import Path
from typing import Annotated
from zlib import crc32

import typer

from flow_observer.method.interfaces import LEARNED
from flow_observer.options import CoarseOption, MissionsOption, ModelsOption
from neuromast_core.errors import unknown
from neuromast_core.extras import require
from neuromast_core.figures import save_figure
from neuromast_core.files import check_new, new_folder, write_text
from neuromast_core.terminal import (
    ClusterOption,
    JsonOption,
    SeedOption,
    WorkersOption,
    command_line,
    listed,
    progress,
    show,
)

STAGES = {"controller": ("controller",), "matched": LEARNED[:-1], "best": ("best",)}
"""The networks that each makes."""

app = typer.Typer()


@app.command(epilog="Example: neuromast wake train --seed 1 --out mine")
def train(
    out: Annotated[Path, typer.Option(help="A new folder for the networks.")],
    seed: SeedOption = 0,
    stage: Annotated[
        str, typer.Option(help="Which to train; the others are copied from --models.")
    ] = ",".join(STAGES),
    models: ModelsOption = None,
    share: Annotated[
        float, typer.Option(min=0.001, max=4, help="Of the usual amount of training.")
    ] = 1.0,
    coarse: CoarseOption = False,
    as_json: JsonOption = False,
) -> None:
    """Train the controller and every observer, in the cylinder's wake at Re 100."""
    stages = listed(stage)
    for name in stages:
        if name not in STAGES:
            raise unknown("stage", name, STAGES)
    require("train", "gymnasium", "stable_baselines3", "torch")
    check_new(out)
    _check_networks(models, but=[role for name in stages for role in STAGES[name]])
    from flow_observer.learn import training
    from flow_observer.sim.conditions import SOURCE, wake_of
    from neuromast_core.model_files import Card

    # With a new controller, the new networks owe nothing to the old.
    kept = {} if "controller" in stages else {"stage": ",".join(stages), "models": models}
    command = command_line(
        "wake train", seed=seed, coarse=coarse, share=None if share == 1 else share, **kept
    )
    card, started = Card(command=command, seed=seed), time.monotonic()
    with new_folder(out) as draft:
        draft.mkdir()
        with progress("solving the wake") as advance:
            water = wake_of(SOURCE._replace(coarse=coarse), advance)
        training.train(water, stages, card, share, draft, models, progress)
    seconds = time.monotonic() - started
    show(
        {"models": str(out), "command": card.command, "seconds": seconds},
        f"Trained in {seconds:.0f} s. To score them: " + command_line("wake evaluate", models=out),
        as_json=as_json,
    )


@app.command(epilog="Example: neuromast wake study --seed 1 --out study")
def study(
    out: Annotated[Path, typer.Option(help="A new folder for numbers, tables and a figure.")],
    missions: MissionsOption = 768,
    seed: SeedOption = 0,
    models: ModelsOption = None,
    coarse: CoarseOption = False,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
    as_json: JsonOption = False,
) -> None:
    """Repeat the paper's experiments in eleven wakes, and set its figures beside ours."""
    from flow_observer.learn import summary
    from flow_observer.learn.experiments import Experiments
    from flow_observer.learn.study import run_study
    from neuromast_core.jobs import open_study
    from neuromast_core.workers import Workers

    networks = _check_networks(models)
    experiments = Experiments(missions, seed, models and models.resolve(), coarse)
    plan = vars(experiments) | {"set of networks": networks}
    with open_study(out, plan, Workers(workers, cluster)) as begun, progress("study") as advance:
        numbers = run_study(experiments, begun, advance)
        text = summary.tables(numbers)
        write_text(out / "study.json", json.dumps(numbers, indent=1))
        write_text(out / "study.md", text)
        save_figure(summary.figure(numbers), out / "study.png")
    show({"out": str(out)} | numbers, f"{text}\nThese and a figure are in {out}", as_json=as_json)


def _check_networks(models: Path | None, but: Collection[str] = ()) -> list[int]:
    """Refuse a missing or damaged one before the long work begins; and give their checksums."""
    from flow_observer.method.networks import FORMAT, model_path

    paths = [model_path(role, models) for role in chain(*STAGES.values()) if role not in but]
    for path in paths:
        FORMAT.load(path)
    return [crc32(path.read_bytes()) for path in paths]
