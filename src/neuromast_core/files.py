"""Files that are written whole or not at all, caches of them, and versions of stored formats."""

import fcntl
import hashlib
import logging
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from neuromast_core.errors import InputError

log = logging.getLogger(__name__)


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Give a draft path to write to, which takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.stem}.{os.getpid()}.draft{path.suffix}")
    try:
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(path)
        sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Give a draft path of the same name to make, which becomes `path` if the block succeeds."""
    check_new(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".draft-", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        yield draft
        check_new(path)
        draft.rename(path)
    sync_folder(path.parent)


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """Keep other processes from the same block for this folder, so that no update is lost."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def check_new(path: Path | None, option: str = "--out", suffixes: Sequence[str] = ()) -> None:
    """Refuse an output that exists or cannot be written, before the work that would be lost."""
    if path is None:
        return
    if os.path.lexists(path):
        raise InputError(f"{path} exists, and is never overwritten; choose another {option}")
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"{option} {path}: the name must end in {' or '.join(suffixes)}")
    folder = next(filter(os.path.lexists, path.absolute().parents))
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"cannot write in {folder}; choose another {option}")


def existing_folder(path: Path) -> Path:
    """The folder itself, or the nearest above it, in which it would be made."""
    path = path.resolve()
    return next(filter(Path.is_dir, (path, *path.parents)))


def sync_folder(folder: Path) -> None:
    """Without this, a power cut can lose a new file's name, however well its contents were kept."""
    with suppress(OSError):  # some file systems cannot, and some folders may not be read
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_text(path: Path, text: str) -> None:
    with written_whole(path) as draft:
        draft.write_text(text, encoding="utf-8")


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def natural_order(path: Path) -> list[tuple[int, str]]:
    """A key that puts file 2 before file 10: each number, or −1, with the text after it."""
    parts = re.findall(r"([0-9]*)([^0-9]*)", str(path).lower())
    return [(int(digits or -1), text) for digits, text in parts]


def cache_folder(kind: str) -> Path:
    """For what can be made again. It exists, and can be written in."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    root = Path(os.environ.get("NEUROMAST_CACHE") or f"{user_cache}/neuromast").expanduser()
    with suppress(OSError):
        (root / kind).mkdir(parents=True, exist_ok=True)
        if os.access(root / kind, os.W_OK):
            return root / kind
    folder = _temporary_cache(root) / kind
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@cache
def _temporary_cache(unwritable: Path) -> Path:
    root = Path(gettempdir(), f"neuromast-{os.getuid()}")
    root.mkdir(mode=0o700, exist_ok=True)
    # Code is loaded from a cache, so nobody else may be able to put any there.
    if (status := root.lstat()).st_uid != os.getuid() or status.st_mode & 0o022:
        raise InputError(
            f"cannot write in {unwritable}, and others can write in {root}; "
            "set NEUROMAST_CACHE to a folder of your own"
        )
    log.warning("Cannot write in %s, so the cache is in %s.", unwritable, root)
    return root


def keep_checksum(cached: Path) -> None:
    """Beside a file that was just made, for `is_intact`."""
    write_text(_checksum_file(cached), digest_of(cached))


def is_intact(cached: Path) -> bool:
    """Whether the file is there, and every byte is as it was at `keep_checksum`."""
    try:
        return _checksum_file(cached).read_bytes() == digest_of(cached).encode()
    except OSError:
        return False


def _checksum_file(cached: Path) -> Path:
    return cached.with_name(f"{cached.name}.sha256")


def check_version(path: Path | str, found: object, supported: int) -> None:
    """Refuse a stored format that is newer than this release."""
    if not isinstance(found, int) or found < 1:
        raise InputError(f"{path}: version must be a whole number from 1, not {found!r}")
    if found > supported:
        raise InputError(
            f"{path} has format version {found}, and this release reads up to {supported}; "
            "upgrade neuromast"
        )
