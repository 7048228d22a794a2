"""Writing a rosbag2 folder that can be read however its writer ends."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from mcap.writer import Writer

from neuromast_core.errors import InputError
from neuromast_core.files import sync_folder
from neuromast_core.yaml_files import parse_yaml
from tank_trials.bags.channels import Channel
from tank_trials.bags.disk import Disk, RecordingError
from tank_trials.bags.metadata import METADATA_VERSION, Notes, write_metadata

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
    """MCAP in checksummed chunks. All that was written before a `flush` survives a crash.

    When the disk fails, one call raises RecordingError. Later calls still work, so that a trial
    can be brought to its end; `Disk` decides whether what they write is kept.
    """

    def __init__(self, folder: Path, channels: Iterable[Channel]) -> None:
        self._folder, self._channels = folder, list(channels)
        self.counts: Counter[Channel] = Counter()
        self._spans: list[_Span] = []
        self._fault_raised = False
        folder.mkdir()
        for parent in folder.resolve().parents:  # any of them may be as new as the bag
            sync_folder(parent)
        self._disk = Disk(folder)
        self._open_file()

    def write(self, channel: Channel, log_time: int, payload: bytes) -> None:
        """The channel may be a new one."""
        if self._flushes >= FILE_FLUSHES or self._bytes >= FILE_BYTES:
            self._close_file()
            self._open_file()
        if channel not in self._ids:
            self._channels.append(channel)
            self._register(channel)
        self._mcap.add_message(self._ids[channel], log_time, payload, log_time)
        self.counts[channel] += 1
        self._bytes += len(payload)
        span = self._spans[-1]
        span.first = min(span.first, log_time) if span.count else log_time
        span.last = max(span.last, log_time)
        span.count += 1
        if self._disk.fault:
            self._raise_fault()

    def flush(self) -> None:
        self._mcap.flush()
        self._flushes += 1
        self._raise_fault()

    def close(self, notes: Notes | None = None) -> None:
        """A bag that could not be finished gets no metadata, as after any other cut."""
        disk = self._disk
        try:
            self._close_file()
        finally:
            disk.release()
        if not disk.broken:
            try:
                self._write_metadata(notes or Notes())
                return
            except OSError as error:
                disk.fault = disk.fault or error
        self._raise_fault()

    def _write_metadata(self, notes: Notes) -> None:
        if self._fault_raised:
            notes = notes.model_copy(update={"stopped_by": self._cause()})
        write_metadata(self._folder, self._metadata(notes.custom_data()))

    def _cause(self) -> str | None:
        return self._disk.fault.strerror if self._disk.fault else None

    def _raise_fault(self) -> None:
        if self._disk.fault and not self._fault_raised:
            self._fault_raised = True
            raise RecordingError(
                f"cannot write to {self._folder}: {self._cause()}; make room, or use another disk"
            )

    def _open_file(self) -> None:
        self._spans.append(_Span(f"{self._folder.name}_{len(self._spans)}.mcap"))
        self._flushes = self._bytes = 0
        self._disk.open(self._folder / self._spans[-1].path)
        self._mcap = Writer(cast("IO[bytes]", self._disk), chunk_size=CHUNK_BYTES)
        self._mcap.start(profile="ros2")
        self._mcap.flush()
        self._schemas: dict[tuple[str, str, bytes], int] = {}
        self._ids: dict[Channel, int] = {}
        for channel in self._channels:
            self._register(channel)

    def _register(self, channel: Channel) -> None:
        schema = (channel.type, channel.encoding, channel.definition.encode())
        if schema not in self._schemas:
            self._schemas[schema] = self._mcap.register_schema(*schema)
        notes = {"offered_qos_profiles": channel.qos, "topic_type_hash": channel.type_hash}
        self._ids[channel] = self._mcap.register_channel(
            channel.topic, channel.serialization, self._schemas[schema], notes
        )

    def _close_file(self) -> None:
        self._mcap.finish()
        self._disk.close_file()

    def _metadata(self, custom_data: dict[str, Any]) -> dict[str, Any]:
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
                        "serialization_format": channel.serialization,
                        "offered_qos_profiles": _profiles(channel),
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
            "custom_data": custom_data or None,
            "ros_distro": "jazzy",
        }


def _profiles(channel: Channel) -> list[Any]:
    with suppress(InputError):  # a recovered bag's text can be anything
        if isinstance(profiles := parse_yaml(channel.qos, channel.topic), list):
            return profiles
    return []
