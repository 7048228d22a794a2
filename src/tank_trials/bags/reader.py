"""Reading a recording as it is, finished or not."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from neuromast_core.errors import InputError
from neuromast_core.files import natural_order
from neuromast_core.terminal import Advance, unseen
from tank_trials.bags.channels import Channel
from tank_trials.bags.compression import plain_name, unpacked_file, unpacked_messages
from tank_trials.bags.mcap_storage import read_mcap
from tank_trials.bags.metadata import (
    METADATA_FILE,
    BrokenMetadataError,
    Metadata,
    Notes,
    read_metadata,
)
from tank_trials.bags.ros1 import Convert, as_ros2, converted, read_ros1
from tank_trials.bags.sqlite_storage import read_sqlite
from tank_trials.bags.storage import Record, Tally

STORAGE = {".mcap": read_mcap, ".db3": read_sqlite, ".bag": read_ros1}
MAX_DAMAGE_NOTICES = 5  # a file


class Bag:
    """A run folder, a bag folder or a bare storage file. Reading it never changes it.

    `channels` and `notices` are complete once `records` has been read to its end. With `salvage`,
    broken metadata and missing files are notices instead of errors.
    """

    def __init__(self, path: Path, *, salvage: bool = False) -> None:
        self.path = _locate(path)
        self._salvage = salvage
        self._faults: list[str] = []
        self._metadata = self._read_metadata()
        self.notes = (self._metadata and self._metadata.custom_data) or Notes()
        self.files = self._find_files()
        self._known: dict[tuple[str, ...], Channel] = {}
        self.channels: dict[str, Channel] = {}
        """By topic, which always has a leading slash."""
        self.notices: list[str] = []
        """Damage, shortfalls and losses, each as a sentence."""

    @property
    def lost(self) -> dict[str, int] | None:
        """Messages by topic that never reached our recorder; None if the bag does not say.

        For the topics in `notes.uncounted`, there may be more.
        """
        return self.notes.lost_in_transport

    @property
    def every_channel(self) -> list[Channel]:
        """A topic has several if its type or QoS changed along the way."""
        return list(self._known.values())

    def records(
        self, topics: Collection[str] | None = None, advance: Advance = unseen
    ) -> Iterator[Record]:
        """In stored order. What was read is checked against what the bag says it holds."""
        converters: dict[Channel, Convert] = {}

        def admit(found: Channel) -> Channel | None:
            found, convert = as_ros2(replace(found, topic="/" + found.topic.lstrip("/")))
            channel = self._known.setdefault(
                tuple(vars(found).values()), found
            )  # one for all files
            self.channels.setdefault(channel.topic, channel)
            if convert:
                converters[channel] = convert
            return channel if topics is None or channel.topic in topics else None

        tallies = {file: Tally([]) for file in self.files}
        for index, (file, tally) in enumerate(tallies.items()):
            with unpacked_file(file, tally) as plain:
                for batch in STORAGE[plain.suffix](plain, admit, tally):
                    records = unpacked_messages(batch, tally)
                    yield from converted(records, converters, tally) if converters else records
                    advance((index + tally.fraction) / len(tallies))
        if all(tally.foreign for tally in tallies.values()):
            raise InputError(f"{self.files[0]} is no storage file of a bag, whatever its name says")
        self.notices = [*self._faults, *self._shortfalls(tallies), *self.notes.notices()]

    def nothing_read(self) -> InputError:
        """The error for a command that found no messages to work on."""
        return InputError("; ".join([f"{self.path} holds no readable messages", *self.notices]))

    def _shortfalls(self, tallies: dict[Path, Tally]) -> Iterator[str]:
        for file, tally in tallies.items():
            damage = list(dict.fromkeys(tally.damage))
            if (more := len(damage) - MAX_DAMAGE_NOTICES) > 1:
                damage[MAX_DAMAGE_NOTICES - 1 : -1] = [f"so was damage in {more} more places"]
            yield from (f"{file.name}: {fault}" for fault in damage)
            if tally.stored not in (None, tally.read):
                yield f"{file.name}: read {tally.read:,} of {tally.stored:,} messages"
        read = sum(tally.read for tally in tallies.values())
        if self._metadata and (listed := self._metadata.message_count) != read:
            yield f"read {read:,} messages, and {METADATA_FILE} lists {listed:,}"

    def _read_metadata(self) -> Metadata | None:
        if not (path := self.path / METADATA_FILE).is_file():
            return None
        try:
            return read_metadata(path)
        except BrokenMetadataError:
            if not self._salvage:
                raise
            self._faults.append(f"{METADATA_FILE} is broken, and was not used")
            return None

    def _find_files(self) -> list[Path]:
        if not self.path.is_dir():
            return [self.path]
        # A file can be there both packed and not; `ros2 bag play` leaves it so. The plain one wins.
        found = sorted(filter(_is_storage, self.path.iterdir()), key=natural_order)
        # A ROS 1 bag beside rosbag2's files is what they were converted from.
        found = [file for file in found if file.suffix != ".bag"] or found
        present: dict[str, Path] = {}
        for file in found:
            present.setdefault(plain_name(file), file)
        files = []
        listed = self._metadata.relative_file_paths if self._metadata else []
        for path in (self.path / name for name in dict.fromkeys(listed)):
            if stand_in := present.pop(plain_name(path), None):
                files.append(path if path in found else stand_in)
            elif self._salvage and found:
                self._faults.append(f"{path.name} is missing")
            else:
                hint = ", or save the rest with `neuromast bag recover`" if found else ""
                raise InputError(
                    f"{path} is missing, though {METADATA_FILE} lists it; copy it there{hint}"
                )
        if self._salvage or not listed:
            files += present.values()
        else:
            self._faults += [f"{name} is not in {METADATA_FILE}, so not read" for name in present]
        if not files:
            raise InputError(
                f"{self.path} holds no storage file (.mcap, .db3, .bag), and is no run"
            )
        return files


def _locate(path: Path) -> Path:
    if not path.exists():
        raise InputError(f"{path} does not exist; give a run, a bag folder or a storage file")
    if path.is_dir():
        return path / "bag" if (path / "bag").is_dir() else path
    if path.name == METADATA_FILE:
        return path.parent
    if not _is_storage(path):
        raise InputError(f"{path} is no .mcap, .db3 or .bag file; give one, or its folder")
    return path


def _is_storage(path: Path) -> bool:
    # macOS leaves a hidden `._` twin of each file on a memory stick.
    hidden = path.name.startswith("._")
    return Path(plain_name(path)).suffix in STORAGE and path.is_file() and not hidden
