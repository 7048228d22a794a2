"""`neuromast gait search` and `calibrate`."""

import time
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from neuromast_core.errors import InputError
from neuromast_core.extras import require
from neuromast_core.files import check_new
from neuromast_core.terminal import (
    ColumnOption,
    JsonOption,
    SeedOption,
    SetOption,
    command_line,
    listed,
    progress,
    show,
)
from neuromast_core.threads import cores
from seamour_gait.options import RobotOption
from tank_trials.commands.tracks import FpsOption, PointOption, ScaleOption

AS_PUBLISHED = ("space=paper", "errors=null", "limits=null")

ThreadsOption = Annotated[
    int | None, typer.Option(min=1, max=256, help="By default one a core. Changes no result.")
]

app = typer.Typer()


class Method(StrEnum):
    CMA = "cma"
    SAC = "sac"


@app.command(
    epilog="Example: neuromast gait search --seed 1 --set reward.energy=0.01 --out mine.yaml"
)
def search(
    out: Annotated[Path, typer.Option(help="A new file for the stroke.")],
    method: Annotated[Method, typer.Option(help="CMA-ES, or the paper's SAC.")] = Method.CMA,
    episodes: Annotated[
        int, typer.Option(min=50, max=2_000_000, help="Swims; for SAC, in each of three runs.")
    ] = 100_000,
    paper: Annotated[
        bool, typer.Option("--paper", help="The paper's task: 13 actions, and eq. 11 alone.")
    ] = False,
    seed: SeedOption = 0,
    threads: ThreadsOption = None,
    robot: RobotOption = "seamour",
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search the model for a stroke that swims far, level and straight."""
    require("train", *(("cma",) if method == Method.CMA else ("stable_baselines3", "torch")))
    import numpy as np

    from neuromast_core.settings import from_settings
    from seamour_gait.learn import search
    from seamour_gait.method.robot import Robot
    from seamour_gait.sim.summary import summarise
    from seamour_gait.sim.task import Task, TaskSettings

    described = Robot.load(robot)
    wanted = from_settings(TaskSettings, [*(AS_PUBLISHED if paper else ()), *(settings or ())])
    check_new(out)
    started, task = time.monotonic(), Task(described, wanted)
    with progress("searching") as advance:
        runs = search.search(method, described, wanted, episodes, seed, threads or cores(), advance)
    best = max(runs, key=lambda run: run["reward"])
    source = command_line(
        "gait search", method=method, episodes=episodes, seed=seed, robot=robot, paper=paper,
        set=settings,
    )  # fmt: skip
    stroke = task.space.stroke(np.array(best["action"]), source)
    stroke.check(described.limits, "the search's stroke")
    stroke.save(out)
    swim, seconds = summarise(described, stroke, wanted.reward), time.monotonic() - started
    unmet = task.unmet(swim.metrics)
    result = {
        "stroke": str(out),
        "episodes": best["episodes"],
        "reward": best["reward"],
        "seconds": seconds,
        "swim": swim.metrics,
        "unmet": unmet,
        "runs": [{key: run[key] for key in ("seed", "reward", "records")} for run in runs],
    }
    lines = [
        f"Seed {run['seed']}: {run['reward']:.3f} in {run['episodes']:,} episodes" for run in runs
    ]
    lines += [f"Simulated: {swim}", *(f"Warning: beyond limits.{name}" for name in unmet)]
    show(result, "\n".join([*lines, f"Wrote {out} after {seconds:.0f} s"]), as_json=as_json)


@app.command(
    epilog="Example: neuromast gait calibrate --trial c=c.csv --trial a=a.csv --out mine.yaml"
)
def calibrate(
    trial: Annotated[
        list[str] | None,
        typer.Option(
            metavar="STROKE=TRACK[@START]",
            help="A swim from rest, seen from the side, with t, x, z and perhaps pitch; may be "
            "repeated. By default, the paper's Tables 3 and 4.",
        ),
    ] = None,
    column: ColumnOption = None,
    axes: Annotated[
        str | None, typer.Option(help="The tracks' axes that are forward and up, such as x,-y.")
    ] = None,
    point: PointOption = None,
    fps: FpsOption = None,
    scale: ScaleOption = None,
    fit: Annotated[str | None, typer.Option(help="Up to six parameters, with commas.")] = None,
    out: Annotated[Path | None, typer.Option(help="A new file for the fitted robot.")] = None,
    stroke: Annotated[str, typer.Option(help="Its gain is given in each model.")] = "level",
    seed: SeedOption = 0,
    threads: ThreadsOption = None,
    robot: RobotOption = "seamour_unfitted",
    as_json: JsonOption = False,
) -> None:
    """Fit the model to measured swims, and test it on each stroke that a fit has not seen."""
    from neuromast_core.workers import Workers
    from seamour_gait.learn import calibration, trials, validation
    from seamour_gait.method.robot import Robot
    from seamour_gait.method.strokes import Stroke

    described = Robot.load(robot)
    names = listed(fit) if fit else calibration.DEFAULT_FIT
    calibration.check_names(names)
    filming = trials.Filming(column or (), axes, point, fps, scale)
    if not trial and filming != trials.AS_WRITTEN:
        raise InputError(
            "--column, --axes, --point, --fps and --scale describe a --trial; give one"
        )
    swims = trials.tracked_trials(trial or (), described.limits, filming)
    ours = Stroke.load_within(stroke, described.limits)
    check_new(out)
    with progress("fitting") as advance:
        result = validation.calibrate(
            described, swims or trials.paper_trials(), names, seed, ours, Workers(threads), advance
        )
    result["baselines"] = {} if swims else validation.paper_baselines()
    fitted = described.with_physics(**result["fit"]["parameters"])
    if swims:
        validation.check_fit(fitted, swims)
    if out:
        source = command_line(
            "gait calibrate", robot=robot, fit=",".join(names), seed=seed, trial=trial,
            column=column, axes=axes, point=point, fps=fps, scale=scale,
        )  # fmt: skip
        fitted.model_copy(update={"source": source}).save(out)
    result["robot"] = str(out) if out else None
    result["tables"] = [asdict(s.usage) | {"mirrored": s.mirrored} for s in swims if s.usage]
    lines = [f"{s.usage}" + "; mirrored, since it swims towards −x" * s.mirrored for s in swims]
    lines.append(validation.describe(result, stroke) + f"\nWrote {out}" * bool(out))
    show(result, "\n".join(lines), as_json=as_json)
