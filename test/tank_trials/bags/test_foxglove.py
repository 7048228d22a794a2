import json
import shutil
import subprocess
from collections import defaultdict
from dataclasses import is_dataclass
from pathlib import Path

import numpy as np
import pytest

from tank_trials.bags.decoding import decoder
from tank_trials.bags.reader import Bag

FOXGLOVE = Path(__file__).parent / "foxglove"


def plain(value):
    """As read.cjs prints it."""
    if is_dataclass(value):
        fields = {name: each for name, each in vars(value).items() if name.islower()}
        return {name: plain(each) for name, each in fields.items() if name != "__msgtype__"}
    if isinstance(value, list | np.ndarray):
        return [plain(each) for each in (value if isinstance(value, list) else value.tolist())]
    return json.dumps(value) if isinstance(value, float) and not np.isfinite(value) else value


@pytest.mark.skipif(
    not (shutil.which("node") and (FOXGLOVE / "node_modules").is_dir()),
    reason="needs Node.js, and `npm ci --prefix test/tank_trials/bags/foxglove`",
)
def test_foxgloves_libraries_read_every_value_of_a_run_as_we_do(plume_run):
    bag = Bag(plume_run.bag)
    ours, theirs = defaultdict(list), defaultdict(list)
    for channel, _, payload in sorted(bag.records(), key=lambda record: record[1]):
        ours[channel.topic].append(plain(decoder(channel)(payload)))
    command = ["node", FOXGLOVE / "read.cjs", *bag.files]
    for line in subprocess.check_output(command, text=True, timeout=120).splitlines():
        topic, message = json.loads(
            line, object_hook=lambda o: int(o["digits"]) if "digits" in o else o
        )
        theirs[topic].append(message)
    assert len(theirs["/carl1/pressures"]) == 4500
    assert theirs.keys() == ours.keys()
    for topic, messages in ours.items():
        assert theirs[topic] == messages, topic
