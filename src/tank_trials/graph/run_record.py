"""A run's run.json, and the copies of its inputs that it lists."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from neuromast_core.errors import InputError
from neuromast_core.files import cache_folder, check_version, digest_of, written_whole

RUN_VERSION = 1
MAX_RECORD_BYTES = 10_000_000
SHAPES = {"notes": list} | dict.fromkeys(
    ("replay", "verdict", "versions", "models", "named", "tags", "varied"), dict
)


def read_record(folder: Path) -> dict[str, Any]:
    path = folder / "run.json"
    if path.stat().st_size > MAX_RECORD_BYTES:
        raise InputError(f"{path} is over {MAX_RECORD_BYTES:,} bytes, too large for a run's")
    try:
        record = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not a JSON object: {error}") from None
    check_version(path, record.get("version"), RUN_VERSION)
    for key, shape in SHAPES.items():  # people do edit this file, above all its notes
        if not isinstance(record.get(key, shape()), shape):
            raise InputError(f"{path}: {key} must be in {json.dumps(shape())}; correct it")
    return record


def copy_of(folder: Path, file: str, digest: str) -> Path:
    """Where a run keeps one of its `models`, if that is the user's own."""
    return folder / "inputs" / digest[:8] / Path(file).name


def models_under(models: dict[str, str], value: object) -> dict[str, str]:
    """Those of a run's `models` that a setting names, as a file or by their folder."""
    return {f: digest for f, digest in models.items() if str(value) in (f, str(Path(f).parent))}


def contents_of(models: dict[str, str]) -> str:
    """One digest for several files, wherever they lie."""
    return hashlib.sha256("".join(sorted(models.values())).encode()).hexdigest()


def as_it_was(folder: Path, models: dict[str, str], value: object) -> object:
    """A setting of the run in `folder`; or its copy, if it names what has since changed or gone."""
    named = models_under(models, value)
    copies = {file: copy_of(folder, file, digest) for file, digest in named.items()}
    if all(_holds(Path(file), digest) for file, digest in named.items()):
        return value
    if not all(copy.exists() for copy in copies.values()):
        return value  # a shipped file, of another release
    for file, copy in copies.items():
        if not _holds(copy, named[file]):
            raise InputError(f"{copy} is no longer what the run used, and nor is {value}")
    if str(value) in copies:
        return str(copies[str(value)])
    gathered = cache_folder("inputs") / contents_of(named)[:16]
    for copy in copies.values():
        with written_whole(gathered / copy.name) as draft:
            shutil.copyfile(copy, draft)
    return str(gathered)


def _holds(file: Path, digest: str) -> bool:
    return file.is_file() and digest_of(file) == digest
