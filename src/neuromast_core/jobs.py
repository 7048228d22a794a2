"""A study as independent jobs, whose results are kept as they come so that it can resume.

    def study(..., workers: WorkersOption = None, cluster: ClusterOption = None):
        with open_study(out, every_argument_that_matters, Workers(workers, cluster)) as study:
            results = study.run({"re205": partial(score, 205, seed), ...}, advance)
            ...  # more rounds of jobs, then figures and numbers into `out`

The options are in `neuromast_core.terminal`.
"""

import hashlib
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

import neuromast_core
from neuromast_core.errors import InputError
from neuromast_core.files import new_folder, write_text
from neuromast_core.terminal import Advance, unseen
from neuromast_core.workers import Job, Workers

UNFINISHED = "unfinished"
PLAN = "plan.json"


@dataclass(frozen=True)
class Study:
    folder: Path
    workers: Workers

    def run(self, jobs: Mapping[str, Job], advance: Advance = unseen) -> dict[str, Any]:
        """The result of each job by its name, which must be unique in the study."""
        waiting = {name: job for name, job in jobs.items() if not self._is_done(name)}
        with closing(self.workers.finish(waiting)) as finished:
            for done, (name, result) in enumerate(finished, len(jobs) - len(waiting) + 1):
                write_text(self._kept(name), json.dumps(result))
                advance(done / len(jobs))
        return {name: json.loads(self._kept(name).read_bytes()) for name in jobs}

    def _is_done(self, name: str) -> bool:
        try:
            json.loads(self._kept(name).read_bytes())
        except (FileNotFoundError, ValueError):  # a result that is cut or zeroed is found again
            return False
        return True

    def _kept(self, name: str) -> Path:
        return self.folder / UNFINISHED / f"job_{hashlib.sha256(name.encode()).hexdigest()}.json"


@contextmanager
def open_study(out: Path, plan: Mapping[str, object], workers: Workers) -> Iterator[Study]:
    """Begin a study in the new folder `out`, or resume one that was begun with the same `plan`."""
    unfinished = out / UNFINISHED
    with begun_or_resumed(out, unfinished, plan, "an unfinished study"):
        try:
            yield Study(out, workers)
        except BaseException:
            if not any(unfinished.glob("job_*")) and list(out.iterdir()) == [unfinished]:
                shutil.rmtree(out)  # there is nothing to resume
            raise
        shutil.rmtree(unfinished)


@contextmanager
def begun_or_resumed(out: Path, own: Path, plan: Mapping[str, object], kind: str) -> Iterator[None]:
    """Hold `out`, which is new or was begun with the same `plan`, kept in its subfolder `own`."""
    wanted = json.loads(json.dumps({"neuromast": neuromast_core.__version__, **plan}, default=str))
    if (own / PLAN).is_file():
        begun = json.loads((own / PLAN).read_bytes())
        if changed := [key for key in begun | wanted if begun.get(key) != wanted.get(key)]:
            raise InputError(
                f"{out} holds {kind} with another {changed[0]}; "
                "repeat its command to resume it, or choose another --out"
            )
    else:
        with new_folder(out) as draft:
            write_text(draft / own.relative_to(out) / PLAN, json.dumps(wanted))
    try:
        lock = FileLock(own / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another process is at work on the study in {out}") from None
    with lock:
        yield
