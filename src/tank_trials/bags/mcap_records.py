"""MCAP's records, from bytes that may be damaged. The layout is at https://mcap.dev/spec."""

import struct
import zlib
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from typing import Self

import lz4.frame
import zstandard
from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode

from tank_trials.bags.channels import Channel
from tank_trials.bags.storage import Admit, Record, Tally

RECORD = struct.Struct("<BQ")  # opcode, length
MESSAGE = struct.Struct("<BQH4xq8x")  # the same, then channel and log time, signed as in ROS
CHUNK = struct.Struct("<xQ16xQII")  # length, unpacked size, checksum, length of the codec's name
DAMAGE = (struct.error, KeyError, ValueError, RuntimeError, McapError, zstandard.ZstdError)
OPCODES = frozenset([*Opcode, *range(0x80, 0x100)])  # the upper half is for private use
DEFINITIONS = frozenset([Opcode.SCHEMA, Opcode.CHANNEL, Opcode.STATISTICS])


@dataclass(frozen=True)
class Chunk:
    size: int
    checksum: int
    """Zero if there is none, which is rosbag2's default."""
    codec: bytes
    start: int
    """Of the packed records, within the chunk's own record."""

    @classmethod
    def of(cls, record: bytes) -> Self:
        """From a chunk record's first bytes. Its two lengths must agree."""
        length, size, checksum, name_length = CHUNK.unpack_from(record)
        name_end = CHUNK.size + name_length
        (packed,) = struct.unpack_from("<Q", record, name_end)
        start = name_end + 8
        if start + packed != RECORD.size + length:
            raise ValueError("not a chunk")
        return cls(size, checksum, record[CHUNK.size : name_end], start)

    def unpack(self, record: bytes, *, whole: bool) -> bytes:
        """With a checksum it is all or nothing. Without one, a cut chunk gives what it has."""
        packed = record[self.start :]
        if self.codec == b"zstd":
            body = zstandard.ZstdDecompressor().stream_reader(packed).read(self.size)
        elif self.codec == b"lz4":
            body = lz4.frame.LZ4FrameDecompressor().decompress(packed, max_length=self.size)
        elif self.codec == b"":
            body = packed
        else:
            raise ValueError("unknown compression")
        if (whole and len(body) != self.size) or self.checksum not in (0, zlib.crc32(body)):
            raise ValueError("wrong checksum")
        return body


class Records:
    """Keeps the schemas and channels that one file's messages refer back to."""

    def __init__(self, admit: Admit, tally: Tally) -> None:
        self._admit, self._tally = admit, tally
        self._schemas = {0: records.Schema(id=0, data=b"", encoding="", name="")}
        self._channels: dict[int, Channel | None] = {}  # None for those not wanted

    def messages(self, body: bytes) -> list[Record]:
        """Of the whole records in `body`. Every message of every bag passes through this loop."""
        channels, message_at, message = self._channels, MESSAGE.unpack_from, Opcode.MESSAGE.value
        head, message_head = RECORD.size, MESSAGE.size
        found: list[Record] = []
        start, size, unwanted = 0, len(body), 0
        while start + message_head <= size:  # no schema or channel that matters is shorter
            opcode, length, number, log_time = message_at(body, start)
            end = start + head + length
            if end > size:
                break
            if opcode != message:
                if opcode in DEFINITIONS:
                    self._define(opcode, body[start + head : end])
                elif opcode not in OPCODES:  # as in zeros; without a checksum, the rest may be good
                    self._tally.damage.append("a chunk is damaged, and is read up to there")
                    break
            elif channel := channels[number]:
                found.append((channel, log_time, body[start + message_head : end]))
            else:
                unwanted += 1
            start = end
        self._tally.read += len(found) + unwanted
        return found

    def _define(self, opcode: int, body: bytes) -> None:
        stream = ReadDataStream(BytesIO(body))
        if opcode == Opcode.SCHEMA:
            schema = records.Schema.read(stream)
            self._schemas.setdefault(schema.id, schema)
        elif opcode == Opcode.STATISTICS:
            self._tally.stored = records.Statistics.read(stream).message_count
        else:
            entry = records.Channel.read(stream)
            if entry.id not in self._channels:
                with suppress(KeyError):  # a summary may repeat channels without their schemas
                    self._channels[entry.id] = self._admit(self._channel(entry))

    def _channel(self, entry: records.Channel) -> Channel:
        schema = self._schemas[entry.schema_id]
        return Channel(
            topic=entry.topic,
            type=schema.name,
            definition=schema.data.decode(errors="replace"),
            type_hash=entry.metadata.get("topic_type_hash", ""),
            qos=entry.metadata.get("offered_qos_profiles", ""),
            encoding=schema.encoding,
            serialization=entry.message_encoding,
        )
