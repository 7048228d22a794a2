"""Playing strokes in `sim` and `sil`, as an operator's node sees it, and the driver's faults."""

import time
from collections import defaultdict
from contextlib import ExitStack
from functools import partial

import numpy as np
import pytest
from rclpy.node import Node
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from neuromast.msg import GuardState
from neuromast.srv import PlayStroke
from seamour_gait.joints import FRAME_PERIOD, JOINTS
from seamour_gait.method.slew import Mode
from seamour_gait.method.strokes import Stroke
from seamour_gait.system import TOPICS
from tank_trials.graph.node import TrialNode
from tank_trials.graph.plan import DIAGNOSTICS, plan_nodes
from tank_trials.graph.stamps import nanoseconds
from tank_trials.graph.wiring import QOS, message_class
from tank_trials.runner.container import contained
from tank_trials.runs import Run
from trials import scenario, seconds

pytest.importorskip("adafruit_pca9685")

BEAT = Stroke(period=0.9, joints={"yaw": ((0, 0), (0.05, 0), (0.45, 100), (0.85, 0), (0.9, 0))})
PATIENT = ("servos.watchdog=2", "guard.timeout=5")  # so that a loaded machine trips nothing
YAW = JOINTS.index("left_fore_yaw")


class Rig:
    def __init__(self, host):
        self.host, self.heard = host, defaultdict(list)
        self.nodes = {node.plan.role: node for node in host.nodes}
        self.operator = Node("operator", namespace="seamour1", context=host.trial.context)
        for topic in (*TOPICS, DIAGNOSTICS):
            hear = partial(list.append, self.heard[topic.name])
            self.operator.create_subscription(
                message_class(topic), topic.name, hear, QOS[topic.qos]
            )
        host.executor.add_node(self.operator)
        while not host.conductor.everyone_ready():
            host.executor.spin_once(0.05)
        self.until(lambda: len(self.heard["servos/state"]) > 5 and self.heard["ground_truth"])

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            if self.host.trial.lock_step:
                self.host.conductor.advance(nanoseconds(0.02))
                self.host.settle()
            self.host.executor.spin_once(0 if self.host.trial.lock_step else 0.05)

    def frames(self, count):
        end = len(self.heard["servos/state"]) + count
        self.until(lambda: len(self.heard["servos/state"]) >= end)

    def call(self, service, request=None):
        client = self.operator.create_client(PlayStroke if request else Trigger, service)
        future = client.call_async(request or Trigger.Request())
        while not future.done():
            self.host.executor.spin_once(0.05)
        return future.result()

    def arm_until_the_flipper_is_out(self):
        assert self.call("arm").success
        self.until(lambda: self.state.commanded[YAW] > 1.2)

    @property
    def state(self):
        return self.heard["servos/state"][-1]

    @property
    def true_yaw(self):
        return np.array([joints.position[YAW] for joints in self.heard["joint_states"]])


@pytest.fixture
def rig(tmp_path):
    BEAT.save(tmp_path / "beat.yaml")
    with ExitStack() as stack:

        def build(backend, *settings, name="gait"):
            usual = ["guard.arm_in_simulation=false", "checks.end_trial=never"]
            if name == "gait":
                usual += ["player.cycles=null", f"player.stroke={tmp_path / 'beat.yaml'}"]
            loaded = scenario(*usual, *settings, name=name, backend=backend, duration=600)
            run = Run.create(loaded, tmp_path / "run")
            plans = plan_nodes(loaded)
            built = Rig(stack.enter_context(contained(run, plans, lock_step=backend == "sim")))
            stack.callback(built.operator.destroy_node)
            built.leave = stack.close
            return built

        yield build


def test_the_pilot_passes_its_check_and_swims_through_the_real_driver(rig):
    rig = rig("sil", *PATIENT, "pilot.timeout=5", name="cruise")
    assert not rig.state.commanded.any()
    rig.arm_until_the_flipper_is_out()
    rig.until(lambda: rig.true_yaw.max() > 1)
    assert rig.call("disarm").success
    rig.until(lambda: not any(rig.nodes["servos"].chip.widths_us()))


@pytest.mark.parametrize("backend", ["sim", "sil"])
def test_strokes_are_played_and_stopped_on_request(rig, backend):
    rig = rig(backend, *PATIENT, "player.cycles=2")
    start = rig.heard["ground_truth"][0].pose.pose.position
    assert "arm first" in rig.call("gait/start", PlayStroke.Request()).message

    rig.arm_until_the_flipper_is_out()
    rig.until(lambda: not rig.heard["gait/state"][-1].playing)
    rig.frames(5)
    truth = rig.heard["ground_truth"][-1]
    assert [event.cycle for event in rig.heard["gait/state"]] == [1, 2, 2]
    assert (truth.header.frame_id, truth.child_frame_id) == ("tank", "seamour1/base_link")
    assert truth.pose.pose.position.x > start.x + 0.01
    assert 1 < rig.true_yaw.max() < np.radians(100.5)

    refusal = rig.call("gait/start", PlayStroke.Request(stroke="d"))
    assert (refusal.success, "unknown stroke 'd'" in refusal.message) == (False, True)
    assert rig.call("gait/start", PlayStroke.Request(stroke="a", cycles=100)).success
    rig.until(lambda: rig.state.commanded[YAW] > 1.2)
    assert rig.heard["gait/state"][-1].stroke == "a"
    assert rig.call("gait/stop").success
    rig.until(lambda: not rig.heard["gait/state"][-1].playing and not rig.state.commanded.any())
    assert rig.state.mode == Mode.FOLLOWING

    assert rig.call("gait/start", PlayStroke.Request(cycles=100)).success
    rig.until(lambda: rig.state.commanded[YAW] > 1.2)
    assert rig.call("emergency_stop").success
    rig.until(lambda: rig.state.mode == Mode.OFF and abs(rig.true_yaw[-1]) < 0.01)
    assert not rig.heard["gait/state"][-1].playing


