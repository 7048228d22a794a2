"""`--set KEY=VALUE`, where a key is a dotted path and a value is YAML."""

from collections.abc import Sequence
from typing import Any

from neuromast_core.errors import InputError
from neuromast_core.parameters import Model, validated
from neuromast_core.yaml_files import parse_yaml

Document = dict[str, Any]


def parse_setting(setting: str) -> tuple[list[str], object]:
    key, equals, text = setting.partition("=")
    if not equals:
        raise InputError(f"--set {setting}: write it as KEY=VALUE")
    return key.strip().split("."), parse_yaml(text, f"--set {key}")


def assign(document: Document, path: Sequence[str], value: object) -> None:
    *parents, last = path
    for parent in parents:
        child = document.get(parent) or {}
        if not isinstance(child, dict):
            raise InputError(f"cannot set {'.'.join(path)}: {parent} has no keys under it")
        # A copy, since others may share it, as robots do through a YAML anchor.
        document[parent] = dict(child)
        document = document[parent]
    document[last] = value


def from_settings(model: type[Model], settings: Sequence[str]) -> Model:
    """The model's defaults, with these changes."""
    document: Document = {}
    for setting in settings:
        assign(document, *parse_setting(setting))
    return validated(model, document, "--set")
