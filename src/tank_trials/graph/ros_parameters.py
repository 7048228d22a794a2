"""Between a model of settings and ROS parameters, which have dotted names and few types."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from neuromast_core.settings import Document, assign
from neuromast_core.yaml_files import parse_yaml

SCALARS = (bool, int, float, str)


def flattened(settings: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """Each name, value and description. What ROS has no type for is YAML text."""
    for name, value in settings.model_dump(mode="json").items():
        meaning = type(settings).model_fields[name].description or ""
        if isinstance(part := getattr(settings, name), BaseModel):
            yield from flattened(part, f"{prefix}{name}.")
        elif isinstance(value, dict) and value:
            yield from ((f"{prefix}{name}.{k}", _for_ros(v), meaning) for k, v in value.items())
        else:
            yield prefix + name, _for_ros(value), meaning


def changed(document: Document, parameters: Mapping[str, Any]) -> Document:
    """A copy of some settings, with these ROS parameters in it."""
    document = dict(document)
    for name, value in parameters.items():
        if isinstance(value, str) and (value == "null" or value.startswith(("[", "{"))):
            value = parse_yaml(value, name)
        assign(document, name.split("."), _plain(value))
    return document


def _for_ros(value: Any) -> Any:
    kinds = set(map(type, value if isinstance(value, list) else [value]))
    return value if len(kinds) == 1 and kinds <= set(SCALARS) else json.dumps(value)


def _plain(value: Any) -> Any:
    """rclpy gives an array of numbers as an `array.array`."""
    return value.tolist() if hasattr(value, "tolist") else value
