"""The error that a user can fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file, the place and the fix; commands exit 2 with it."""


def unknown(kind: str, name: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among the choices, naming the nearest one."""
    valid = sorted(choices)
    nearest = get_close_matches(str(name).lower(), valid, n=1)
    hint = f"did you mean '{nearest[0]}'? " if nearest else ""
    return InputError(f"unknown {kind} '{name}'; {hint}(valid: {', '.join(valid) or 'none'})")
