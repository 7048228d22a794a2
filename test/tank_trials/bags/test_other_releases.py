import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rclpy.serialization import serialize_message
from rosbags.rosbag1 import Reader, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from sensor_msgs.msg import Imu, Range

from neuromast_core.errors import InputError
from tank_trials.bags.channels import SEPARATOR, Channel, ros_prefixes
from tank_trials.bags.decoding import decoder
from tank_trials.bags.reader import Bag
from tank_trials.bags.writer import BagWriter
from trials import in_process

FILES = Path(__file__).parent / "files"


@pytest.fixture
def exported(tmp_path):
    def exported(bag, *options):
        out = tmp_path / f"{bag.stem}-tables"
        result = in_process("bag", "export", bag, "--out", out, *options)
        assert result["notices"] == []
        return pd.read_csv(*result["tables"])

    return exported


def test_idl_with_includes_is_decoded(exported):
    table = exported(FILES / "idl.mcap")
    assert table[["angle", "force.0", "force.1", "force.2"]].values.tolist() == [[0.5, 1, 2, 3]] * 5


def test_the_idl_that_rosidl_writes_is_decoded():
    def parts(name):
        paths = (Path(prefix, "share", f"{name}.idl") for prefix in ros_prefixes())
        text = next(filter(Path.is_file, paths)).read_text()
        found = {name: f"{SEPARATOR}\nIDL: {name}\n{text}"}
        for included in re.findall(r'#include "(.*)\.idl"', text):
            found |= parts(included)
        return found

    name = "sensor_msgs/msg/Imu"
    channel = Channel("/imu", name, "".join(parts(name).values()), encoding="ros2idl")
    message = decoder(channel)(serialize_message(Imu(linear_acceleration_covariance=[2.0] * 9)))
    assert message.linear_acceleration_covariance.tolist() == [2] * 9


def test_a_type_that_the_bag_does_not_define_is_read_as_the_release_that_fits(exported):
    table = exported(FILES / "humble.db3", "--topic", "/ping/range")
    assert (table["range"].tolist(), "variance" in table) == ([1.25] * 20, False)
    channel, _, payload = next(Bag(FILES / "humble.db3").records())
    assert decoder(channel)(payload).range == 1.25
    assert decoder(channel)(serialize_message(Range(variance=0.5))).variance == 0.5


def test_a_ros_1_bag_is_read_and_recovered_as_ros_2(exported, tmp_path):
    noetic = get_typestore(Stores.ROS1_NOETIC)
    with Reader(FILES / "ros1.bag") as reader:
        truth = [noetic.deserialize_ros1(data, c.msgtype) for c, _, data in reader.messages()]
    assert in_process("bag", "info", FILES / "ros1.bag")["topics"] == {"/bar30": 20}
    table = exported(FILES / "ros1.bag")
    assert table["fluid_pressure"].tolist() == [each.fluid_pressure for each in truth]
    assert table["header.stamp.nanosec"].tolist() == [each.header.stamp.nanosec for each in truth]
    in_process("bag", "recover", FILES / "ros1.bag", "--out", tmp_path / "copy")
    assert exported(tmp_path / "copy").equals(table)


def test_ros_1_messages_in_mcap_are_read(exported, tmp_path):
    with Reader(FILES / "ros1.bag") as reader:
        channel = Channel("/bar30", "sensor_msgs/FluidPressure", reader.connections[0].msgdef.data)
        channel = replace(channel, encoding="ros1msg", serialization="ros1")
        writer = BagWriter(tmp_path / "converted", [channel])
        for _, time, payload in reader.messages():
            writer.write(channel, time, payload)
        writer.close()
    assert exported(tmp_path / "converted").equals(exported(FILES / "ros1.bag"))


@pytest.mark.parametrize("compression", list(Writer.CompressionFormat))
def test_a_split_and_compressed_ros_1_bag_of_a_labs_own_type_is_read(
    exported, tmp_path, compression
):
    name, text = "lab/msg/Fin", "byte OFF=-1\nbyte state\nduration age\nfloat32[] K\n"
    store = get_typestore(Stores.ROS1_NOETIC)
    store.register(get_types_from_msg(text, name))
    age = store.types["builtin_interfaces/msg/Duration"](1, 500_000_000)
    (tmp_path / "day").mkdir()
    for part in (2, 10):
        writer = Writer(tmp_path / "day" / f"run_{part}.bag")
        writer.set_compression(compression)
        with writer:
            payload = store.serialize_ros1(store.types[name](-1, age, np.float32([part])), name)
            writer.write(writer.add_connection("fin", name, typestore=store), part, payload)
    table = exported(tmp_path / "day")
    assert table[["state", "age", "K.0"]].values.tolist() == [[-1, 1.5, 2], [-1, 1.5, 10]]


def test_a_ros_1_bag_that_is_cut_short_is_named(tmp_path):
    (tmp_path / "cut.bag").write_bytes((FILES / "ros1.bag").read_bytes()[:5000])
    with pytest.raises(InputError, match=r"cut\.bag: it was cut off.*rosbag reindex"):
        in_process("bag", "info", tmp_path / "cut.bag")
