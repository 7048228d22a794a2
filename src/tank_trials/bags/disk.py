"""A recording's hold on its disk: what is written gets there, and there is room to finish."""

import errno
import os
import shutil
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from neuromast_core.files import sync_folder

RESERVE_BYTES = 16 << 20  # for the last messages, the index, the metadata and the report


class RecordingError(OSError):
    """The disk took no more. Its text is a whole message for the user."""


class Disk:
    """The stream behind one storage file after another. It notes a fault instead of raising it.

    Some room is held in a nameless file, and given up when the disk fills. If writing fails even
    so, the stream is `broken` and drops all that follows, leaving a file that is merely cut short.
    """

    def __init__(self, folder: Path) -> None:
        self.fault: OSError | None = None
        self.broken = False
        self._descriptor: int | None = None
        self._position = 0
        self._syncer = ThreadPoolExecutor(1)  # a slow disk must not hold up the node graph
        self._syncing: Future[None] | None = None
        self._reserve = TemporaryFile(dir=folder)  # noqa: SIM115
        with suppress(OSError):
            room = min(RESERVE_BYTES, shutil.disk_usage(folder).free // 2)
            os.posix_fallocate(self._reserve.fileno(), 0, room)

    def open(self, path: Path) -> None:
        def create() -> None:
            self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
            self._syncer.submit(sync_folder, path.parent)

        self._position = 0
        self._attempt(create)

    def write(self, content: bytes) -> None:
        rest = memoryview(content)

        def write_rest() -> None:
            nonlocal rest
            while rest and self._descriptor is not None:
                rest = rest[os.write(self._descriptor, rest) :]

        self._position += len(content)
        self._attempt(write_rest)

    def tell(self) -> int:
        return self._position

    def flush(self) -> None:
        """Start what is written on its way to the disk, unless a sync is yet to begin."""
        last = self._syncing
        if self._descriptor is not None and (last is None or last.running() or last.done()):
            self._syncing = self._syncer.submit(self._sync, self._descriptor)

    def close_file(self) -> None:
        if self._descriptor is not None:
            self._syncer.submit(self._sync, self._descriptor).result()
            os.close(self._descriptor)
            self._descriptor = None

    def release(self) -> None:
        self._reserve.close()
        self._syncer.shutdown()

    def _sync(self, descriptor: int) -> None:
        try:
            os.fsync(descriptor)
        except OSError as error:
            self.fault, self.broken = self.fault or error, True

    def _attempt(self, action: Callable[[], None]) -> None:
        while not self.broken:
            try:
                return action()
            except OSError as error:
                self.fault = self.fault or error
                full = error.errno in (errno.ENOSPC, errno.EDQUOT)
                self.broken = self._reserve.closed or not full
                self._reserve.close()
        return None
