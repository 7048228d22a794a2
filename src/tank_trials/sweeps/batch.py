"""A sweep's simulations, side by side on the local cores or on a cluster."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any
from zipfile import ZipFile

from neuromast_core.errors import InputError
from neuromast_core.files import write_text
from neuromast_core.terminal import progress
from neuromast_core.workers import Workers
from neuromast_core.yaml_files import yaml_text
from tank_trials.graph.loading import load_scenario, read_scenario
from tank_trials.graph.middleware import choose_fast_dds
from tank_trials.runs import SWEEP_FOLDER, Run
from tank_trials.sweeps.design import PlannedRun
from tank_trials.sweeps.inputs import Inputs


def simulate_all(
    scenario: str,
    waiting: Sequence[PlannedRun],
    out: Path,
    inputs: Inputs,
    workers: Workers,
    check_room: Callable[[], None],
) -> dict[str, str]:
    """A run takes its place in `out` only when it has ended. Gives why some left no run at all."""
    scratch = out / SWEEP_FOLDER / "under-way"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(exist_ok=True)
    jobs = {}
    for run in waiting:
        # Read now, so that an edit of the scenario's file cannot reach half of the runs.
        document = read_scenario(scenario, run.overrides).model_dump(mode="json")
        facts = {"tags": run.tags, "varied": run.varied}
        job = _simulate_and_pack if workers.cluster else partial(_simulate, scratch)
        jobs[run.name] = partial(job, document, facts)
    failures = {}
    results = workers.outlast(jobs, inputs.packed() if workers.cluster else inputs)
    try:
        with closing(results), progress(f"{len(jobs)} runs") as advance:
            for done, (name, result) in enumerate(results, 1):
                if (out / name).exists():  # it failed before
                    (out / name).rename(Path(mkdtemp(dir=scratch), name))
                if isinstance(result, str):
                    failures[name] = result
                else:
                    folder = result if isinstance(result, Path) else _unpacked(result, scratch)
                    folder.rename(out / name)
                advance(done / len(jobs))
                if done < len(jobs):
                    check_room()
    except KeyboardInterrupt:
        pass  # the table says what is done, and the sweep how to go on
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return failures


def _simulate(
    scratch: Path, document: Any, facts: Mapping[str, object], inputs: Inputs
) -> Path | str:
    """The run's folder, or why there is none."""
    choose_fast_dds()
    from tank_trials.trial import run_trial

    folder = Path(mkdtemp(dir=scratch))
    try:
        places = inputs.unpack()
        write_text(folder / "planned.yaml", yaml_text(inputs.here(document, places)))
        scenario = load_scenario(folder / "planned.yaml")
        run = run_trial(scenario, folder / "run", page=False, facts=facts).run
        if inputs.sent is not None:
            inputs.send_back(Run(run.folder), places)
    except (InputError, OSError) as error:
        return str(error).removeprefix(f"{folder / 'planned.yaml'}: ")
    except (Exception, SystemExit) as error:  # of anyone's node, or of its analysis
        return f"it crashed: {error!r}"
    return run.folder


def _simulate_and_pack(document: Any, facts: Mapping[str, object], inputs: Inputs) -> bytes | str:
    with TemporaryDirectory(prefix="neuromast-") as scratch:
        result = _simulate(Path(scratch), document, facts, inputs)
        if isinstance(result, str):
            return result
        with ZipFile(packed := BytesIO(), "w") as archive:
            for file in filter(Path.is_file, result.rglob("*")):
                archive.writestr(str(file.relative_to(result)), file.read_bytes())
    return packed.getvalue()


def _unpacked(packed: bytes, scratch: Path) -> Path:
    folder = Path(mkdtemp(dir=scratch), "run")
    with ZipFile(BytesIO(packed)) as archive:
        for name in archive.namelist():
            with Path(archive.extract(name, folder)).open("rb") as file:
                os.fsync(file.fileno())  # or a power cut could leave a finished run empty
    return folder
