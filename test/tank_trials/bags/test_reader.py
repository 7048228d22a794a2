"""Bags from other releases and tools, and bad input."""

import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
import yaml
import zstandard
from rosbags.rosbag2 import Reader
from std_msgs.msg import String

from neuromast_core.errors import InputError
from tank_trials.bags import writer
from tank_trials.bags.decoding import decoder
from tank_trials.bags.export.exporting import export_bag
from tank_trials.bags.metadata import METADATA_KEY, METADATA_VERSION
from tank_trials.bags.reader import Bag
from tank_trials.bags.recovery import recover_bag
from tank_trials.bags.summary import summarise
from trials import in_process

COUNTS = {
    "foxy_cdr_test": 7,
    "foxy_empty": 0,
    "humble_talker": 20,
    "humble_split": 6074,
    "jazzy_split_mcap": 6074,
    "humble_split_no_metadata": 3177,
    "humble_zstd_file": 383,
    "humble_zstd_message": 369,
    "jazzy_cdr_test_mcap": 7,
    "jazzy_cdr_test_sqlite3": 7,
    "jazzy_service_events_mcap": 10,
    "inorbit_sensor_msgs": 34,
}
WORDS = [str(number) for number in range(30)]


def texts(bag):
    return [decoder(channel)(payload).data for channel, _, payload in bag.records()]


def edit_metadata(folder, **changes):
    path = folder / "metadata.yaml"
    fields = yaml.safe_load(path.read_text())[METADATA_KEY] | changes
    kept = {key: value for key, value in fields.items() if value is not ...}
    path.write_text(yaml.safe_dump({METADATA_KEY: kept}))


@pytest.fixture
def split_bag(write_bag, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(writer, "FILE_BYTES", 20)
        folder = write_bag({"/words": [String(data=word) for word in WORDS]})
    assert (folder / "bag_10.mcap").is_file()
    return folder


@pytest.mark.parametrize("name", COUNTS)
def test_a_public_bag_gives_its_listed_count(shared_data, fingerprint, name):
    folder = shared_data / "bags" / name
    before = fingerprint(folder)
    info = in_process("bag", "info", folder)
    assert (info["messages"], info["notices"]) == (COUNTS[name], [])
    assert sum(info["topics"].values()) == COUNTS[name]
    assert all(topic.startswith("/") for topic in info["topics"])
    assert fingerprint(folder) == before


@pytest.mark.parametrize("name", [name for name, count in COUNTS.items() if count])
def test_a_public_bag_recovers_to_one_that_rosbags_opens(shared_data, tmp_path, name):
    folder = shared_data / "bags" / name
    in_process("bag", "recover", folder, "--out", tmp_path / "copy")
    original = Counter((c.topic, time, payload) for c, time, payload in Bag(folder).records())
    with Reader(tmp_path / "copy") as reader:
        assert Counter((c.topic, t, bytes(raw)) for c, t, raw in reader.messages()) == original


@pytest.mark.parametrize("name", ["humble_zstd_file", "humble_zstd_message"])
def test_compressed_messages_decode(shared_data, name):
    assert len(texts(Bag(shared_data / "bags" / name))) == COUNTS[name]


def test_a_missing_storage_file_is_named(shared_data, split_bag, tmp_path):
    with pytest.raises(InputError, match=r"17_48_10_0\.db3 is missing"):
        Bag(shared_data / "bags" / "bluerov2_metadata_only")
    (split_bag / "bag_0.mcap").unlink()
    with pytest.raises(InputError, match=r"bag_0\.mcap is missing.*bag recover"):
        Bag(split_bag)
    result = in_process("bag", "recover", split_bag, "--out", tmp_path / "rest")
    assert "bag_0.mcap is missing" in result["notices"]
    assert texts(Bag(tmp_path / "rest")) == WORDS[2:]


def test_a_run_its_bag_and_its_storage_file_read_alike(plume_run):
    paths = plume_run.folder, plume_run.bag, plume_run.bag / "bag_0.mcap"
    infos = [in_process("bag", "info", path) for path in paths]
    assert [info["topics"]["/carl1/imu"] for info in infos] == [4500] * 3
    assert [info["details"]["/carl1/imu"]["lost"] for info in infos] == [0, 0, None]
    assert {topic["gaps"] for topic in infos[0]["details"].values()} <= {0, None}


def test_split_files_keep_their_order_and_channel_without_metadata(split_bag):
    (split_bag / "metadata.yaml").unlink()
    assert texts(Bag(split_bag)) == WORDS
    assert len({channel for channel, _, _ in Bag(split_bag).records()}) == 1


def test_a_file_that_is_there_both_packed_and_plain_is_read_once(split_bag):
    (split_bag / "metadata.yaml").unlink()
    for path in list(split_bag.iterdir()):
        path.with_name(path.name + ".zstd").write_bytes(zstandard.compress(path.read_bytes()))
    (split_bag / "bag_3.mcap").unlink()
    assert texts(Bag(split_bag)) == WORDS


@pytest.mark.parametrize("version", range(1, METADATA_VERSION + 1))
def test_every_metadata_version_is_read(split_bag, version):
    since = {"compression_format": 3, "compression_mode": 3, "files": 5, "custom_data": 6}
    changes = {key: ... for key, first in (since | {"ros_distro": 8}).items() if version < first}
    if version < 4:
        changes["relative_file_paths"] = [f"renamed/{file.name}" for file in Bag(split_bag).files]
    edit_metadata(split_bag, version=version, **changes)
    bag = Bag(split_bag)
    assert (texts(bag), bag.notices) == (WORDS, [])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 10}, "format version 10.*upgrade"),
        ({"version": ...}, "version: a value is required"),
        ({"message_count": "many"}, "message_count"),
        ({"relative_file_paths": 3}, "relative_file_paths"),
        ({"custom_data": {"lost_in_transport": "{"}}, "lost_in_transport"),
        ({"storage_identifier": "rosbag_v2"}, "rosbag_v2"),
        ({"compression_format": "lzma"}, "lzma"),
    ],
)
def test_wrong_metadata_is_named(split_bag, changes, message):
    edit_metadata(split_bag, **changes)
    with pytest.raises(InputError, match=rf"metadata\.yaml.*{message}"):
        Bag(split_bag)


