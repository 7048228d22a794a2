"""`backend: external`, with plain nodes as a lab's drivers."""

import re
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Image, Imu

from live_robots import PLAIN, at_rest, carl_sensors, live, swimmer_sensors
from neuromast.msg import WallContact
from neuromast_core.errors import InputError
from tank_trials.bags.reader import Bag
from tank_trials.graph import external
from tank_trials.graph.stamps import SECOND, stamp_of, stamped
from tank_trials.graph.wiring import QOS, message_class
from tank_trials.replay.original import replay_scenario
from tank_trials.safety import bridge
from tank_trials.trial import run_trial
from trials import scenario

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@pytest.fixture(scope="module", params=PLAIN)
def swum(request, tmp_path_factory):
    """The lab of a trial whose bridge closed while the robot moved."""
    with live(tmp_path_factory.mktemp("swum"), request.param, "external") as lab:
        lab.drive()
        lab.begin()
        lab.set_off()
        lab.until(lambda: sum(not at_rest(plain) for plain in lab.plain) > 25)
        lab.nodes["bridge"].close()
        lab.nodes["bridge"].closed, end = True, time.monotonic() + 0.2
        lab.until(lambda: time.monotonic() > end)
    return lab


def test_the_first_and_the_last_plain_commands_are_rest(swum):
    assert at_rest(swum.plain[0])
    assert at_rest(swum.plain[-1])
    if swum.entry.system == "seamour":
        angles = [max(map(abs, plain.position)) for plain in swum.plain if plain.position]
        assert max(angles) > 0.2
        assert angles[-1] == 0


def test_its_run_replays_to_the_same_commands_and_has_a_report(swum, tmp_path):
    again = run_trial(replay_scenario(swum.run.folder), tmp_path / "again")
    assert again.run.record()["replay"]["differences"] == []
    assert again.run.report_file.is_file()


def test_a_whisker_heads_run_replays(tmp_path):
    with live(tmp_path, "whisker_head", "external") as lab:
        lab.drive()
        lab.begin()
        lab.latest("wake")
    assert np.array(lab.latest("deflections").deflection) == pytest.approx(0.002, abs=1e-4)
    again = run_trial(replay_scenario(lab.run.folder), tmp_path / "again", page=False)
    assert again.run.record()["replay"]["identical"]


def test_a_played_bag_moves_no_external_robot(swum, tmp_path):
    records = list(Bag(swum.run.bag).records())
    assert not [channel for channel, *_ in records if "/driver/" in channel.topic]
    with live(tmp_path, swum.entry.system, "external") as lab:
        lab.drive()
        lab.begin()
        rows = {f"/{lab.robot}/{row.name}": row for row in lab.entry.kind.topics}
        played = [
            (channel.topic, deserialize_message(payload, message_class(rows[channel.topic])))
            for channel, _, payload in records
            if channel.topic in rows
        ]
        for fresh in (False, True):
            for topic, message in played:
                if fresh:
                    stamped(message, time.time_ns())
                lab.send(topic, message, QOS[rows[topic].qos])
                lab.host.executor.spin_once(0)
            assert lab.stays_at_rest(0.1)
            assert not lab.call("arm")
        assert sum(bool(drive.token) for drive in lab.heard["drive"]) > 5
    assert all(map(at_rest, lab.plain))


def test_a_second_publisher_of_the_plain_command_or_a_wrong_clock_disarms(tmp_path, monkeypatch):
    monkeypatch.setattr(bridge, "SILENCE", 1)
    with live(tmp_path, "carl", "external") as lab:
        lab.drive()
        lab.begin()
        lab.set_off()
        second = lab.create_publisher(TwistStamped, "driver/cmd_vel", 1)
        lab.until(lambda: lab.disarmed_for("driver/cmd_vel") and not lab.moving())
        lab.destroy_publisher(second)
        lab.until(lab.moving, lambda: lab.call("arm"))
        lab.sensors = lambda t: {k: v for k, v in carl_sensors(t).items() if "imu" not in k}
        lab.until(
            lambda: lab.disarmed_for("/carl1/sensors/imu; its driver must") and not lab.moving(),
            lambda: lab.send("sensors/imu", stamped(Imu(), time.time_ns() - 3600 * SECOND)),
        )


