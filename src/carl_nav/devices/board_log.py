"""Reading a log from the board's SD card. docs/firmware.md gives its format."""

import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from carl_nav.board.orders import Orders
from carl_nav.board.samples import SAMPLE, Fault, State, describe
from carl_nav.method.datasheets import SAMPLE_PERIOD
from neuromast_core.errors import InputError
from neuromast_core.files import check_version

MAGIC, VERSION, MARK = b"CARL", 1, b"SMPL"
HEADER = struct.Struct("<4sIqIII")  # magic, version, clock offset, orders' size and CRC, own CRC
RECORD = struct.Struct(f"<4sI{SAMPLE.itemsize}s")  # mark, CRC, sample
MOST_BYTES = 2**30  # a day's swimming; the battery lasts an hour
LISTED_GAPS = 20


@dataclass(frozen=True)
class BoardLog:
    orders: Orders
    stamps: np.ndarray
    """ns since 1970, by the host's clock as it was at arming."""
    samples: np.recarray
    notices: list[str]
    """Its gaps, a cut, and whatever ended the run early."""


def is_log(path: Path) -> bool:
    """By its first bytes, or by the board's name for it, since those may be what is damaged."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC or Path(path.name.upper()).match("CARL*.LOG")


def read_log(path: Path) -> BoardLog:
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is over {MOST_BYTES:,} bytes, too large for one run's log")
    content = path.read_bytes()
    clock_offset, orders = _header(path, content)
    samples = np.frombuffer(_sound_samples(content, HEADER.size + len(orders.content)), SAMPLE)
    del content
    # A card that lost power can leave the records of a deleted file at the end of this one.
    arming = samples["arming"][samples["state"] != State.DISARMED][:1]
    if not len(arming):
        raise InputError(f"{path} was cut off before its run began, so there is nothing to import")
    began = np.argmax(samples["state"] != State.DISARMED)
    own = (samples["arming"] == arming) | (np.arange(len(samples)) < began)
    times = np.where(own, samples["time"], -1)
    rising = times > np.maximum.accumulate(np.append(-1, times[:-1]))
    records = samples[rising].view(np.recarray)
    return BoardLog(orders, records.time * 1000 + clock_offset, records, _notices(records))


def _header(path: Path, content: bytes) -> tuple[int, Orders]:
    again = "copy it from the card again, as a binary file"
    if len(content) < HEADER.size:
        raise InputError(f"{path} is cut off within its header; {again}")
    magic, version, clock_offset, size, orders_crc, crc = HEADER.unpack_from(content)
    if magic == MAGIC and version < 256:  # more than that is damage
        check_version(path, version, VERSION)
    if zlib.crc32(content[: HEADER.size - 4]) != crc:
        raise InputError(f"{path} has a damaged header; {again}")
    orders = Orders(content[HEADER.size : HEADER.size + size])
    if orders.crc != orders_crc:
        raise InputError(f"{path}: its policy and calibration are damaged or cut off; {again}")
    return clock_offset, orders


def _sound_samples(content: bytes, start: int) -> bytearray:
    """After damage, it finds its place again by the records' marks."""
    samples = bytearray()
    while 0 <= (start := content.find(MARK, start)) <= len(content) - RECORD.size:
        _, crc, sample = RECORD.unpack_from(content, start)
        sound = zlib.crc32(sample) == crc
        if sound:
            samples += sample
        start += RECORD.size if sound else 1
    return samples


def _notices(samples: np.recarray) -> list[str]:
    seconds = (samples.time - samples.time[0]) / 1e6
    missing = np.diff(samples.sequence.astype(np.int64)) - 1
    gaps = np.flatnonzero(missing > 0)
    notices = [
        f"the log has a gap of {missing[i] * SAMPLE_PERIOD:.2f} s at {seconds[i]:.2f} s"
        for i in gaps[:LISTED_GAPS]
    ]
    if len(rest := gaps[LISTED_GAPS:]):
        lost = missing[rest].sum() * SAMPLE_PERIOD
        notices.append(f"the log has {len(rest):,} more gaps, of {lost:.2f} s in all")
    last = samples[-1]
    if last.state != State.DISARMED:
        notices.append(f"the log is cut off at {seconds[-1]:.2f} s, before its run had ended")
    if last.faults not in (0, Fault.TIME_UP):
        notices.append(f"as the log ends at {seconds[-1]:.2f} s: {describe(last)}")
    return notices
