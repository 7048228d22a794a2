"""rosbag2's own compression, by file or by message, known by sight since metadata may be absent."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import zstandard

from tank_trials.bags.storage import (
    MAX_RECORD_BYTES,
    TOO_LARGE,
    Record,
    Tally,
    no_room_for,
    scratch_room,
)

SUFFIX = ".zstd"
BLOCK = 1 << 16  # bytes


def plain_name(path: Path) -> str:
    return path.name.removesuffix(SUFFIX)


@contextmanager
def unpacked_file(path: Path, tally: Tally) -> Iterator[Path]:
    """The file itself, or a temporary one with as much as can be unpacked from it."""
    if path.suffix != SUFFIX:
        yield path
        return
    with TemporaryDirectory() as scratch:
        plain = Path(scratch, plain_name(path))
        room = scratch_room()
        with path.open("rb") as source, plain.open("wb") as target:
            stream = zstandard.ZstdDecompressor().stream_reader(source, read_across_frames=True)
            try:
                while block := stream.read(BLOCK):
                    if (room := room - target.write(block)) < 0:
                        raise no_room_for(path)
            except zstandard.ZstdError:
                tally.damage.append("its compression is damaged")
        yield plain


def unpacked_messages(batch: list[Record], tally: Tally) -> Iterable[Record]:
    """No CDR payload begins as a zstd frame does, and a bag compresses all or none."""
    packed = any(record[2].startswith(zstandard.FRAME_HEADER) for record in batch[:1] + batch[-1:])
    return _one_by_one(batch, tally) if packed else batch


def _one_by_one(batch: list[Record], tally: Tally) -> Iterator[Record]:
    decompressor = zstandard.ZstdDecompressor()
    for channel, log_time, payload in batch:
        try:
            if zstandard.frame_content_size(payload) <= MAX_RECORD_BYTES:  # −1 if it does not say
                yield channel, log_time, decompressor.decompress(payload, MAX_RECORD_BYTES)
                continue
            tally.damage.append(TOO_LARGE)
        except zstandard.ZstdError:
            tally.damage.append("messages that could not be decompressed were skipped")
        tally.read -= 1
