"""Names that suit both a file and a MATLAB variable."""

import re
from collections.abc import Iterable
from itertools import count

MAX_LENGTH = 56  # MATLAB's 63, less room for a number


def identifiers(names: Iterable[str]) -> list[str]:
    """Distinct even where letter case is ignored, as on a memory stick."""
    taken: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")[:MAX_LENGTH] or "unnamed"
        choices = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        free = next(choice for choice in choices if choice.lower() not in taken)
        taken[free.lower()] = free
    return list(taken.values())
