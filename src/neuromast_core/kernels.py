"""Numba kernels that are compiled once, and again if what was kept of them is damaged."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

from neuromast_core.files import is_intact, keep_checksum

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: object) -> Callable[[Function], Function]:
    """`numba.njit` with a cache on disk. Dividing by zero gives inf or NaN, as in NumPy."""

    def compiled(function: Function) -> Function:
        try:
            dispatcher = njit(cache=True, error_model="numpy", **options)(function)
        except RuntimeError:  # none of Numba's places for a cache can be written in
            return cast("Function", njit(error_model="numpy", **options)(function))
        # Numba would run whatever machine code it finds.
        for file in _cached_files(dispatcher):
            if not is_intact(file):
                file.unlink(missing_ok=True)
        _checksums.misses[dispatcher] = 0
        return cast("Function", dispatcher)

    return compiled


def _cached_files(dispatcher: Any) -> Iterator[Path]:
    """Its index, and its code for each signature."""
    module = Path(dispatcher.py_func.__code__.co_filename).stem
    name = dispatcher.py_func.__qualname__.rpartition(".")[2]
    return Path(dispatcher.stats.cache_path).glob(f"{module}*.{name}-*.nb[ic]")


class _Checksums(event.Listener):  # type: ignore[misc]
    """Keeps those of newly compiled kernels, which Numba saves before it lets its lock go."""

    def __init__(self) -> None:
        self.misses: dict[Any, int] = {}
        """How often each kernel had been compiled when its checksums were last kept."""
        self._holders: list[None] = []  # the lock is re-entrant

    def on_start(self, _: object) -> None:
        self._holders.append(None)

    def on_end(self, _: object) -> None:
        del self._holders[-1:]
        if self._holders:
            return
        for dispatcher, before in list(self.misses.items()):
            if (misses := dispatcher.stats.cache_misses.total()) > before:
                self.misses[dispatcher] = misses
                for file in _cached_files(dispatcher):
                    with suppress(FileNotFoundError):  # another process took it for damaged
                        keep_checksum(file)


_checksums = _Checksums()
event.register("numba:compiler_lock", _checksums)
