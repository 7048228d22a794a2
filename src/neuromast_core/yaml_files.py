"""YAML as people write it, with its faults named by line."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml
from yaml.composer import Composer

from neuromast_core.errors import InputError
from neuromast_core.texts import decoded

MAX_BYTES = 1_000_000
MAX_VALUES = 200_000  # counting what each alias repeats
DECIMAL = re.compile(r"[-+]?[0-9]+")


class _Loader(Composer, yaml.CSafeLoader):
    """libyaml's parser, under a composer that counts. A date stays text, and 010 is ten."""

    def __init__(self, text: str | bytes) -> None:
        yaml.CSafeLoader.__init__(self, text)
        Composer.__init__(self)
        self._values = 0
        self._sizes: dict[object, int] = {}

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        before = self._values
        event: Any = self.peek_event()
        node = super().compose_node(parent, index)
        if isinstance(event, yaml.AliasEvent):
            self._values += self._sizes.get(node, MAX_VALUES)  # endless, if it is inside itself
        else:
            self._values += 1
            self._sizes[node] = self._values - before
        if self._values > MAX_VALUES:
            problem = f"it holds over {MAX_VALUES:,} values"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
        return node

    def construct_integer(self, node: yaml.ScalarNode) -> int:
        return int(node.value) if DECIMAL.fullmatch(node.value) else self.construct_yaml_int(node)

    def construct_text(self, node: yaml.ScalarNode) -> str:
        return str(node.value)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """Refuses a repeated key, where PyYAML would silently keep the last."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"'{key.value}' is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_integer)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", _Loader.construct_text)


def parse_yaml(text: str | bytes, source: object) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        number = error.problem_mark.line if error.problem_mark else 0
        # Quoted so that a tab or a no-break space shows.
        lines = (text if isinstance(text, str) else text.decode(errors="replace")).splitlines()
        quoted = "".join(f", in {line[:60]!r}" for line in lines[number : number + 1])
        message = f"{source}, line {number + 1}: broken YAML: {error.problem}{quoted}"
        raise InputError(message) from None
    except yaml.YAMLError:
        raise InputError(f"{source} is not YAML text; save it as UTF-8") from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"{source}: broken YAML: {error}") from None


def read_mapping(path: Path) -> dict[str, Any]:
    """The keys and values of a settings file."""
    with path.open("rb") as file:
        text = file.read(MAX_BYTES + 1)
    if len(text) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES:,} bytes, too large for a settings file")
    content = parse_yaml(str(decoded(text) or ""), path)
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold 'key: value' lines")
    return content


def yaml_text(content: object) -> str:
    return yaml.dump(
        content,
        None,
        yaml.CSafeDumper,
        sort_keys=False,
        default_flow_style=None,
        allow_unicode=True,
    )
