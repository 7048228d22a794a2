"""Numba kernels that are compiled once, and load quickly after that."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own imports its whole compiler before it loads anything, which takes half a second.

    Compiled code needs only the runtime. These names are private, so pyproject.toml caps Numba.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(**options: object) -> Callable[[Function], Function]:
    """`numba.njit` with a cache on disk. Dividing by zero gives inf or NaN, as in NumPy."""

    def compiled(function: Function) -> Function:
        dispatcher = njit(error_model="numpy", **options)(function)
        dispatcher._cache = _Cache(function)
        return cast("Function", dispatcher)

    return compiled
