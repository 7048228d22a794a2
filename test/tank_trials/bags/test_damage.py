"""Power cuts, full disks and corruption, on the writer and reader alone."""

import os
import random
import resource
import stat
from contextlib import suppress

import pytest
from mcap.reader import make_reader
from mcap.writer import CompressionType, Writer

from neuromast_core.errors import InputError
from tank_trials.bags.channels import Channel
from tank_trials.bags.disk import RecordingError
from tank_trials.bags.reader import Bag
from tank_trials.bags.writer import BagWriter
from trials import in_process, wait_until

CHANNELS = [Channel(f"/topic{n}", "own/msg/Bytes", "uint8[] data") for n in range(3)]


def draw(rng, index):
    payload = b"\0\1\0\0" + rng.randbytes(rng.randrange(1, 40)) + bytes(rng.randrange(4))
    return rng.choice(CHANNELS), index, payload


def read(path):
    bag = Bag(path)
    return [(channel.topic, *rest) for channel, *rest in bag.records()], bag.notices


def read_as_file(path, content):
    path.unlink(missing_ok=True)  # ext4 waits for the disk when a file is overwritten
    path.write_bytes(content)
    return read(path)


def record(folder, seed, flushes=4):
    """The file, its messages, and the file's size and the count of messages at each flush."""
    rng, writer, path = random.Random(seed), BagWriter(folder, CHANNELS), folder / "bag_0.mcap"
    written, marks = [], [(0, 0)]
    for _ in range(flushes):
        for _ in range(rng.randrange(1, 7)):
            channel, *rest = draw(rng, len(written))
            writer.write(channel, *rest)
            written.append((channel.topic, *rest))
        writer.flush()
        marks.append((path.stat().st_size, len(written)))
    writer.close()
    return path.read_bytes(), written, marks


def foreign(path, seed, **options):
    """By the `mcap` package alone, laid out as other recorders do."""
    rng = random.Random(seed)
    written = [(c.topic, *rest) for c, *rest in (draw(rng, index) for index in range(30))]
    with path.open("wb") as file:
        writer = Writer(file, chunk_size=300, **options)
        writer.start()
        ids = {c.topic: writer.register_channel(c.topic, "cdr", 0) for c in CHANNELS}
        for topic, time, payload in written:
            writer.add_message(ids[topic], time, payload, time)
        writer.finish()
    return path.read_bytes(), written


@pytest.mark.parametrize(("seed", "zeros"), [(1, 0), (2, 4096)])
def test_a_bag_cut_at_any_byte_gives_back_all_that_was_flushed(tmp_path, seed, zeros):
    whole, written, marks = record(tmp_path / "bag", seed)
    for cut in range(len(whole)):
        found, notices = read_as_file(tmp_path / "cut.mcap", whole[:cut] + bytes(zeros))
        assert found == written[: len(found)], cut
        assert len(found) >= max(count for size, count in marks if size <= cut), cut
        assert "cut off" in notices[-1]


@pytest.mark.parametrize("chunks", [True, False])
@pytest.mark.parametrize("zeros", [0, 4096])
def test_without_checksums_every_complete_message_comes_back(tmp_path, chunks, zeros):
    path = tmp_path / "a.mcap"
    plain = {"compression": CompressionType.NONE, "enable_crcs": False}
    whole, written = foreign(path, 3, use_chunking=chunks, **plain)
    for cut in range(0, len(whole), 7):
        found, _ = read_as_file(path, whole[:cut] + bytes(zeros))
        kept = whole[:cut].rstrip(b"\0") if zeros else whole[:cut]
        assert found == [message for message in written if message[2] in kept], cut


