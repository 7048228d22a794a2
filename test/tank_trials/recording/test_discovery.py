"""One simulated trial in real time, beside a lab's nodes of every sort."""

import time
from collections import Counter
from unittest.mock import patch

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped, Twist
from rclpy.node import Node
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from rosbags.highlevel import AnyReader
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import Bool, Char, Empty, Float64, Int32, String

from neuromast.msg import BoardCommand, GaitState
from neuromast_core.errors import InputError
from plain_nodes import Peer
from tank_trials.bags.channels import installed_channel
from tank_trials.bags.reader import Bag
from tank_trials.graph.plan import plan_nodes
from tank_trials.graph.stamps import SECOND, stamped
from tank_trials.graph.wiring import QOS
from tank_trials.recording import discovery
from tank_trials.replay.original import replay_scenario
from tank_trials.runner.container import contained
from tank_trials.runner.network import ros_context
from tank_trials.runs import Run
from tank_trials.trial import conclude, run_trial
from trials import in_process, messages, scenario

LATCHED, BEST_EFFORT = QOS["latched"], qos_profile_sensor_data
NEVER = {"/carl1/driver/cmd_vel": Twist(), "/carl1/board/command": BoardCommand()}
NEVER["/markers"] = String()
LEFT_OUT = {
    "/camera/image": "sensor_msgs/msg/Image fills a disk quickly; to record it, name it",
    "/sonar/points": "PointCloud2 fills a disk",
    "/lab/switch": "std_msgs/msg/Bool is not installed; source the workspace",
    "/lab/count": "only std_msgs/msg/Int32 is recorded; give std_msgs/msg/String a topic",
    "/carl1/imu": "only sensor_msgs/msg/Imu is recorded",
    "/carl9/driver/cmd_vel": "may move a robot",
    "/camera/typo": "no node published it",
    "/carl1/driver/cmd_vel": "never recorded; take it out of `record`",
}


def all_but_bool(topic, kind, qos):
    return installed_channel(topic, kind.replace("std_msgs/msg/Bool", "lab/msg/Bool"), qos)


def heard_by_recorder(node, topic, subscriptions=1):
    found = node.get_subscriptions_info_by_topic(topic)
    return sum(each.node_name == "recorder" for each in found) >= subscriptions


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    named = "record=[/camera/named, /camera/typo, /carl1/driver/cmd_vel]"
    loaded = scenario(named, "guard.timeout=2", "plant.watchdog=2", "checks.patience=60")
    run = Run.create(loaded, tmp_path_factory.mktemp("lab") / "run")
    with (
        patch.object(discovery, "installed_channel", all_but_bool),
        contained(run, plan_nodes(loaded), lock_step=False) as trial,
        ros_context(isolated=False) as elsewhere,
    ):
        lab = Peer(trial.executor, trial.trial.context, "lab")
        lab.send("/lab/notes", String(data="before"), LATCHED)
        lab.until(lambda: trial.conductor.elapsed > SECOND)
        by_the_wall = stamped(PointStamped(), time.time_ns())
        sent = NEVER | {
            "/lab/count": Int32(),
            "/lab/letter": Char(),
            "/lab/tick": Empty(),
            "/lab/point": by_the_wall,
            "/lab/switch": Bool(),
            "/camera/image": Image(),
            "/camera/named": Image(data=bytes(3000)),
            "/sonar/points": PointCloud2(),
            "/carl9/driver/cmd_vel": Twist(),
        }
        for topic, message in sent.items():
            lab.send(topic, message)
        lab.send("/diagnostics", stamped(DiagnosticArray(), time.time_ns()), BEST_EFFORT)
        mixed = [lab.create_publisher(Float64, "/lab/mixed", 100)]
        lab.until(lambda: heard_by_recorder(lab, "/lab/mixed"))
        mixed += [lab.create_publisher(Float64, "/lab/mixed", q) for q in (LATCHED, BEST_EFFORT)]
        mixed[1].publish(Float64(data=-1.0))
        rival = Node("rival", context=elsewhere)
        rival.create_publisher(String, "/lab/count", 1)
        rival.create_publisher(String, "/carl1/imu", 1)
        recorder = trial.nodes[-1]
        lab.until(lambda: heard_by_recorder(lab, "/lab/mixed", 3))
        lab.until(
            lambda: all(recorder.count_publishers(t) > 1 for t in ("/lab/count", "/carl1/imu"))
        )
        for number, publisher in enumerate(mixed):
            publisher.publish(Float64(data=float(number)))
            publisher.publish(Float64(data=9.0))
        for topic, message in sent.items():
            lab.send(topic, message)
        lab.send("/diagnostics", stamped(DiagnosticArray(), time.time_ns()))
        end = trial.conductor.elapsed + SECOND
        lab.until(lambda: trial.conductor.elapsed > end)
        rival.destroy_node(), lab.destroy_node()
    run.update(outcome="completed")
    return conclude(run, None, page=False)


