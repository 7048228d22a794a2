import csv
from collections import defaultdict
from functools import cache

import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest
import scipy.io
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Empty, Float64, String, UInt64

from neuromast_core.errors import InputError
from tank_trials.bags.channels import installed_channel
from tank_trials.bags.decoding import decoder, typestore
from tank_trials.bags.export import exporting
from tank_trials.bags.export.exporting import export_bag
from tank_trials.bags.reader import Bag
from tank_trials.bags.writer import BagWriter
from trials import in_process


def flattened(value, types, name=""):
    """A message as `rosbags` decodes it, by column."""
    if isinstance(value, list | np.ndarray):
        parts = enumerate(value.tolist() if isinstance(value, np.ndarray) else value)
    elif hasattr(value, "__msgtype__"):
        parts = ((field, getattr(value, field)) for field, _ in types[value.__msgtype__][1])
        if name and value.__msgtype__.startswith("builtin_interfaces"):
            yield name, (value.sec * 10**9 + value.nanosec) / 1e9
    else:
        yield name, value % 256 if "byte_value" in name else value  # rosbags gives it a sign
        return
    for key, part in parts:
        yield from flattened(part, types, f"{name}.{key}".lstrip("."))


def assert_tables_match_rosbags(path, out):
    bag, expected = Bag(path), defaultdict(list)
    export = export_bag(bag, out, "parquet")
    types = cache(lambda channel: typestore(channel).fielddefs)
    for channel, time, payload in bag.records(bag.channels.keys() - export.undecoded.keys()):
        row = dict(flattened(decoder(channel)(payload), types(channel)))
        expected[channel.topic].append({"log_time": time / 1e9, "log_time_ns": time} | row)
    assert len(export.tables) == len(expected)
    for name, table in export.tables.items():
        rows = pyarrow.parquet.read_table(out / name).to_pylist()
        found = [{key: value for key, value in row.items() if value is not None} for row in rows]
        assert repr(found) == repr(expected[table.channel.topic])  # so that NaN equals NaN


def test_a_runs_tables_hold_what_rosbags_decodes(plume_run, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "HELD_BYTES", 500_000)
    assert_tables_match_rosbags(plume_run.folder, tmp_path / "out")


@pytest.mark.parametrize("name", ["jazzy_cdr_test_mcap", "humble_talker", "inorbit_sensor_msgs"])
def test_a_public_bags_tables_hold_what_rosbags_decodes(shared_data, tmp_path, name):
    assert_tables_match_rosbags(shared_data / "bags" / name, tmp_path / "out")


def test_payloads_of_one_length_and_different_layouts_are_kept_apart(write_bag, tmp_path):
    rng = np.random.default_rng(1)

    def text():
        return "é" * rng.integers(2) + "x" * rng.integers(6)

    def status():
        values = [KeyValue(key=text(), value=text()) for _ in range(rng.integers(3))]
        return DiagnosticStatus(name=text(), values=values)

    health = [DiagnosticArray(status=[status() for _ in range(n % 3)]) for n in range(200)]
    joints = [
        JointState(name=[text()], position=rng.random(n % 3), effort=rng.random(n % 2))
        for n in range(200)
    ]
    big_endian = b"\0\0\0\0" + np.array(2.5, ">f8").tobytes()
    topics = {"/health": health, "/joints": joints, "/depth": [Float64(data=1.5), big_endian]}
    assert_tables_match_rosbags(write_bag(topics), tmp_path / "out")


def test_spare_bytes_are_taken_only_where_ros_leaves_them(write_bag):
    topics = {"/joints": [JointState(name=["hip"])], "/depth": [Float64(), b"\0\1" + bytes(18)]}
    joints, _, too_long = Bag(write_bag(topics)).records()
    assert decoder(joints[0])(joints[2]).name == ["hip"]
    with pytest.raises(InputError, match="no std_msgs/msg/Float64"):
        decoder(too_long[0])(too_long[2])


