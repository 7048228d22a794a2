"""The YAML files of strokes, robots and servos: finding, reading and writing them."""

from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Self

import yaml

import neuromast_config
from neuromast_core.errors import InputError, unknown
from neuromast_core.files import check_version, write_text
from neuromast_core.parameters import Parameters, validated
from neuromast_core.yaml_files import read_mapping

VERSION = 1

_read_once = cache(read_mapping)  # every node of every robot asks for the shipped files


class _Dumper(yaml.SafeDumper):
    """Puts a list of numbers, or of knots, on one line."""

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        return super().represent_sequence(
            tag, sequence, not any(isinstance(x, dict) for x in sequence)
        )


class Stored(Parameters):
    kind: ClassVar[str]
    """What a message calls one."""
    folder: ClassVar[str]
    """Where in config/ the shipped ones are."""

    version: int = VERSION
    """Of this file's format."""
    source: str = ""
    """Where it came from."""

    @classmethod
    def shipped(cls) -> dict[str, Path]:
        folder = Path(neuromast_config.__file__).parent / cls.folder
        return {path.stem: path for path in folder.glob("*.yaml")}

    @classmethod
    def locate(cls, name_or_file: str | Path) -> Path:
        shipped = cls.shipped()
        if (name := str(name_or_file).lower()) in shipped:
            return shipped[name]
        path = Path(name_or_file).expanduser()
        if path.is_file():
            return path.resolve()
        if path.suffix or len(path.parts) > 1:
            raise InputError(f"there is no {cls.kind} file {path}")
        raise unknown(cls.kind, name_or_file, shipped)

    @classmethod
    def load(cls, name_or_file: str | Path) -> Self:
        """A shipped one by its name, or a file."""
        path = cls.locate(name_or_file)
        read = _read_once if path in cls.shipped().values() else read_mapping
        return cls.from_mapping(read(path), name_or_file)

    @classmethod
    def from_mapping(cls, content: dict[str, Any], place: object) -> Self:
        check_version(str(place), content.get("version", VERSION), VERSION)
        return validated(cls, content, place)

    def text(self) -> str:
        content = self.model_dump(mode="json")
        return yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)

    def save(self, path: Path) -> None:
        write_text(path, self.text())
