"""Solved fields, kept by their parameters: `solved(Wake(re=100)).path`."""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import NamedTuple

from flow_fields.field_file import FieldFile
from flow_fields.lattice.case import Case, Results
from flow_fields.lattice.limits import check_disk, check_memory
from flow_fields.lattice.recording import DivergedError, record
from neuromast_core.files import cache_folder, check_new, is_intact, keep_checksum, written_whole
from neuromast_core.terminal import Advance, unseen
from neuromast_core.threads import cores

SOLVER_VERSION = 2
"""Raise this with any change that alters a solved field or a checkpoint."""

CELLS_A_THREAD = 30_000  # with fewer, handing a thread its share takes as long as the share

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
    threads = threads or max(min(cores(), prod(case.lattice) // CELLS_A_THREAD), 1)
    check_memory(case)
    if out is not None:
        check_new(out)
        check_disk(case, out.parent, fields=1)
    path = cache_folder("flow") / f"{case.kind}-{_key(case, threads)}.nc"

    # A field appears whole, so reading one needs no lock.
    if not (cached := not fresh and is_intact(path)):
        with _locked(path.with_suffix(".lock")):
            if not (cached := not fresh and is_intact(path)):
                _solve(case, path, threads, fresh, advance)
    with FieldFile(path) as file:
        results = json.loads(file.attributes["results"])
    if out is not None:
        with written_whole(out) as draft:
            shutil.copyfile(path, draft)
            check_new(out)  # a solve is long enough for another program to have made it
    return Solved(out or path, results, cached)


def _key(case: Case, threads: int) -> str:
    # Threads never change a field. But a run of set steps is a timing, and they do change that.
    described = [SOLVER_VERSION, case.model_dump(), threads if case.steps else None]
    return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()[:16]


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The system frees the lock when its process ends, however that happens."""
    from filelock import FileLock, Timeout  # it imports asyncio

    lock = FileLock(path)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        log.warning("Waiting for another process that is solving the same flow.")
        held = lock.acquire()
    with held:
        yield


def _solve(case: Case, path: Path, threads: int, fresh: bool, advance: Advance) -> None:
    if path.exists() and not fresh:
        log.warning("Solving again, since %s does not match its checksum.", path)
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
    keep_checksum(path)
    shutil.rmtree(unfinished)
