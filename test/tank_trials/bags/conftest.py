import hashlib

import pytest
from rclpy.serialization import serialize_message

from tank_trials.bags.channels import installed_channel
from tank_trials.bags.writer import BagWriter


@pytest.fixture
def write_bag(tmp_path):
    """From ROS messages by topic, a tenth of a second apart."""

    def write(topics, name="bag"):
        channels = {
            topic: installed_channel(topic, f"{kind.__module__.split('.')[0]}/msg/{kind.__name__}")
            for topic, messages in topics.items()
            for kind in [type(messages[0])]
        }
        writer = BagWriter(tmp_path / name, channels.values())
        for topic, messages in topics.items():
            for index, message in enumerate(messages):
                if message is not None:
                    raw = message if isinstance(message, bytes) else serialize_message(message)
                    writer.write(channels[topic], index * 100_000_000, raw)
        writer.close()
        return tmp_path / name

    return write


@pytest.fixture
def fingerprint():
    return lambda folder: {
        path.name: hashlib.sha256(path.read_bytes()).digest() for path in folder.iterdir()
    }
