"""Reading an MCAP file front to back, so that neither its index nor its end is needed.

The `mcap` package's own stream reader is several times slower, and gives up at the first damage.
"""

import errno
import os
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from mcap.opcode import Opcode
from mcap.writer import MCAP0_MAGIC

from tank_trials.bags.mcap_records import DAMAGE, OPCODES, RECORD, Chunk, Records
from tank_trials.bags.storage import MAX_RECORD_BYTES, TOO_LARGE, Admit, Record, Tally

FOOTER = struct.Struct("<BQQ8xI8s")  # opcode, length, where the summary starts, checksum, magic
FOOTER_UNSUMMED = 12  # the checksum itself and the magic
CHUNK_START = re.compile(
    rb"\x06(?=.{4}\0{4}.{20}\0{4}.{4}(?:\x04\0{3}zstd|\x03\0{3}lz4|\0{4}))", re.DOTALL
)
CHUNK_HEAD_BYTES = 64  # enough for `Chunk.of`
SECTOR = 512
BLOCK = 1 << 16  # bytes searched at a time
UNCHUNKED = (Opcode.MESSAGE, Opcode.SCHEMA, Opcode.CHANNEL)
CUT = "it was cut off or never closed, and is read up to there"


def read_mcap(path: Path, admit: Admit, tally: Tally) -> Iterator[list[Record]]:
    with path.open("rb") as file:
        yield from _Scan(file, Records(admit, tally), tally).batches()


class _Scan:
    def __init__(self, file: BinaryIO, records: Records, tally: Tally) -> None:
        self._file, self._records, self._tally = file, records, tally
        self._size = os.fstat(file.fileno()).st_size
        self._closed = self._read_summary()
        self._written = self._size if self._closed else self._end_of_writing()
        self._done = 0  # nothing before this is read again
        self._chunked = False

    def batches(self) -> Iterator[list[Record]]:
        """After damage, it carries on from the next chunk."""
        tally = self._tally
        start: int | None = len(MCAP0_MAGIC)
        if not MCAP0_MAGIC.startswith(self._read(0, len(MCAP0_MAGIC))[: self._written]):
            tally.damage.append("it does not begin as an MCAP file does")
            start = self._next_chunk()
            tally.foreign = start is None
        while start is not None:
            try:
                yield from self._run_from(start)
                break
            except DAMAGE:
                first, start = self._done, self._next_chunk()
                if start is not None or self._closed:
                    tally.damage.append(f"damage after byte {first:,} was skipped")
        if not self._closed and not tally.foreign:
            tally.damage.append(CUT)

    def _run_from(self, start: int) -> Iterator[list[Record]]:
        """To the end of the data. Raises one of DAMAGE at the first record that is wrong."""
        while True:
            opcode, length = RECORD.unpack(self._read(start, RECORD.size))
            end = start + RECORD.size + length
            if (opcode, length) == (Opcode.DATA_END, 4):
                return
            if opcode not in OPCODES:
                raise ValueError("not a record")
            if opcode == Opcode.CHUNK:
                self._done = start + 1
                yield self._records.messages(self._chunk(start, end))
                self._done = end
            elif end > self._written:
                raise ValueError("cut off")
            elif opcode == Opcode.MESSAGE and self._chunked:
                raise ValueError("one wrong bit makes a message of an index")
            elif opcode in UNCHUNKED and length > MAX_RECORD_BYTES:
                self._tally.damage.append(TOO_LARGE)
            elif opcode in UNCHUNKED:
                yield self._records.messages(self._read(start, end - start))
                self._done = end
            self._tally.fraction = min(end / self._size, 1)
            start = end

    def _chunk(self, start: int, end: int) -> bytes:
        self._chunked = True
        chunk = Chunk.of(self._read(start, CHUNK_HEAD_BYTES))
        if max(chunk.size, end - start) > MAX_RECORD_BYTES:
            self._tally.damage.append(TOO_LARGE)
            raise ValueError("too large")
        # Only a checksum can tell the zeros that end a chunk from those that a power cut left.
        stop = min(end, self._size if chunk.checksum else self._written)
        return chunk.unpack(self._read(start, max(stop - start, 0)), whole=stop == end)

    def _next_chunk(self) -> int | None:
        for place in range(self._done, self._written, BLOCK):
            block = self._read(place, min(BLOCK + CHUNK_HEAD_BYTES, self._written - place))
            for match in CHUNK_START.finditer(block):
                with suppress(*DAMAGE):
                    Chunk.of(self._read(place + match.start(), CHUNK_HEAD_BYTES))
                    return place + match.start()
        return None

    def _read_summary(self) -> bool:
        """Whether the file was closed. Its summary repeats the channels, should theirs be lost."""
        if self._size < FOOTER.size:
            return False
        footer = self._read(self._size - FOOTER.size, FOOTER.size)
        opcode, _, start, checksum, magic = FOOTER.unpack(footer)
        if (opcode, magic) != (Opcode.FOOTER, MCAP0_MAGIC):
            return False
        try:
            if start:
                summary = self._read(min(start, self._size), MAX_RECORD_BYTES)[:-FOOTER_UNSUMMED]
                if checksum not in (0, zlib.crc32(summary)):
                    raise ValueError("wrong checksum")
                self._records.messages(summary)
        except DAMAGE:
            self._tally.damage.append("its summary is damaged")
        return True

    def _end_of_writing(self) -> int:
        """A power cut can leave a file its full length, with zeros in its last sectors."""
        end = self._end_of_data()
        while end:
            start = max(end - BLOCK, 0)
            kept = len(self._read(start, end - start).rstrip(b"\0"))
            end = start + kept
            if kept:
                break
        return end if end + -end % SECTOR < self._size else self._size

    def _end_of_data(self) -> int:
        """Before any closing hole, which the file system knows to be zeros without reading it."""
        end = 0
        try:
            while True:
                end = self._file.seek(self._file.seek(end, os.SEEK_DATA), os.SEEK_HOLE)
        except OSError as error:
            return end if error.errno == errno.ENXIO else self._size

    def _read(self, start: int, length: int) -> bytes:
        self._file.seek(start)
        return self._file.read(min(length, max(self._size - start, 0)))
