"""Copies of a run whose bags tell of stops, hand control and stalls."""

import shutil

from geometry_msgs.msg import TwistStamped
from rclpy.serialization import serialize_message

from neuromast.msg import GuardState
from tank_trials.analysis.report import analyse
from tank_trials.bags.channels import installed_channel
from tank_trials.bags.reader import Bag
from tank_trials.bags.writer import BagWriter
from tank_trials.graph.stamps import SECOND, nanoseconds, stamped
from tank_trials.runs import Run

ARMED, DISARMED, STOPPED = GuardState.ARMED, GuardState.DISARMED, GuardState.STOPPED


def edited(run, folder, states=(), manual=(), keep=lambda topic, time: True, **facts):
    """The report on a copy whose guard also announced `states`, each (s, state, reason)."""
    [robot] = run.scenario.robots
    copy = Run.open(shutil.copytree(run.folder, folder, ignore=shutil.ignore_patterns("bag")))
    guard = installed_channel(f"/{robot}/guard/state", "neuromast/msg/GuardState")
    hands = installed_channel(f"/{robot}/manual/cmd_vel", "geometry_msgs/msg/TwistStamped")
    added = [(guard, time, GuardState(state=state, reason=why)) for time, state, why in states]
    added += [(hands, time, TwistStamped()) for time in manual]
    records = [
        (guard if channel.topic == guard.topic else channel, time, payload)
        for channel, time, payload in Bag(run.bag).records()
        if keep(channel.topic, time / SECOND)
    ] + [(c, nanoseconds(t), serialize_message(stamped(m, nanoseconds(t)))) for c, t, m in added]
    writer = BagWriter(copy.bag, dict.fromkeys(record[0] for record in records))
    for record in sorted(records, key=lambda record: record[1]):
        writer.write(*record)
    writer.close()
    copy.update(**facts)
    return analyse(copy, copy.scenario)