@pytest.mark.parametrize("content", [b"", b"a: [", b"- 1", b"\0" * 99, b"\xff\xfe\xfa"])
def test_broken_metadata_is_named_and_recover_does_without(split_bag, tmp_path, content):
    (split_bag / "metadata.yaml").write_bytes(content)
    with pytest.raises(InputError, match=r"metadata\.yaml.*bag recover"):
        Bag(split_bag)
    assert in_process("bag", "recover", split_bag, "--out", tmp_path / "copy")["messages"] == 30


def test_messages_read_are_checked_against_messages_stored(split_bag):
    edit_metadata(split_bag, message_count=31)
    shutil.copy(split_bag / "bag_0.mcap", split_bag / "stray.mcap")
    bag = Bag(split_bag)
    assert list(bag.records([])) == []
    assert bag.notices == [
        "stray.mcap is not in metadata.yaml, so not read",
        "read 30 messages, and metadata.yaml lists 31",
    ]


@pytest.mark.parametrize("name", ["a.mcap", "a.db3", "a.db3.zstd", "a.bag", "a.txt"])
@pytest.mark.parametrize("content", [b"", b"\0" * 5000, b"time,depth\n" * 50], ids=len)
def test_what_is_no_bag_is_never_an_empty_result(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        summarise(Bag(path))
    with pytest.raises(InputError, match=name):
        recover_bag(path, tmp_path / "out")
    with pytest.raises(InputError, match=name):
        export_bag(Bag(path), tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_folder_without_a_bag_is_named(tmp_path):
    with pytest.raises(InputError, match="holds no storage file"):
        Bag(tmp_path)
    with pytest.raises(InputError, match="does not exist"):
        Bag(tmp_path / "typo")


def test_info_gives_rates_and_gaps(write_bag):
    words = [None if 40 <= index < 49 else String() for index in range(101)]
    details = in_process("bag", "info", write_bag({"/words": words}))["details"]["/words"]
    assert (details["messages"], details["gaps"]) == (92, 1)
    assert (details["rate_hz"], details["longest_interval_s"]) == pytest.approx((9.1, 1.0))


@pytest.fixture
def database(tmp_path):
    """As the first releases wrote it, and still open, with its messages in the write-ahead log."""
    (tmp_path / "live").mkdir()
    with closing(sqlite3.connect(tmp_path / "live" / "a.db3")) as connection:
        connection.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE topics(id INTEGER PRIMARY KEY, name, type, serialization_format);
            CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id, timestamp, data);
            CREATE INDEX timestamp_idx ON messages (timestamp);
            INSERT INTO topics VALUES (1, '/a', 'std_msgs/String', 'cdr');
        """)
        rows = [(n, b"%100d" % n) for n in range(1000)]
        connection.executemany("INSERT INTO messages VALUES (NULL, 1, ?, ?)", rows)
        connection.commit()
        yield connection, tmp_path / "live" / "a.db3", rows


def test_messages_that_a_crash_left_in_the_log_are_read(database, tmp_path, fingerprint):
    _, path, rows = database
    crashed = shutil.copytree(path.parent, tmp_path / "crashed")
    before = fingerprint(crashed)
    assert (crashed / "a.db3-wal").stat().st_size > (crashed / "a.db3").stat().st_size
    assert [record[1:] for record in Bag(crashed).records()] == rows
    assert fingerprint(crashed) == before


@pytest.mark.parametrize("harm", ["cut", "hole"])
def test_a_damaged_database_gives_its_other_pages(database, harm):
    connection, path, rows = database
    connection.close()
    whole = path.read_bytes()
    page = whole.index(rows[500][1]) // 4096 * 4096
    rest = whole[page : page + 100] if harm == "cut" else bytes(4096) + whole[page + 4096 :]
    path.write_bytes(damaged := whole[:page] + rest)
    bag = Bag(path)
    found = [record[1:] for record in bag.records()]
    intact = [row for row in rows if row[1] in damaged]
    assert set(found) <= set(intact)
    assert len(found) >= len(intact) - 8 > 400
    assert "a.db3: damaged or missing pages were skipped" in bag.notices