def corrupt(rng, whole):
    content = bytearray(whole)
    for _ in range(rng.randrange(1, 4)):
        place, length = rng.randrange(len(content)), rng.randrange(1, 60)
        match rng.randrange(5):
            case 0:
                content[place] ^= 1 << rng.randrange(8)
            case 1:
                content[place : place + length] = rng.randbytes(length)
            case 2:
                content[place : place + length] = rng.choice([b"\0", b"\xff"]) * length
            case 3:
                del content[place : place + length]
            case 4:
                del content[max(place, len(content) // 2) :]
    return content


@pytest.mark.parametrize("codec", CompressionType)
def test_corruption_never_gives_a_wrong_message_or_a_silent_loss(tmp_path, codec):
    path, rng = tmp_path / "a.mcap", random.Random(codec.name)
    whole, written = foreign(path, 4, compression=codec)
    kept = 0
    for trial in range(1000):
        found, notices = read_as_file(path, corrupt(rng, whole))
        assert found == [message for message in written if message in found], trial
        assert found == written or notices, trial
        kept += len(found)
    assert kept > 0.6 * 1000 * len(written)


def test_corruption_without_checksums_never_crashes(tmp_path):
    path, rng = tmp_path / "a.mcap", random.Random(5)
    for chunks in (True, False):
        plain = {"compression": CompressionType.NONE, "enable_crcs": False}
        whole, written = foreign(path, 5, use_chunking=chunks, **plain)
        for _ in range(500):
            with suppress(InputError):
                assert len(read_as_file(path, corrupt(rng, whole))[0]) <= len(written)


def test_any_one_wrong_byte_costs_one_chunk_at_most(tmp_path):
    whole, written, _ = record(tmp_path / "bag", 6)
    for place in range(len(whole)):
        flipped = bytes([whole[place] ^ 2])  # this bit also turns an index into a message
        found, _ = read_as_file(tmp_path / "a.mcap", whole[:place] + flipped + whole[place + 1 :])
        assert set(found) <= set(written), place
        assert len(found) >= len(written) - 6, place


def test_recover_writes_an_indexed_copy_and_leaves_the_original(tmp_path, fingerprint):
    folder, out = tmp_path / "bag", tmp_path / "copy"
    whole, written, marks = record(folder, 7)
    size, count = marks[2]
    (folder / "metadata.yaml").unlink()
    (folder / "bag_0.mcap").write_bytes(whole[: size + 30])
    before = fingerprint(folder)
    assert in_process("bag", "recover", folder, "--out", out)["messages"] == count
    assert read(out) == (written[:count], [])
    with (out / "copy_0.mcap").open("rb") as file:
        assert make_reader(file).get_summary().statistics.message_count == count
    with pytest.raises(InputError, match="never overwritten"):
        in_process("bag", "recover", out, "--out", folder)
    assert fingerprint(folder) == before


def test_a_flush_takes_the_bytes_and_the_names_that_lead_to_them_to_disk(tmp_path, monkeypatch):
    synced, fsync = {}, os.fsync

    def watched(descriptor):
        status = os.fstat(descriptor)
        held = os.listdir(descriptor) if stat.S_ISDIR(status.st_mode) else status.st_size  # noqa: PTH208
        fsync(descriptor)
        synced[status.st_dev, status.st_ino] = held

    def on_disk(path):
        return synced.get((path.stat().st_dev, path.stat().st_ino))

    monkeypatch.setattr(os, "fsync", watched)
    path = tmp_path / "run" / "bag" / "bag_0.mcap"
    path.parents[1].mkdir()
    writer = BagWriter(path.parent, CHANNELS)
    writer.write(CHANNELS[0], 0, b"\0\1\0\0")
    writer.flush()
    wait_until(lambda: on_disk(path) == path.stat().st_size, timeout=10)
    assert all(step.name in on_disk(step.parent) for step in (path, *path.parents[:2]))
    writer.close()
    assert "metadata.yaml" in on_disk(path.parent)


def test_a_disk_that_takes_no_more_is_named_once_and_leaves_what_was_flushed(tmp_path):
    rng, writer, flushed, faults = random.Random(8), BagWriter(tmp_path / "bag", CHANNELS), 0, []
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
    try:
        for index in range(30):
            writer.write(CHANNELS[0], index, b"\0\1" + rng.randbytes(50_000))
            try:
                writer.flush()
            except RecordingError as error:
                faults.append(str(error))
            flushed += not faults
        writer.close()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    found, notices = read(tmp_path / "bag")
    assert len(found) == flushed == 20
    assert "cut off" in notices[0]
    assert [str(tmp_path / "bag") in fault for fault in faults] == [True]