@pytest.mark.parametrize(
    ("system", "words", "mistake"),
    [
        ("seamour", "no node subscribes to /seamour1/driver/joints .* remap", lambda lab: None),
        ("whisker_head", "no node publishes /head/sensors/image .* remap", lambda lab: None),
        (
            "whisker_head",
            "both publish /head/sensors/image; end one",
            lambda lab: [lab.create_publisher(Image, "sensors/image", 1) for _ in range(2)],
        ),
        (
            "whisker_head",
            "as geometry_msgs/msg/Twist; make it sensor_msgs/msg/Image",
            lambda lab: (
                setattr(lab.nodes["tracker"], "_subscribed", True)
                or lab.create_publisher(Twist, "sensors/image", 1)
            ),
        ),
        ("carl", "make it volatile", lambda lab: lab.hear(*PLAIN["carl"], LATCHED)),
    ],
)
def test_a_faulty_driver_is_named_with_the_fix(tmp_path, monkeypatch, system, words, mistake):
    monkeypatch.setattr(external, "SETTLING", 0.1)
    monkeypatch.setattr(external, "PATIENCE", 0.3)
    with live(tmp_path, system, "external") as lab:
        mistake(lab)
        with pytest.raises(InputError, match=words):
            lab.begin()


def test_carls_wall_contact_is_passed_on_and_its_checks_accept_the_drivers_rate(tmp_path):
    wall = {"sensors/wall_contact": WallContact(touching=True, normal_bearing=1.0)}
    with live(tmp_path, "carl", "external") as lab:
        lab.drive(lambda t: carl_sensors(t) | wall)
        lab.begin()
        lab.until(lambda: len(lab.heard["pitot"]) > 18)
        contact = lab.latest("wall_contact")
        assert (contact.touching, contact.normal_bearing, contact.thrusting) == (True, 1, False)
        assert lab.latest("pitot").depth == pytest.approx(2675 / 9787, abs=0.001)
        lab.sensors = carl_sensors
        lab.until(lambda: not lab.latest("wall_contact").touching)
    checks = {c["subject"]: c for c in lab.run.record()["verdict"]["last_checks"]}
    assert (checks["/carl1/imu"]["finding"], checks["/carl1/imu"]["passed"]) == ("40 Hz", True)


@pytest.mark.parametrize("source", ["odometry", "pose"])
def test_the_swimmer_finds_the_water_still_and_stops_at_its_target(tmp_path, source):
    settings = f"bridge.position_from={source}", "bridge.target=[1, 0.5]"
    with live(tmp_path, "wake_swimmer", "external", *settings) as lab:
        lab.drive(partial(swimmer_sensors, source=source))
        lab.begin()
        lab.set_off()
        lab.until(lambda: len(lab.heard["ambient"]) > 12)
        ambient = lab.latest("ambient")
        assert ambient.centre == pytest.approx([0, 0], abs=0.003)
        swum = 0.05 * (stamp_of(ambient) - lab.began) / SECOND
        assert ambient.goal == pytest.approx([0.5 - swum, 0], abs=0.003)
        assert np.isnan(ambient.left).all()
        assert (ambient.mission, lab.moving()) == (1, True)
        lab.sensors = lambda t: swimmer_sensors(10, source)
        lab.until(lambda: not lab.moving())
        assert lab.latest("mission").time_left == 0


def test_the_manuals_driver_is_driven(tmp_path):
    text = (Path(__file__).parents[1] / "docs/drivers.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], manual := {"__name__": "manual"})
    angles = {}
    with live(tmp_path, "seamour", "external") as lab:
        driver = manual["Servos"](angles.update, angles.clear, context=lab.context)
        lab.host.executor.add_node(driver)
        lab.begin()
        assert lab.call("arm")
        lab.until(lambda: angles.get("left_fore_yaw", 0) > 0.1)
        lab.nodes["bridge"].closed = True  # as if it were killed
        lab.until(lambda: not angles)
        driver.destroy_node()


def test_what_an_external_robot_cannot_do_is_refused(tmp_path):
    with pytest.raises(InputError, match="needs a board"):
        scenario("navigator.onboard=true", backend="external")
    aimless = live(tmp_path, "wake_swimmer", "external", "bridge.target=null")
    with pytest.raises(InputError, match=r"set bridge\.target"), aimless:
        pass
    (tmp_path / "0001.yaml").write_text(
        "{robot: carl1, system: carl, revision: 1, simulated: true}"
    )
    with pytest.raises(InputError, match="measured in simulation"):
        scenario(f"calibration={tmp_path}/0001.yaml", backend="external")
