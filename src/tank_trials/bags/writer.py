"""Writing a rosbag2 folder that can be read however its writer ends."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from mcap.writer import Writer

from neuromast_core.files import write_text
from tank_trials.bags.channels import Channel

METADATA_VERSION = 9  # Jazzy's
CHUNK_BYTES = 256 * 1024
# A file's index is held in memory until it is closed, so a long recording moves on to a new one.
FILE_BYTES = 1 << 30
FILE_FLUSHES = 7200


@dataclass
class _Span:
    path: str
    first: int = 0
    last: int = 0
    count: int = 0


class BagWriter:
    """MCAP in checksummed chunks. All that was written before a `flush` survives a crash."""

    def __init__(self, folder: Path, channels: Iterable[Channel]) -> None:
        self._folder, self._channels = folder, list(channels)
        self.counts: Counter[Channel] = Counter()
        self._spans: list[_Span] = []
        self._syncer = ThreadPoolExecutor(1)  # a slow disk must not hold up the node graph
        self._syncing: Future[None] | None = None
        folder.mkdir()
        self._open_file()

    def write(self, channel: Channel, log_time: int, payload: bytes) -> None:
        if self._flushes >= FILE_FLUSHES or self._bytes >= FILE_BYTES:
            self._close_file()
            self._open_file()
        self._mcap.add_message(self._ids[channel], log_time, payload, log_time)
        self.counts[channel] += 1
        self._bytes += len(payload)
        span = self._spans[-1]
        span.first = min(span.first, log_time) if span.count else log_time
        span.last = max(span.last, log_time)
        span.count += 1

    def flush(self) -> None:
        self._mcap.flush()
        self._flushes += 1
        if self._syncing is None or self._syncing.done():
            self._await_sync()
            self._syncing = self._syncer.submit(os.fsync, self._file.fileno())

    def close(self, custom_data: Mapping[str, str] | None = None) -> None:
        with self._syncer:
            self._close_file()
        content = {"rosbag2_bagfile_information": self._metadata(custom_data)}
        write_text(self._folder / "metadata.yaml", yaml.safe_dump(content, sort_keys=False))

    def _open_file(self) -> None:
        self._spans.append(_Span(f"{self._folder.name}_{len(self._spans)}.mcap"))
        self._flushes = self._bytes = 0
        self._file = (self._folder / self._spans[-1].path).open("xb")
        self._mcap = Writer(self._file, chunk_size=CHUNK_BYTES)
        self._mcap.start(profile="ros2")
        self._mcap.flush()
        schemas: dict[tuple[str, str, bytes], int] = {}
        self._ids: dict[Channel, int] = {}
        for channel in self._channels:
            schema = (channel.type, channel.encoding, channel.definition.encode())
            if schema not in schemas:
                schemas[schema] = self._mcap.register_schema(*schema)
            notes = {"offered_qos_profiles": channel.qos, "topic_type_hash": channel.type_hash}
            self._ids[channel] = self._mcap.register_channel(
                channel.topic, "cdr", schemas[schema], notes
            )

    def _close_file(self) -> None:
        with self._file:
            self._await_sync()
            self._mcap.finish()
            self._file.flush()
            os.fsync(self._file.fileno())

    def _await_sync(self) -> None:
        syncing, self._syncing = self._syncing, None
        if syncing:
            syncing.result()

    def _metadata(self, custom_data: Mapping[str, str] | None) -> dict[str, Any]:
        def timing(first: int, last: int, count: int) -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": first},
                "duration": {"nanoseconds": last - first},
                "message_count": count,
            }

        spans = self._spans
        return {
            "version": METADATA_VERSION,
            "storage_identifier": "mcap",
            **timing(min(s.first for s in spans), max(s.last for s in spans), self.counts.total()),
            "topics_with_message_count": [
                {
                    "topic_metadata": {
                        "name": channel.topic,
                        "type": channel.type,
                        "serialization_format": "cdr",
                        "offered_qos_profiles": yaml.safe_load(channel.qos) or [],
                        "type_description_hash": channel.type_hash,
                    },
                    "message_count": self.counts[channel],
                }
                for channel in self._channels
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [span.path for span in spans],
            "files": [{"path": s.path, **timing(s.first, s.last, s.count)} for s in spans],
            "custom_data": dict(custom_data) if custom_data else None,
            "ros_distro": "jazzy",
        }
