"""Warming a flow up and recording it, in a folder from which an interrupted run resumes."""

import json
import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from math import prod
from pathlib import Path
from time import monotonic
from zipfile import BadZipFile
from zlib import crc32

import numpy as np

from flow_fields.field_file import writing_field
from flow_fields.lattice.case import Case, Flow, Results
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.files import written_whole
from neuromast_core.terminal import Advance

CHECKPOINT_SECONDS = 5.0  # at least, between checkpoints
CHECKPOINT_SHARE = 0.02  # of the run's time, at most, goes to writing them
SETTLING_CHECKS = 20  # intervals between asking whether the warm-up is over
RUNAWAY = 1e3  # no signal or stored velocity of a sound run comes near this

log = logging.getLogger(__name__)


class DivergedError(InputError):
    """The flow blew up, so these settings cannot be solved."""


@dataclass
class Progress:
    """What a checkpoint holds beside the lattice."""

    warm_up: int
    """Intervals before the first frame. It is cut short once the flow has settled."""
    seconds: float = 0.0
    """Spent in stepping."""
    signals: list[Floats] = field(default_factory=list)
    checksum: int = 0
    """The CRC-32 of the frames so far."""

    @property
    def frames(self) -> int:
        return max(0, len(self.signals) - self.warm_up)


def record(case: Case, folder: Path, threads: int, advance: Advance) -> Path:
    """Solve `case`, going on from whatever `folder` holds, and return the field's file there."""
    flow, schedule = case.start(threads), case.schedule()
    warm_up, frames = case.planned()
    checkpoint, tape = folder / "checkpoint.npz", folder / "frames.f32"
    frame_bytes = 4 * schedule.frame_size
    done = _resumed(flow, checkpoint, tape, frame_bytes) or Progress(warm_up)
    due = monotonic() + CHECKPOINT_SECONDS

    with tape.open("ab") as file:
        file.truncate(done.frames * frame_bytes)
        while done.frames < frames:
            # With a set number of steps, the first interval is the short one.
            steps = ((case.steps or 0) - flow.lattice.step) % schedule.steps or schedule.steps
            start = monotonic()
            flow.advance(steps)
            done.seconds += monotonic() - start

            with np.errstate(all="ignore"):
                done.signals.append(_sound(flow.signal(), case, flow))
                if done.frames:
                    frame = _sound(flow.frame(), case, flow).astype(np.float32).tobytes()
                    file.write(frame)
                    done.checksum = crc32(frame, done.checksum)
            count = len(done.signals)
            may_end = case.steps is None and not done.frames and count % SETTLING_CHECKS == 0
            if may_end and flow.has_settled(np.array(done.signals)):
                done.warm_up = count

            expected = max(schedule.usual_warm_up, count) if case.steps is None else warm_up
            advance(count / (min(expected, done.warm_up) + frames))
            if (start := monotonic()) > due:
                file.flush()
                os.fsync(file.fileno())
                _save(flow, done, checkpoint)
                due = start + max(CHECKPOINT_SECONDS, (monotonic() - start) / CHECKPOINT_SHARE)
    return _write_field(case, flow, done, tape)


def _sound(values: Floats, case: Case, flow: Flow) -> Floats:
    if not (np.abs(values) < RUNAWAY).all():
        raise DivergedError(
            f"the flow diverged by step {flow.lattice.step}, and nothing was kept; "
            f"try {case.safer_options()}"
        )
    return values


def _save(flow: Flow, done: Progress, checkpoint: Path) -> None:
    with written_whole(checkpoint) as draft:
        np.savez(draft, **vars(done), **flow.lattice.state())


def _resumed(flow: Flow, checkpoint: Path, tape: Path, frame_bytes: int) -> Progress | None:
    if not checkpoint.exists():
        return None
    try:
        with checkpoint.open("rb") as file, np.load(file) as archive:
            saved = dict(archive)
        done = Progress(int(saved["warm_up"]), float(saved["seconds"]), list(saved["signals"]))
        with tape.open("rb") as file:
            for _ in range(done.frames):
                done.checksum = crc32(file.read(frame_bytes), done.checksum)
        if done.checksum != saved["checksum"]:
            raise ValueError("its frames are damaged")
        flow.lattice.restore(saved)
    except (OSError, EOFError, KeyError, ValueError, BadZipFile) as error:
        log.warning("Starting again, since the checkpoint cannot be used: %s", error)
        checkpoint.unlink()
        return None
    log.warning("Resuming from step %d.", flow.lattice.step)
    return done


def _played(tape: Path, size: int, shape: tuple[int, ...]) -> Iterator[Floats]:
    with tape.open("rb") as file:
        while frame := file.read(4 * size):
            yield np.frombuffer(frame, np.float32).reshape(shape)


def _write_field(case: Case, flow: Flow, done: Progress, tape: Path) -> Path:
    interval, signals = case.schedule().interval, np.array(done.signals)
    frames = partial(_played, tape, case.schedule().frame_size, (-1, len(flow.y), len(flow.x)))
    results: Results = {
        **flow.results(signals[done.warm_up :], frames()),
        "mlups": prod(case.lattice) * flow.lattice.step / done.seconds / 1e6,
        "steps": flow.lattice.step,
        "frames": done.frames,
        "warm_up": done.warm_up * interval,
        "settled": done.warm_up > 0 and flow.has_settled(signals[: done.warm_up]),
    }
    path = tape.with_name("field.nc")
    attributes = {"parameters": case.model_dump_json(), "results": json.dumps(results)}
    with writing_field(
        path, flow.x, flow.y, kind=case.kind, units=case.units, attributes=attributes
    ) as writer:
        for index, frame in enumerate(frames()):
            writer.append(index * interval, *frame)
    return path
