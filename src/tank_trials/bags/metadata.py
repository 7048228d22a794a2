"""A bag's metadata.yaml, in any version up to Jazzy's."""

import json
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, Json, field_validator

from neuromast_core.errors import InputError
from neuromast_core.files import check_version, write_text
from neuromast_core.parameters import validated
from neuromast_core.yaml_files import parse_yaml, read_mapping

METADATA_FILE = "metadata.yaml"
METADATA_KEY = "rosbag2_bagfile_information"
METADATA_VERSION = 9  # Jazzy's
MAX_METADATA_BYTES = 10_000_000  # a topic takes about a thousand


class BrokenMetadataError(InputError):
    """The storage files may well be whole."""


class Notes(BaseModel):
    """rosbag2's `custom_data`, which holds only text: our recorder's notes, and anyone else's."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    lost_in_transport: Json[dict[str, int]] | None = None
    """By topic: published and never received."""
    uncounted: Json[list[str]] | None = None
    """Topics with a publisher that died before it said how many it had published."""
    discovered: Json[list[str]] | None = None
    """Topics that were found on the graph. Their publishers give no count, which is no fault."""
    stopped_by: str | None = None
    """The fault that ended the recording early."""
    log_faults: Json[list[str]] | None = None
    """Gaps and other faults of the robot's log that it was imported from."""

    def custom_data(self) -> dict[str, Any]:
        return self.model_dump(round_trip=True, exclude_none=True)

    def notices(self) -> list[str]:
        lost = self.lost_in_transport or {}
        notices = [f"{n:,} messages of {topic} were lost in transport" for topic, n in lost.items()]
        if self.uncounted:
            notices.append(
                f"losses in transport are not known for {', '.join(self.uncounted)}: "
                "a publisher died before giving its count"
            )
        if self.stopped_by:
            notices.append(f"the recording stopped early: {self.stopped_by}")
        return notices + (self.log_faults or [])


class Metadata(BaseModel):
    """Only what the storage files do not say themselves. Topics are taken from those."""

    model_config = ConfigDict(defer_build=True)

    version: int
    storage_identifier: str
    relative_file_paths: list[str]
    message_count: int
    compression_format: str | None = None
    custom_data: Notes | None = None

    @field_validator("relative_file_paths")
    @classmethod
    def _names_only(cls, paths: list[str]) -> list[str]:
        # Up to version 3 they begin with the bag folder's name, which may since have changed.
        return [Path(path).name for path in paths]


def add_notes(folder: Path, **notes: object) -> None:
    """To a finished bag of our own."""
    fields = read_mapping(folder / METADATA_FILE)[METADATA_KEY]
    fields["custom_data"] = (fields["custom_data"] or {}) | {
        k: json.dumps(v) for k, v in notes.items()
    }
    write_metadata(folder, fields)


def write_metadata(folder: Path, fields: dict[str, Any]) -> None:
    text = yaml.dump({METADATA_KEY: fields}, Dumper=yaml.CSafeDumper, sort_keys=False)
    write_text(folder / METADATA_FILE, text)


def read_metadata(path: Path) -> Metadata:
    def broken(problem: object) -> BrokenMetadataError:
        return BrokenMetadataError(f"{problem}; `neuromast bag recover` reads the bag without it")

    if path.stat().st_size > MAX_METADATA_BYTES:
        raise broken(f"{path} is over {MAX_METADATA_BYTES:,} bytes")
    try:
        content = parse_yaml(path.read_bytes(), path)
    except InputError as error:
        raise broken(error) from None
    fields = content.get(METADATA_KEY) if isinstance(content, dict) else None
    if not isinstance(fields, dict):
        raise broken(f"{path} has nothing under '{METADATA_KEY}'")
    if isinstance(version := fields.get("version"), int):
        check_version(path, version, METADATA_VERSION)
    try:
        metadata = validated(Metadata, fields, path)
    except InputError as error:
        raise broken(error) from None
    for key, known in (
        ("storage_identifier", ("mcap", "sqlite3")),
        ("compression_format", ("zstd",)),
    ):
        if (found := getattr(metadata, key)) and found not in known:
            raise InputError(
                f"{path}: {key} is '{found}', and this release reads {' or '.join(known)}; "
                "change it with `ros2 bag convert`"
            )
    return metadata
