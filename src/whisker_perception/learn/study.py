"""The paper's two sensitivity tables, with its shuffled split beside a split by recording."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, get_args

import numpy as np

from neuromast_core.figures import save_figure
from neuromast_core.files import write_text
from neuromast_core.jobs import Study
from neuromast_core.seeds import stream
from neuromast_core.terminal import Advance, unseen
from whisker_perception.learn.paper_training import Samples, Split, cross_validate, samples_of
from whisker_perception.method.layout import PAIRS
from whisker_perception.method.recording import Recording
from whisker_perception.method.scores import correlation
from whisker_perception.report.figures import study_figure

STUDY_VERSION = 1

# The paper's tables 1 and 2, for x and for y. Each row begins with all the samples and pairs.
PAPER_SIZES = (range(772, 195, -64), range(432, 143, -32))
PAPER_R = {
    "samples": (
        (0.9868, 0.9795, 0.9845, 0.9757, 0.9734, 0.9659, 0.9789, 0.9718, 0.9429, 0.9459),
        (0.9615, 0.9231, 0.9332, 0.8681, 0.8517, 0.8099, 0.7223, 0.6166, 0.7367, 0.6472),
    ),
    "front_pairs": (
        (0.9868, 0.964, 0.9851, 0.9738, 0.9512, 0.9536),
        (0.9615, 0.8843, 0.8686, 0.763, 0.8447, 0.6604),
    ),
    "rear_pairs": (
        (0.9868, 0.98, 0.978, 0.9781, 0.9583, 0.9532),
        (0.9615, 0.912, 0.8766, 0.6595, 0.5928, 0.3305),
    ),
}


class Cell(NamedTuple):
    """What a network may learn from."""

    axis: int
    split: Split
    share: float
    """Of the samples."""
    pairs: range


def run_study(
    study: Study,
    recordings: Sequence[Recording],
    extra: Sequence[Recording],
    seed: int,
    advance: Advance = unseen,
) -> dict[str, Any]:
    """`extra` are at other positions. As in the paper, they join each fold's validation for R."""
    samples = [samples_of(recordings, axis) for axis in (0, 1)]
    unseen_samples = [samples_of(extra, axis) if extra else None for axis in (0, 1)]
    rows = {
        (table, axis, split): _cells(table, axis, split)
        for table in PAPER_R
        for axis in (0, 1)
        for split in get_args(Split)
    }
    jobs = {
        str(cell): partial(validate, cell, samples[cell.axis], unseen_samples[cell.axis], seed)
        for cells in rows.values()
        for cell in cells
    }
    found = study.run(jobs, advance)

    tables: dict[str, Any] = {table: {"x": {}, "y": {}} for table in PAPER_R}
    for (table, axis, split), cells in rows.items():
        results = [found[str(cell)] for cell in cells]
        tables[table]["xy"[axis]] |= {
            "share": [cell.share * len(cell.pairs) / PAIRS for cell in cells],
            "paper": PAPER_R[table][axis],
            split: {key: [result[key] for result in results] for key in results[0]},
        }
    result = {"version": STUDY_VERSION, "seed": seed, "tables": tables}
    write_text(study.folder / "study.json", json.dumps(result, indent=1) + "\n")
    save_figure(study_figure(tables), study.folder / "sensitivity.png")
    return result


def validate(cell: Cell, samples: Samples, extra: Samples | None, seed: int) -> dict[str, Any]:
    """The mean R of the ten rounds, and the mean error on their validation folds alone."""
    rng, whiskers = stream(seed, str(cell)), [*cell.pairs, *(n + PAIRS for n in cell.pairs)]
    count = round(cell.share * len(samples.targets))
    kept = samples.chosen(rng.permutation(len(samples.targets))[:count])
    kept = replace(kept, inputs=kept.inputs[..., whiskers])
    correlations, errors = [], []
    for network, held in cross_validate(kept, cell.split, rng):
        outputs, targets = network.predict(kept.inputs[held]), kept.targets[held]
        errors.append(np.abs(outputs - targets))
        if extra:
            outputs = np.append(outputs, network.predict(extra.inputs[..., whiskers]))
            targets = np.append(targets, extra.targets)
        if (r := correlation(outputs, targets)) is not None:
            correlations.append(r)
    mean_r = float(np.mean(correlations)) if correlations else None
    return {"samples": count, "r": mean_r, "mae_m": float(np.concatenate(errors).mean())}


def _cells(table: str, axis: int, split: Split) -> list[Cell]:
    if table == "samples":
        sizes = PAPER_SIZES[axis]
        return [Cell(axis, split, size / sizes[0], range(PAIRS)) for size in sizes]
    front = table == "front_pairs"
    return [
        Cell(axis, split, 1.0, range(PAIRS - dropped) if front else range(dropped, PAIRS))
        for dropped in range(PAIRS)
    ]


def study_text(tables: dict[str, Any]) -> str:
    lines = []
    for table, axes in tables.items():
        for axis, row in axes.items():
            steps = row["shuffled"]["samples"] if table == "samples" else range(PAIRS, 0, -1)
            lines.append(f"{f'R of {axis}, by {table}':24}" + "".join(f"{n:7}" for n in steps))
            series = {"published": row["paper"]} | {s: row[s]["r"] for s in get_args(Split)}
            for name, values in series.items():
                cells = ("      –" if r is None else f"{r:7.3f}" for r in values)
                lines.append(f"  {name:22}" + "".join(cells))
    for split in get_args(Split):
        x, y = (100 * tables["samples"][axis][split]["mae_m"][0] for axis in "xy")
        lines.append(f"Mean error in validation, {split} split: x {x:.2f} cm, y {y:.2f} cm")
    return "\n".join(lines)
