import numpy as np
import pytest
from rclpy.serialization import serialize_message

from neuromast.msg import WhiskerDeflections
from neuromast_core.errors import InputError
from tank_trials.bags.channels import installed_channel
from tank_trials.bags.writer import BagWriter
from tank_trials.graph.stamps import SECOND, stamped
from whisker_perception.datasets.bags import MESSAGE, read_deflections

TODAY = 1_700_000_000 * SECOND


def late_to_synchronise(folder, logged):
    channel = installed_channel("/head/deflections", MESSAGE)
    writer = BagWriter(folder, [channel])
    for count in range(1, 51):
        time = count * SECOND // 10
        message = WhiskerDeflections(age=[0.0], deflection=[0.0] * 12)
        payload = serialize_message(stamped(message, time + TODAY * (count > 10)))
        writer.write(channel, logged(time), payload)
    writer.close()
    return folder


def test_a_clock_that_is_set_while_recording_is_corrected_or_refused(tmp_path, caplog):
    time, _ = read_deflections(late_to_synchronise(tmp_path / "a", lambda time: TODAY + time))
    assert time == pytest.approx(np.arange(50) / 10)
    assert "10 stamps were on another clock" in caplog.text
    with pytest.raises(InputError, match=r"was set from 1\.00 s"):
        read_deflections(late_to_synchronise(tmp_path / "b", lambda time: 0))