def test_csv_and_mat_hold_the_same_as_parquet(write_bag, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "HELD_BYTES", 2000)
    joints = [
        JointState(name=["flößchen"[: n % 9]], position=[n / 8, -n][: n % 3]) for n in range(50)
    ]
    bag = write_bag({"/a/b": joints, "/a_b": [UInt64(data=2**64 - 1)], "/tick": [Empty()] * 2})
    for form in ("csv", "mat", "parquet"):
        in_process("bag", "export", bag, "--format", form, "--out", tmp_path / form)
    truth = pd.read_parquet(tmp_path / "parquet" / "a_b.parquet")
    text = pd.read_csv(tmp_path / "csv" / "a_b.csv")
    mat = scipy.io.loadmat(tmp_path / "mat" / "a_b.mat", squeeze_me=True)
    assert list(text) == list(truth)
    for column in ("log_time", "log_time_ns", "header.stamp", "position.0", "position.1"):
        np.testing.assert_allclose(text[column], truth[column], rtol=1e-15)
        np.testing.assert_array_equal(mat[column.replace(".", "_")], truth[column])
    names = [joint.name[0] for joint in joints]
    assert list(text["name.0"].fillna("")) == [name.rstrip() for name in mat["name_0"]] == names
    assert scipy.io.loadmat(tmp_path / "mat" / "a_b_2.mat")["data"].item() == 2**64 - 1
    assert len(pd.read_csv(tmp_path / "csv" / "tick.csv")) == 2


def test_one_wild_log_time_leaves_the_others_exact(tmp_path):
    channel, exact = installed_channel("/tick", "std_msgs/msg/Empty"), 1_798_000_000_123_456_789
    writer = BagWriter(tmp_path / "bag", [channel])
    for log_time in (exact, 2**64 - 1):
        writer.write(channel, log_time, b"\0\1\0\0\0")
    writer.close()
    export_bag(Bag(tmp_path / "bag"), tmp_path / "out")
    assert pd.read_csv(tmp_path / "out" / "tick.csv")["log_time_ns"][0] == exact


def test_text_stays_text_in_csv(write_bag, tmp_path):
    formulas = ["=1+1", "+1", "-1", "@A1", "\t=1", "\r=1", " =1"]
    plain = ['a "b", c;\nd', "1=1", ""]
    topics = {"/t": [String(data=text) for text in formulas + plain], "/n": [Float64(data=-1.5)]}
    export_bag(Bag(write_bag(topics)), tmp_path / "out")
    with (tmp_path / "out" / "t.csv").open(newline="") as file:
        assert [row["data"] for row in csv.DictReader(file)] == [f"'{f}" for f in formulas] + plain
    assert (tmp_path / "out" / "n.csv").read_text().endswith(",-1.5\n")


def test_what_is_left_out_is_named(write_bag, tmp_path):
    topics = {
        "/camera": [Image(width=2000, data=bytes(2000))],
        "/words": [String(data="a"), b"", b"\0\1\0\0\xff\xff\xff\x7f", String(data="b")],
    }
    assert export_bag(Bag(write_bag(topics)), tmp_path / "out").notices == [
        "/camera: left out data where it has over 1,024 elements",
        "/words: left out 2 messages that are no std_msgs/msg/String",
    ]
    assert list(pd.read_csv(tmp_path / "out" / "camera.csv")["width"]) == [2000]
    words = pd.read_csv(tmp_path / "out" / "words.csv")
    assert dict(zip(words["data"], words["log_time"], strict=True)) == {"a": 0, "b": 0.3}


def test_types_that_cannot_be_decoded_are_named(shared_data, tmp_path):
    bags = shared_data / "bags"
    with pytest.raises(InputError, match=r"gives no table.*test_msgs/msg/Arrays"):
        export_bag(Bag(bags / "foxy_cdr_test"), tmp_path / "out")
    result = in_process(
        "bag", "export", bags / "jazzy_service_events_mcap", "--out", tmp_path / "o"
    )
    assert set(result["undecoded"].values()) == {"test_msgs/srv/BasicTypes_Event"}
    assert sum(table["rows"] for table in result["tables"].values()) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--format", "xlsx"], "valid: csv, mat"), (["--topic", "word"], "did you mean '/words'")],
)
def test_a_bad_option_is_named_and_nothing_is_written(write_bag, tmp_path, options, message):
    bag = write_bag({"/words": [String()]})
    with pytest.raises(InputError, match=message):
        in_process("bag", "export", bag, "--out", tmp_path / "out", *options)
    with pytest.raises(InputError, match="never overwritten"):
        in_process("bag", "export", bag, "--out", bag)
    assert list(tmp_path.iterdir()) == [bag]
