"""Solved fields, kept by their parameters: `solved(Wake(re=100)).path`."""

import hashlib
import json
import logging
import os
import shutil
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from flow_fields.field_file import FieldFile
from flow_fields.lattice.case import Case, Results
from flow_fields.lattice.limits import check_disk, check_memory
from flow_fields.lattice.recording import DivergedError, record
from neuromast_core.errors import InputError
from neuromast_core.files import cache_folder, written_whole
from neuromast_core.terminal import Advance, unseen
from neuromast_core.threads import cores

SOLVER_VERSION = 2
"""Raise this with any change that alters a solved field or a checkpoint."""

log = logging.getLogger(__name__)


class Solved(NamedTuple):
    path: Path
    results: Results
    cached: bool
    """Whether an earlier run made it."""


def solved(
    case: Case,
    *,
    out: Path | None = None,
    threads: int | None = None,
    fresh: bool = False,
    advance: Advance = unseen,
) -> Solved:
    """The field of `case`, from the cache or else solved into it, and copied to `out` if given.

    `fresh` solves it from the start, whatever the cache holds.
    """
    threads = threads or cores()
    check_memory(case)
    if out is not None:
        _check_destination(case, out)
    path = cache_folder("flow") / f"{case.kind}-{_key(case, threads)}.nc"
    path.parent.mkdir(parents=True, exist_ok=True)

    with _lock(path.with_suffix(".lock")):
        results = None if fresh else _stored_results(path)
        cached = results is not None
        if results is None:
            _solve(case, path, threads, fresh, advance)
            results = _stored_results(path) or {}
    if out is not None:
        with written_whole(out) as draft:
            shutil.copyfile(path, draft)
    return Solved(out or path, results, cached)


def _key(case: Case, threads: int) -> str:
    # Threads never change a field. But a run of set steps is a timing, and they do change that.
    described = [SOLVER_VERSION, case.model_dump(), threads if case.steps else None]
    return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()[:16]


def _check_destination(case: Case, out: Path) -> None:
    if out.is_dir() or not out.parent.is_dir() or not os.access(out.parent, os.W_OK):
        raise InputError(f"cannot write {out}; give --out a file in a folder that you can write to")
    if out.exists() and out.stat().st_size and _stored_results(out) is None:
        raise InputError(f"{out} exists and is not a solved field; remove it, or change --out")
    check_disk(case, out.parent, fields=1)


def _lock(path: Path) -> FileLock:
    """The system frees it when its process ends, however that happens."""
    lock = FileLock(path)
    try:
        with lock.acquire(blocking=False):
            pass
    except Timeout:
        log.warning("Waiting for another process that is solving the same flow.")
    return lock


def _stored_results(path: Path) -> Results | None:
    try:
        with FieldFile(path) as file:
            results: Results = json.loads(file.attributes["results"])
    except (InputError, KeyError):
        return None
    return results


def _solve(case: Case, path: Path, threads: int, fresh: bool, advance: Advance) -> None:
    unfinished = path.with_suffix(".unfinished")
    if fresh and unfinished.exists():
        shutil.rmtree(unfinished)
    # The raw frames and the field made of them; a checkpoint and the one that replaces it.
    check_disk(case, path.parent, fields=2, lattices=2)
    unfinished.mkdir(exist_ok=True)
    try:
        record(case, unfinished, threads, advance).replace(path)
    except DivergedError:
        shutil.rmtree(unfinished)
        raise
    shutil.rmtree(unfinished)
