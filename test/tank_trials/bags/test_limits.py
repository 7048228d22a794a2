"""Sizes that a file claims or unpacks to, which must not decide how much memory is taken."""

import shutil
import sqlite3
import struct
import tracemalloc
from contextlib import closing

import pytest
import zstandard
from mcap.writer import CompressionType, Writer
from std_msgs.msg import String

from neuromast_core.errors import InputError
from tank_trials.bags import compression, mcap_storage, sqlite_storage
from tank_trials.bags.channels import SEPARATOR, Channel
from tank_trials.bags.decoding import decoder
from tank_trials.bags.export.exporting import export_bag
from tank_trials.bags.mcap_storage import CHUNK_START
from tank_trials.bags.reader import Bag
from tank_trials.bags.storage import TOO_LARGE
from tank_trials.bags.writer import BagWriter

SMALL = b"\0\1\0\0small"


def mcap(path, payloads, **options):
    """A chunk a message, after one that holds the channel."""
    with path.open("wb") as file:
        writer = Writer(file, chunk_size=1, **options)
        writer.start()
        channel = writer.register_channel("/a", "cdr", 0)
        for time, payload in enumerate(payloads):
            writer.add_message(channel, time, payload, time)
        writer.finish()
    return path


def database(path, payloads):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("""
            CREATE TABLE topics(id INTEGER PRIMARY KEY, name, type, serialization_format);
            CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id, timestamp, data);
            INSERT INTO topics VALUES (1, '/a', 'std_msgs/String', 'cdr');
        """)
        connection.executemany("INSERT INTO messages VALUES (NULL, 1, ?, ?)", enumerate(payloads))
        connection.commit()
    return path


def read(path):
    """The log times, the notices, and the most bytes that were held at once."""
    bag = Bag(path)
    tracemalloc.start()
    try:
        times = [time for _, time, _ in bag.records()]
        return times, bag.notices, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("codec", CompressionType)
def test_a_chunk_that_claims_gigabytes_is_skipped_and_named(tmp_path, codec):
    path = mcap(tmp_path / "a.mcap", [SMALL] * 3, compression=codec)
    content = bytearray(path.read_bytes())
    last = list(CHUNK_START.finditer(content))[-1].start()
    struct.pack_into("<Q", content, last + 25, 2_000_000_000)
    path.write_bytes(content)
    times, notices, peak = read(path)
    assert (times, notices[0]) == ([0, 1], f"a.mcap: {TOO_LARGE}")
    assert peak < 10_000_000


@pytest.mark.parametrize("kind", ["chunked", "unchunked", "sqlite3", "packed"])
def test_a_message_over_the_limit_is_skipped_and_named(tmp_path, monkeypatch, kind):
    for module in (compression, mcap_storage, sqlite_storage):
        monkeypatch.setattr(module, "MAX_RECORD_BYTES", 5000)
    payloads = [SMALL, SMALL + bytes(5000), SMALL]
    if kind in ("sqlite3", "packed"):
        stored = map(zstandard.compress if kind == "packed" else bytes, payloads)
        path = database(tmp_path / "a.db3", stored)
    else:
        path = mcap(tmp_path / "a.mcap", payloads, use_chunking=kind == "chunked")
    times, notices, _ = read(path)
    assert (times, notices[0]) == ([0, 2], f"{path.name}: {TOO_LARGE}")


@pytest.mark.parametrize("pack", [bytes, zstandard.compress])
def test_a_cameras_messages_are_not_held_by_the_hundred(tmp_path, pack):
    times, notices, peak = read(database(tmp_path / "a.db3", [pack(SMALL + bytes(10**6))] * 40))
    assert (len(times), notices) == (40, [])
    assert peak < 20_000_000


def test_a_terabyte_of_nothing_after_the_last_chunk_is_not_read(tmp_path):
    path = mcap(tmp_path / "a.mcap", [SMALL] * 3)
    with path.open("r+b") as file:
        file.truncate(10**12)
    times, notices, _ = read(path)
    path.unlink()
    assert times == [0, 1, 2]
    assert "never closed" in notices[0]


def test_the_next_chunk_is_found_across_the_blocks_that_are_searched(tmp_path, monkeypatch):
    monkeypatch.setattr(mcap_storage, "BLOCK", 7)
    path = mcap(tmp_path / "a.mcap", [SMALL] * 3)
    content = bytearray(path.read_bytes())
    content[list(CHUNK_START.finditer(content))[-2].start()] = 0
    path.write_bytes(content)
    assert read(path)[0] == [0, 2]


@pytest.mark.parametrize("name", ["a.db3.zstd", "a.db3"])
def test_a_copy_does_not_fill_the_temporary_folder(tmp_path, monkeypatch, name):
    torn = database(tmp_path / "whole.db3", [SMALL]).read_bytes()[:-1]
    usage = shutil.disk_usage(tmp_path)._replace(free=len(torn))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    (tmp_path / name).write_bytes(zstandard.compress(torn) if "zstd" in name else torn)
    with pytest.raises(InputError, match=f"{name} is read from a plain copy.*TMPDIR"):
        read(tmp_path / name)


def test_oversized_metadata_is_not_read(write_bag):
    folder = write_bag({"/a": [String()]})
    with (folder / "metadata.yaml").open("r+b") as file:
        file.truncate(10**8)
    with pytest.raises(InputError, match=r"metadata\.yaml is over.*bag recover"):
        Bag(folder)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (200, "over 16,384 columns"),
        (201, "that are no own/msg/Grid"),
        (5000, "definition in the bag cannot be read"),
    ],
)
def test_arrays_within_arrays_do_not_make_columns_without_end(tmp_path, rows, message):
    definition = f"Row[{rows}] rows\n{SEPARATOR}\nMSG: own/Row\nuint8[100] cells"
    channel = Channel("/grid", "own/msg/Grid", definition)
    writer = BagWriter(tmp_path / "bag", [channel])
    writer.write(channel, 0, b"\0\1\0\0" + bytes(200 * 100))
    writer.close()
    with pytest.raises(InputError, match=message):
        export_bag(Bag(tmp_path / "bag"), tmp_path / "out")


@pytest.mark.parametrize("length", [2 * 10**9, 10**30])
def test_an_array_longer_than_any_payload_is_named(length):
    decode = decoder(Channel("/a", "own/msg/Long", f"float64[{length}] values"))
    with pytest.raises(InputError, match="/a has a message that is no own/msg/Long"):
        decode(SMALL)