@pytest.mark.parametrize("killed", ["player", "guard"])
def test_servos_are_at_neutral_half_a_second_after_the_last_command(rig, killed):
    rig = rig("sim")
    rig.arm_until_the_flipper_is_out()
    rig.until(lambda: rig.state.commanded[YAW] > 1.6)
    rig.nodes[killed].closed = True
    rig.until(lambda: rig.state.mode == Mode.OFF)
    last = max(seconds(command) for command in rig.heard["drive"] if command.follow)
    moving = [seconds(joints) for joints in rig.heard["joint_states"] if joints.position[YAW]]
    assert 0.3 < moving[-1] - last <= 0.46
    rig.nodes[killed].closed = False
    rig.frames(30)
    assert not rig.heard["gait/state"][-1].playing
    assert not rig.state.commanded.any()


def test_an_i2c_error_stops_the_gait_and_shows_on_diagnostics_until_it_is_armed_again(rig):
    rig = rig("sil", *PATIENT)
    chip = rig.nodes["servos"].chip
    rig.arm_until_the_flipper_is_out()
    chip.answering = False

    def faults():
        return [m.status[0] for m in rig.heard["/diagnostics"] if "I²C" in m.status[0].message]

    rig.until(lambda: faults() and not rig.heard["gait/state"][-1].playing)
    assert (faults()[0].name, faults()[0].level) == ("/seamour1/servos", faults()[0].ERROR)
    assert any(chip.widths_us())
    chip.answering = True
    rig.until(lambda: not rig.heard["servos/pulses"][-1].width_us.any())
    rig.frames(5)
    assert rig.state.mode == Mode.FAULT
    rig.call("disarm")
    rig.until(lambda: not rig.state.armed)
    rig.call("arm")
    rig.until(lambda: rig.heard["gait/state"][-1].playing and any(chip.widths_us()))


@pytest.mark.parametrize("way", ["commands stop", "exit"])
def test_the_driver_goes_to_neutral_and_then_off_with_whole_pulses(rig, way):
    rig = rig("sil", *PATIENT, *["servos.watchdog=0.5"] * (way == "commands stop"))
    chip = rig.nodes["servos"].chip
    rig.arm_until_the_flipper_is_out()
    if way == "exit":
        rig.leave()
    else:
        rig.nodes["guard"].closed = True
        rig.until(lambda: rig.state.mode == Mode.OFF)
    assert not any(chip.widths_us())
    widths = np.array([frame[YAW] for frame in chip.frames if frame[YAW]])
    assert widths.max() > 1600
    assert (widths.min(), widths[-1]) == pytest.approx((1000, 1000), abs=2.5)


@pytest.mark.parametrize("stalled", ["player", "guard", "everything"])
def test_after_a_stall_real_servos_never_jump_and_move_only_when_armed_again(rig, stalled):
    rig = rig("sil", "servos.watchdog=0.3")
    rig.arm_until_the_flipper_is_out()
    if stalled == "everything":
        time.sleep(1)
    else:
        rig.nodes[stalled].closed = True
    rig.until(lambda: rig.state.mode == Mode.OFF)
    rig.nodes["player"].closed = rig.nodes["guard"].closed = False
    off = len(rig.heard["servos/state"])
    rig.frames(15)
    assert {state.mode for state in rig.heard["servos/state"][off:]} == {Mode.OFF}
    assert rig.heard["guard/state"][-1].state == GuardState.DISARMED
    angles = np.degrees([state.commanded for state in rig.heard["servos/state"]])
    assert np.abs(np.diff(angles, axis=0)).max() <= 390 * 2 * FRAME_PERIOD  # the servos' speed
    rig.arm_until_the_flipper_is_out()


def test_a_wall_clock_that_steps_an_hour_disarms_and_is_not_caught_up(rig, monkeypatch):
    rig = rig("sil", *PATIENT)
    rig.arm_until_the_flipper_is_out()
    now, before = TrialNode.now, len(rig.heard["ground_truth"])
    monkeypatch.setattr(TrialNode, "now", lambda node: now(node) + nanoseconds(3600))
    rig.until(lambda: seconds(rig.heard["ground_truth"][-1]) > time.time() + 3599)
    assert len(rig.heard["ground_truth"]) - before < 250
    rig.until(lambda: "clock jumped" in rig.heard["guard/state"][-1].reason)
    assert rig.call("emergency_stop").success


def test_the_guard_keeps_angles_in_range_and_refuses_malformed_commands(rig):
    guard = rig("sim").nodes["guard"]

    def limited(names, *points):
        points = [JointTrajectoryPoint(positions=point) for point in points]
        return guard.limited(JointTrajectory(joint_names=names, points=points))

    allowed = limited(["head_yaw", "left_fore_yaw"], [0.5, 9.0]).position
    assert {JOINTS[i]: allowed[i] for i in np.flatnonzero(allowed)} == pytest.approx(
        {"head_yaw": 0.5, "left_fore_yaw": np.radians(100)}
    )
    assert limited(["head_yaw"], [np.nan]) is None
    assert limited(["neck"], [0.1]) is None
    assert limited(["head_yaw"], [0.1, 0.2]) is None
    assert limited(["head_yaw"], [0.1], [0.2]) is None