def test_topics_that_come_early_or_late_are_recorded_with_or_without_a_header(result):
    folder = result.run.folder
    assert [note.data for note in messages(folder, "/lab/notes")] == ["before"]
    assert len(messages(folder, "/camera/named")[-1].data) == 3000
    assert all(messages(folder, f"/lab/{topic}") for topic in ("tick", "letter", "count", "point"))
    assert any(each.header.stamp.sec > 1e9 for each in messages(folder, "/diagnostics"))


def test_publishers_of_any_qos_on_one_topic_are_each_recorded_once(result):
    assert sorted(m.data for m in messages(result.run.folder, "/lab/mixed")) == [
        -1,
        0,
        1,
        2,
        9,
        9,
        9,
    ]


def test_what_is_left_out_is_listed_with_the_fix_and_spoils_no_verdict(result):
    listed = result.run.record()["left_out"]
    assert listed.keys() == LEFT_OUT.keys()
    for topic, reason in LEFT_OUT.items():
        assert reason in listed[topic]
        assert f"Not recorded: {topic}: {listed[topic]}" in result.text
    assert "every check passed" in result.text


def test_a_played_bag_would_reach_no_driver_or_board(result):
    recorded = {channel.topic for channel, _, _ in Bag(result.run.bag).records()}
    assert not recorded & {*NEVER, "/carl9/driver/cmd_vel", "/camera/image", "/roll_call"}


def test_the_bag_keeps_to_simulated_time_and_claims_no_count_of_a_labs_losses(result):
    info = in_process("bag", "info", result.run.folder)
    assert info["start_s"] + info["duration_s"] < 300
    assert [info["details"][t]["lost"] for t in ("/lab/point", "/carl1/pitot")] == [None, 0]
    assert not info["notices"]
    assert [t for _, t, _ in Bag(result.run.bag).records(["/lab/point"])][-1] > SECOND


def test_the_bag_opens_in_rosbags_exports_and_replays(result, tmp_path):
    run = result.run
    with AnyReader([run.bag]) as reader:
        theirs = Counter(
            c.topic for c, _, raw in reader.messages() if reader.deserialize(raw, c.msgtype)
        )
    assert theirs == Counter(channel.topic for channel, _, _ in Bag(run.bag).records())
    in_process("bag", "export", run.folder, "--out", tmp_path / "tables")
    assert (tmp_path / "tables" / "lab_mixed.csv").is_file()
    again = run_trial(replay_scenario(run.folder), tmp_path / "again", page=False)
    assert again.outcome == "completed"
    assert again.run.record()["replay"]["identical"]
    assert "Not recorded" not in again.text


def test_an_external_nodes_topic_is_recorded_though_it_is_not_latched_as_ours_is(tmp_path):
    run = Run.create(scenario("replace.player=external", name="gait"), tmp_path / "run")
    recorder = plan_nodes(run.scenario)[-1]
    with contained(run, [recorder], lock_step=False) as trial:
        player = Peer(trial.executor, trial.trial.context, "player")
        states = player.hear(GaitState, topic := "/seamour1/gait/state")
        state = GaitState(stroke="own")
        player.until(
            lambda: len(states) > 3, lambda: player.send(topic, state, QoSProfile(depth=9))
        )
        player.destroy_node()
    assert messages(run.folder, topic)[0].stroke == "own"


def test_naming_a_topic_makes_a_trial_real_time_and_takes_its_full_name():
    assert not scenario("record=[/camera/image]").steppable
    with pytest.raises(InputError, match="record"):
        scenario("record=[camera/image]")
