"""From a bag to a folder of tables, in two passes and a fixed amount of memory."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

from neuromast_core.errors import InputError, unknown
from neuromast_core.files import new_folder
from neuromast_core.terminal import Advance, unseen
from tank_trials.bags.channels import Channel
from tank_trials.bags.export.arrow_files import csv_file, parquet_file
from tank_trials.bags.export.mat_file import mat_file
from tank_trials.bags.export.names import identifiers
from tank_trials.bags.export.table import Table
from tank_trials.bags.reader import Bag
from tank_trials.bags.storage import Record

FORMATS = {"csv": csv_file, "parquet": parquet_file, "mat": mat_file}
HELD_BYTES = 24 << 20  # of messages waiting to be written, over all topics
MESSAGE_BYTES = 100  # Python's own, for each
SURVEY_SHARE = 0.3  # of the time


@dataclass(frozen=True)
class Export:
    tables: dict[str, Table]
    """By file name."""
    undecoded: dict[str, str]
    """The type of each topic that has no table for want of its definition."""
    notices: list[str]


@dataclass
class _Batch:
    table: Table
    overhead: int
    """Bytes that a message will take beyond its payload."""
    log_times: list[int] = field(default_factory=list)
    payloads: list[bytes] = field(default_factory=list)
    size: int = 0


def export_bag(
    bag: Bag,
    out: Path,
    file_format: str = "csv",
    topics: Collection[str] | None = None,
    advance: Advance = unseen,
) -> Export:
    if file_format not in FORMATS:
        raise unknown("format", file_format, FORMATS)
    topics = ["/" + topic.lstrip("/") for topic in topics] if topics else None
    with new_folder(out) as folder, ExitStack() as files:
        survey = _Survey(bag, topics, lambda done: advance(SURVEY_SHARE * done))
        tables = survey.tables
        stems = identifiers(table.channel.topic for table in tables)
        named = {f"{stem}.{file_format}": table for stem, table in zip(stems, tables, strict=True)}
        folder.mkdir()
        writers = {
            table: files.enter_context(FORMATS[file_format](folder / name, table))
            for name, table in named.items()
        }
        records = bag.records(topics, lambda done: advance(1 - (1 - SURVEY_SHARE) * (1 - done)))
        # A bag that is still being recorded has grown since the survey.
        for batch in _batches(islice(records, survey.messages), survey.table_of):
            if write := writers.get(batch.table):
                write(batch.table.rows(batch.log_times, batch.payloads))
    return Export(named, survey.undecoded, survey.notices)


class _Survey:
    """The first pass: which tables there are, and their shapes. Raises InputError if none."""

    def __init__(self, bag: Bag, topics: Collection[str] | None, advance: Advance) -> None:
        self.undecoded: dict[str, str] = {}
        self.notices: list[str] = []
        self.messages = 0
        self._tables: dict[tuple[str, ...], Table] = {}
        self.table_of = cache(self._table_of)
        for batch in _batches(self._counted(bag.records(topics, advance)), self.table_of):
            batch.table.survey(batch.payloads)
        tables = [self._tables[key] for key in sorted(self._tables)]
        self.tables = [table for table in tables if table.length]
        for topic in topics or ():
            if topic not in bag.channels:
                raise InputError(f"{bag.path}: {unknown('topic', topic, bag.channels)}")
        self.notices += [*(note for table in tables for note in table.notices()), *bag.notices]
        if not self.tables:
            reasons = self.notices or ["there are no messages"]
            raise InputError("; ".join([f"{bag.path} gives no table", *reasons]))

    def _counted(self, records: Iterable[Record]) -> Iterator[Record]:
        for self.messages, record in enumerate(records, 1):
            yield record

    def _table_of(self, channel: Channel) -> Table | None:
        key = channel.topic, channel.type, channel.definition, channel.serialization
        try:
            return self._tables.setdefault(key, Table(channel))
        except InputError as error:
            self.undecoded[channel.topic] = channel.type
            self.notices.append(str(error))
            return None


def _batches(
    records: Iterable[Record], table_of: Callable[[Channel], Table | None]
) -> Iterator[_Batch]:
    """When too much is held, the largest goes, so that a slow topic's batches are not tiny."""
    waiting: dict[Table, _Batch] = {}
    held = 0
    for channel, log_time, payload in records:
        if not (table := table_of(channel)):
            continue
        if not (batch := waiting.get(table)):
            row = sum(max(column.width, 8) for column in table.columns.values())
            batch = waiting[table] = _Batch(table, MESSAGE_BYTES + row)
        batch.log_times.append(log_time)
        batch.payloads.append(payload)
        size = len(payload) + batch.overhead
        batch.size += size
        held += size
        if held > HELD_BYTES:
            largest = max(waiting.values(), key=lambda batch: batch.size)
            held -= largest.size
            yield waiting.pop(largest.table)
    yield from waiting.values()
