"""rosbag2's own compression, by file or by message, known by sight since metadata may be absent."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import zstandard

from tank_trials.bags.storage import Record, Tally

SUFFIX = ".zstd"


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
        with path.open("rb") as source, plain.open("wb") as target:
            stream = zstandard.ZstdDecompressor().stream_reader(source, read_across_frames=True)
            try:
                shutil.copyfileobj(stream, target)
            except zstandard.ZstdError:
                tally.damage.append("its compression is damaged")
        yield plain


def unpacked_messages(batch: list[Record], tally: Tally) -> list[Record]:
    """No CDR payload begins as a zstd frame does, and a bag compresses all or none."""
    if not batch or not any(r[2].startswith(zstandard.FRAME_HEADER) for r in (batch[0], batch[-1])):
        return batch
    unpacked, decompressor = [], zstandard.ZstdDecompressor()
    for channel, log_time, payload in batch:
        frame = decompressor.decompressobj()
        try:
            plain = frame.decompress(payload)
        except zstandard.ZstdError:
            continue
        if frame.eof:
            unpacked.append((channel, log_time, plain))
    if failed := len(batch) - len(unpacked):
        tally.read -= failed
        tally.damage.append("messages that could not be decompressed were skipped")
    return unpacked
