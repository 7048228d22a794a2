"""Reading an MCAP file front to back, so that neither its index nor its end is needed.

The `mcap` package's own stream reader is several times slower, and gives up at the first damage.
"""

import struct
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import lz4.frame
import zstandard
from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.writer import MCAP0_MAGIC

from neuromast_core.errors import InputError
from tank_trials.bags.channels import Channel
from tank_trials.bags.storage import Record, Tally, Wanted

MAX_RECORD_BYTES = 1 << 31
RECORD = struct.Struct("<BQ")  # opcode, length
MESSAGE = struct.Struct("<HIQQ")  # channel, sequence, log time, publish time
CHUNK = struct.Struct("<QQQII")  # first and last time, size, checksum, length of the codec's name
DAMAGE = (struct.error, KeyError, ValueError, RuntimeError, McapError, zstandard.ZstdError)


def read_mcap(path: Path, wanted: Wanted, tally: Tally) -> Iterator[Record]:
    reader = _Records(wanted, tally)
    size = path.stat().st_size
    with path.open("rb") as file:
        if not MCAP0_MAGIC.startswith(file.read(len(MCAP0_MAGIC))):
            raise InputError(f"{path} is not an MCAP file")
        for offset, opcode, record, whole in _top_level(file, size):
            if opcode == Opcode.FOOTER and whole:
                return
            try:
                body = _unpack_chunk(record, whole) if opcode == Opcode.CHUNK else record
                yield from reader.messages(body)
            except DAMAGE:
                if whole:
                    tally.damage.append(f"the record at byte {offset:,} is damaged")
    tally.damage.append("it was cut off or never closed, and is read up to there")


def _top_level(file: BinaryIO, size: int) -> Iterator[tuple[int, int, bytes, bool]]:
    """Offset, opcode, bytes and wholeness of each record. A power cut can leave zeros after."""
    while len(head := file.read(RECORD.size)) == RECORD.size:
        opcode, length = RECORD.unpack(head)
        if opcode == 0 or length > MAX_RECORD_BYTES:
            return
        start = file.tell()
        body = file.read(min(length, size - start))
        yield start - RECORD.size, opcode, head + body, len(body) == length


def _unpack_chunk(record: bytes, whole: bool) -> bytes:
    _, _, size, checksum, name_length = CHUNK.unpack_from(record, RECORD.size)
    start = RECORD.size + CHUNK.size
    codec, packed = record[start : start + name_length], record[start + name_length + 8 :]
    if size > MAX_RECORD_BYTES:
        raise ValueError("implausible size")
    if codec == b"zstd":
        body = zstandard.ZstdDecompressor().stream_reader(BytesIO(packed)).read(size)
    elif codec == b"lz4":
        body = lz4.frame.LZ4FrameDecompressor().decompress(packed, max_length=size)
    elif codec == b"":
        body = packed
    else:
        raise ValueError("unknown compression")
    if whole and (len(body) != size or checksum not in (0, zlib.crc32(body))):
        raise ValueError("wrong checksum")
    return body


class _Records:
    """Keeps the schemas and channels that messages refer back to."""

    def __init__(self, wanted: Wanted, tally: Tally) -> None:
        self._wanted, self._tally = wanted, tally
        self._schemas = {0: records.Schema(id=0, data=b"", encoding="", name="")}
        self._channels: dict[int, Channel | None] = {}  # None for those not wanted

    def messages(self, body: bytes) -> Iterator[Record]:
        """Of the whole records in `body`."""
        channels, tally = self._channels, self._tally
        record_at, message_at, message = (
            RECORD.unpack_from,
            MESSAGE.unpack_from,
            Opcode.MESSAGE.value,
        )
        end, size, head = 0, len(body), RECORD.size
        while end + head <= size:
            opcode, length = record_at(body, end)
            start = end + head
            end = start + length
            if end > size:
                return
            if opcode != message:
                self._define(opcode, body[start:end])
                continue
            number, _, log_time, _ = message_at(body, start)
            channel = channels[number]
            tally.read += 1
            if channel:
                yield channel, log_time, body[start + MESSAGE.size : end]

    def _define(self, opcode: int, body: bytes) -> None:
        stream = ReadDataStream(BytesIO(body))
        if opcode == Opcode.SCHEMA:
            schema = records.Schema.read(stream)
            self._schemas[schema.id] = schema
        elif opcode == Opcode.STATISTICS:
            self._tally.stored = records.Statistics.read(stream).message_count
        elif opcode == Opcode.CHANNEL:
            entry = records.Channel.read(stream)
            if entry.id in self._channels:  # the summary repeats them
                return
            schema = self._schemas[entry.schema_id]
            channel = Channel(
                topic="/" + entry.topic.lstrip("/"),
                type=schema.name,
                definition=schema.data.decode(),
                type_hash=entry.metadata.get("topic_type_hash", ""),
                qos=entry.metadata.get("offered_qos_profiles", ""),
                encoding=schema.encoding,
            )
            self._tally.channels.append(channel)
            self._channels[entry.id] = channel if self._wanted(channel) else None
