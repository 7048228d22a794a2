"""Reading a rosbag2 recording as it is, finished or not."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import yaml

from neuromast_core.errors import InputError
from neuromast_core.files import check_version
from tank_trials.bags.channels import Channel
from tank_trials.bags.mcap_storage import read_mcap
from tank_trials.bags.storage import Record, Tally
from tank_trials.bags.writer import METADATA_VERSION

LOST_KEY = "lost_in_transport"
STORAGE = {".mcap": read_mcap}


class Bag:
    """`channels` and `notices` are complete once `records` has been read to its end."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._metadata = _read_metadata(path / "metadata.yaml")
        self.files = self._find_files()
        self.channels: dict[str, Channel] = {}
        self.notices: list[str] = []

    @property
    def lost(self) -> dict[str, int] | None:
        """Messages by topic that never reached our recorder; None if the bag does not say."""
        text = (self._metadata.get("custom_data") or {}).get(LOST_KEY)
        return json.loads(text) if text else None

    def records(self, topics: Collection[str] | None = None) -> Iterator[Record]:
        """In stored order. What was read is checked against what the bag says it holds."""
        notices, read = [], 0
        for file in self.files:
            tally = Tally()
            yield from STORAGE[file.suffix](
                file, lambda c: topics is None or c.topic in topics, tally
            )
            self.channels = {channel.topic: channel for channel in tally.channels} | self.channels
            read += tally.read
            notices += [f"{file.name}: {damage}" for damage in tally.damage]
            if tally.stored not in (None, tally.read):
                notices.append(f"{file.name}: read {tally.read:,} of {tally.stored:,} messages")
        stored = self._metadata.get("message_count", read)
        if stored != read:
            notices.append(f"read {read:,} messages, and metadata.yaml lists {stored:,}")
        lost = self.lost or {}
        notices += [
            f"{n:,} messages of {topic} were lost in transport" for topic, n in lost.items()
        ]
        self.notices = notices

    def _find_files(self) -> list[Path]:
        files = [file for file in self.path.iterdir() if file.suffix in STORAGE]
        if not files:
            raise InputError(f"{self.path} holds no storage file")
        return sorted(files, key=_natural_order)


def _natural_order(path: Path) -> list[str | int]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name)]


def _read_metadata(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    metadata = dict(yaml.safe_load(path.read_bytes())["rosbag2_bagfile_information"])
    check_version(path, metadata.get("version"), METADATA_VERSION)
    return metadata
