"""What every backend of every system offers the rest of the graph."""

from importlib.metadata import entry_points

import numpy as np
import pytest

from live_robots import DRIVER_RATE, live
from neuromast.msg import GuardState
from tank_trials.graph.system import ENTRY_POINT_GROUP, find_system
from trials import seconds

BACKENDS = [
    (system, backend)
    for system in sorted(entry_points(group=ENTRY_POINT_GROUP).names)
    for backend in find_system(system).backends
]
IN_THE_TANK = ("ground_truth", "odometry", "mission")
FRAMELESS = ("servos/state", "joint_states")
AS_THEY_COME = ("pressures", "imu")


def check_topics(lab):
    robot = lab.entry
    known = not robot.real and robot.system != "whisker_head"  # which has no cylinder here
    kinds = ("sensor", "truth") if known else ("sensor",)
    rows = [row for row in robot.kind.topics if row.kind in kinds and row.rate]
    lab.until(lambda: all(len(lab.heard[row.name]) > 5 for row in rows))
    for row in rows:
        heard, rate = lab.heard[row.name], row.rate
        [publisher] = lab.get_publishers_info_by_topic(f"/{lab.robot}/{row.name}")
        assert publisher.topic_type == row.type
        if robot.backend == "external" and row.name in AS_THEY_COME:
            rate = DRIVER_RATE
        by_a_timer = robot.backend != "sim" and row.name in ("servos/state", "deflections")
        period = np.median(np.diff([*map(seconds, heard)]))
        assert period == pytest.approx(1 / rate, rel=0.5 if by_a_timer else 0.002), row.name
        frame = "tank" if row.name in IN_THE_TANK else f"{lab.robot}/base_link"
        assert heard[0].header.frame_id == ("" if row.name in FRAMELESS else frame), row.name


def check_motion(lab):
    assert (lab.latest("guard/state").state == GuardState.ARMED) == (lab.entry.backend == "sim")
    if lab.entry.backend == "sim":
        lab.until(lab.moving)
        assert lab.call("disarm")
        lab.until(lambda: not lab.moving())
    assert lab.stays_at_rest()
    lab.set_off()
    assert lab.call("emergency_stop")
    lab.until(lambda: not lab.moving())
    assert not lab.call("arm")
    assert lab.call("reset_stop")
    assert lab.stays_at_rest()
    lab.set_off()
    lab.nodes["guard"].closed = True  # it hears nothing and does nothing
    lab.until(lambda: not lab.moving())


@pytest.mark.parametrize(("system", "backend"), BACKENDS)
def test_it_gives_its_topics_and_moves_only_while_armed(tmp_path, system, backend):
    with live(tmp_path, system, backend) as lab:
        if backend == "external":
            lab.drive()
        lab.begin()
        check_topics(lab)
        if "guard" in lab.nodes:
            check_motion(lab)
