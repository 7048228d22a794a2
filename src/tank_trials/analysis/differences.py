"""Nested settings or metrics under dotted keys, and how two sets of them differ."""

import json
from collections.abc import Iterator, Mapping
from typing import Any


def flattened(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Each value of `before` that is another in `after`, as `was` and `now`."""
    now = dict(flattened(after))
    return {k: {"was": was, "now": now.get(k)} for k, was in flattened(before) if was != now.get(k)}


def as_typed(value: object) -> str:
    """A setting as it would follow `--set KEY=`."""
    return value if isinstance(value, str) else json.dumps(value)
