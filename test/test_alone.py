"""Every role as an ordinary node, with a namespace, a remap and parameters, and no trial."""

import os
import re
import signal
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import rclpy
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TwistStamped, Vector3
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import FluidPressure, Image, Imu, JointState
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from carl_nav.nodes.pressure_topics import TOPICS as PRESSURE_TOPICS
from neuromast import msg
from neuromast.srv import SetToken
from neuromast_core.errors import InputError
from plain_nodes import Executors, Peer
from tank_trials.graph.stamps import SECOND, set_time, stamped
from tank_trials.runner.network import ros_context
from tank_trials.standalone import build, executables
from trials import seconds, speed, start
from whisker_perception.datasets.tip_tables import write_tips
from whisker_perception.settings import TrackerSettings
from whisker_perception.sim.frames import Renderer

RNG = np.random.default_rng(0)
SCALE = {"diameter": 0.2, "stream": 0.1}
TIPS = np.array([(x, y) for x in (-0.06, 0.06) for y in np.linspace(-0.075, 0.075, 6)])
JET = 998 * 0.4**2 / (2 * 0.25)  # Pa at 0.4 m/s, by the paper's eq. 2 with C² = 0.25


class Stack(Executors):
    """Nodes in /lab/left, each started with its own arguments, beside a plain one."""

    def __init__(self, stack, folder):
        super().__init__(stack)
        self._folder = folder
        self.peer = Peer(
            self, stack.enter_context(ros_context(isolated=False)), namespace="lab/left"
        )

    def start(self, executable, parameters, *arguments):
        file = self._folder / f"{executable}.yaml"
        file.write_text(yaml.safe_dump({"/**": {"ros__parameters": {"seed": 1} | parameters}}))
        words = ["--ros-args", "-r", "__ns:=/lab/left", "--params-file", str(file), *arguments]
        context = rclpy.Context()
        rclpy.init(args=words, context=context, signal_handler_options=SignalHandlerOptions.NO)
        self._stack.callback(context.try_shutdown)
        node = build(executable, context)
        self.add_node(node)
        self._stack.callback(node.release)
        self._stack.callback(node.close)
        return node


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:
        yield Stack(stack, tmp_path)


def pressures(step):
    """A second of still water, and then a jet under the left pair."""
    noise, jet = RNG.normal(104_000, 0.5, (2, 4)), [0, JET * (step > 100), 0, 0]
    return msg.PitotPressures(exposed=(noise[0] + jet).astype("f4"), shielded=noise[1].astype("f4"))


def twist(forward):
    command = TwistStamped()
    command.twist.linear.x = forward
    return command


def odometry():
    message = Odometry()
    message.twist.twist.linear.x = 0.05
    return message


def picture():
    frame = Renderer(TrackerSettings(), RNG).frame(TIPS - [0, 0.002])
    height, width = frame.shape
    return Image(height=height, width=width, step=width, encoding="mono8", data=frame.tobytes())


def street(folder):
    from flow_fields.field_file import writing_field

    x, y = np.arange(-4, 12.1, 0.5), np.arange(-4, 4.1, 0.5)
    with writing_field(folder / "stream.nc", x, y, kind="imported", units="D") as writer:
        for moment in (0, 16, 32):
            writer.append(moment, np.ones((len(y), len(x))), np.zeros((len(y), len(x))))


def agent(folder):
    (folder / "agent").write_text("#!/bin/sh\nexec sleep 100\n")
    (folder / "agent").chmod(0o755)


class Case(NamedTuple):
    parameters: dict
    output: str
    kind: type
    right: object
    """Whether a message on the output is what those parameters and inputs should give."""
    inputs: object = lambda step: {}
    period: float | None = None
    """s between the inputs' stamps; by default they are the wall clock's."""
    files: object = lambda folder: None


def at(*place):
    return lambda truth: np.allclose(
        [truth.pose.pose.position.x, truth.pose.pose.position.y], place, atol=0.02
    )


def guard(limit):
    return Case(
        {"max_speed": limit, "max_turn_rate": 1, "timeout": 2},
        *("drive", msg.GuardedTwist, lambda drive: speed(drive) == pytest.approx(limit)),
        lambda step: {"cmd_vel": twist(5.0)},
    )


AHEAD = {"mission": 1, "goal": [1.0, 0.0], "time_left": 30.0, "centre": [-0.1, 0.0]}
ROLES = {
    "carl_plant": Case({"release": [1.0, 0.7, 0.0]}, "ground_truth", Odometry, at(1, 0.7)),
    "carl_harness": Case({"plant.release": [2.0, 0.5, 0.0]}, "ground_truth", Odometry, at(2, 0.5)),
    "carl_agent": Case(
        {"device": "/dev/null", "program": "./agent"},
        *("/diagnostics", DiagnosticArray, lambda array: array.status[0].name == "/lab/left/agent"),
        files=agent,
    ),
    "carl_board": Case(
        {"max_depth": 0.9, "min_battery": 3.3},
        *("imu", Imu, lambda imu: imu.header.frame_id == "lab/left/base_link"),
        lambda step: {"board/frame": msg.BoardFrame(stamp=time.time_ns(), sequence=step)},
    ),
    "carl_bridge": Case(
        {"watchdog": 1},
        *("imu", Imu, lambda imu: imu.header.frame_id == "lab/left/base_link"),
        lambda step: {"sensors/imu": Imu()},
    ),
    "carl_pitot": Case(
        {"coefficient_squared": 0.25},
        *("pitot", msg.PitotReading, lambda reading: abs(reading.speed[1] - 0.4) < 0.001),
        lambda step: {"pressures": pressures(step)},
        period=0.01,
    ),
    "carl_navigator": Case(
        {"speed": 0.1},
        *("cmd_vel", TwistStamped, lambda c: c.twist.linear.y == pytest.approx(0.1 * 0.75**0.5)),
        lambda step: {"pitot": msg.PitotReading(dynamic_pressure=[0.0, 90.0, 0.0, 0.0])},
    ),
    "carl_guard": guard(0.12),
    "seamour_plant": Case(
        {"release": [3.0, 1.0, -1.0], "water.tank": [9, 2]}, "ground_truth", Odometry, at(3, 1)
    ),
    "seamour_servos": Case(
        {"backend": "sil", "robot": "seamour"},
        *("servos/state", msg.ServoState, lambda state: not state.armed),
    ),
    "seamour_bridge": Case(
        {"robot": "seamour"},
        *("driver/joints", JointState, lambda plain: len(plain.name) == 14 and not plain.position),
    ),
    "seamour_player": Case(
        {"robot": "seamour", "stroke": "a"},
        *("joint_command", JointTrajectory, lambda command: max(command.points[0].positions) > 0.3),
        lambda step: {"servos/state": msg.ServoState(armed=True, mode=msg.ServoState.FOLLOWING)},
        period=0.02,
    ),
    "seamour_pilot": Case(
        {"robot": "seamour"},
        *("joint_command", JointTrajectory, lambda command: max(command.points[0].positions) > 0.1),
        lambda step: {
            "imu": Imu(linear_acceleration=Vector3(z=RNG.normal(9.8, 0.02))),
            "pressure": FluidPressure(fluid_pressure=110_000.0),
            "servos/state": msg.ServoState(armed=True, mode=msg.ServoState.FOLLOWING),
        },
        period=0.02,
    ),
    "seamour_helm": Case(
        {"speed": 0.21},
        *("cmd_vel", TwistStamped, lambda command: speed(command) == pytest.approx(0.21)),
        lambda step: {"servos/state": msg.ServoState()},
    ),
    "seamour_guard": Case(
        {"robot": "seamour", "timeout": 2},
        *("drive", msg.GuardedJoints, lambda d: np.degrees(d.position.max()) == pytest.approx(100)),
        lambda step: {
            "joint_command": JointTrajectory(
                joint_names=["left_fore_yaw"], points=[JointTrajectoryPoint(positions=[9.0])]
            )
        },
    ),
    "wake_swimmer_plant": Case(
        {"field": "stream.nc", "stream": 0.2},
        *("ground_truth", Odometry, lambda truth: abs(speed(truth.twist) - 0.2) < 0.001),
        files=street,
    ),
    "wake_swimmer_bridge": Case(
        SCALE | {"target": [1.0, 2.0]},
        *("odometry", Odometry, lambda given: speed(given.twist) == pytest.approx(0.05)),
        lambda step: {"sensors/odometry": odometry()},
    ),
    "wake_swimmer_compensation": Case(
        SCALE | {"odometry_delay": 0},
        *("ambient", msg.AmbientFlow, lambda ambient: abs(ambient.centre[0] - 0.08) < 1e-6),
        lambda step: {
            "odometry": odometry(),
            "mission": msg.WakeMission(number=1, time_left=30.0),
            "probe": msg.ProbeFlow(centre=[0.03, 0.0]),
        },
        period=0.1,
    ),
    "wake_swimmer_observer": Case(
        SCALE | {"sensing": "centre"},
        *("lateral", msg.LateralFlow, lambda lateral: np.allclose(lateral.left, [-0.1, 0])),
        lambda step: {"ambient": msg.AmbientFlow(**AHEAD)},
        period=0.1,
    ),
    "wake_swimmer_controller": Case(
        SCALE | {"stream": 0.2, "sensing": "pursuit"},
        *("cmd_vel", TwistStamped, lambda command: speed(command) == pytest.approx(0.95 * 0.2)),
        lambda step: {"ambient": msg.AmbientFlow(**AHEAD), "lateral": msg.LateralFlow()},
        period=0.05,
    ),
    "wake_swimmer_guard": guard(0.07),
    "whisker_head_plant": Case(
        {"source": "null", "lost": [2]},
        *("deflections", msg.WhiskerDeflections),
        lambda batch: np.isnan(batch.deflection[:3]).tolist() == [False, True, False],
    ),
    "whisker_head_tracker": Case(
        {"topic": "image", "rest": "rest.csv"},
        *("deflections", msg.WhiskerDeflections, lambda b: np.allclose(b.deflection, 0.002, 0.03)),
        lambda step: {"image": picture()},
        files=lambda folder: write_tips(folder / "rest.csv", np.zeros(1), TIPS[None]),
    ),
    "whisker_head_estimator": Case(
        {"model": "paper"},
        *(
            "wake",
            msg.WakeDetection,
            lambda detection: detection.state == detection.WAKE,
        ),  # as `paper` always
        lambda step: {
            "deflections": msg.WhiskerDeflections(
                age=np.arange(25)[::-1] / 25, deflection=RNG.normal(0, 1e-6, 25 * 12)
            )
        },
        period=1,
    ),
}


def test_the_table_and_the_colcon_build_have_every_role():
    short = {role.name for _, role in executables().values()}
    assert ROLES.keys() == executables().keys() - short
    cmake = (Path(__file__).parents[1] / "cmake/executables.cmake").read_text()
    assert set(re.search(r"set\(roles([^)]*)", cmake)[1].split()) == executables().keys()


@pytest.mark.parametrize("name", ROLES)
def test_a_role_runs_alone(lab, tmp_path, name):
    case, steps = ROLES[name], count(1)
    case.files(tmp_path)
    lab.start(name, case.parameters, "-r", f"{case.output}:=renamed")
    heard = lab.peer.hear(case.kind, "renamed")
    if name.endswith("guard"):
        lab.peer.create_service(SetToken, "actuator/set_token", lambda _, taken: taken)
        lab.peer.until(lambda: lab.peer.ask(Trigger, "arm").success)

    def feed():
        step = next(steps)
        stamp = round((100 + step * case.period) * SECOND) if case.period else time.time_ns()
        for topic, message in case.inputs(step).items():
            lab.peer.send(topic, stamped(message, stamp) if hasattr(message, "header") else message)

    lab.peer.until(lambda: any(map(case.right, heard)), feed)


def test_the_command_runs_pitot_on_fluid_pressures_and_logs_a_dead_sensor(lab):
    parameters = ("-p", "coefficient_squared:=0.25", "-p", "tare:=[0, 0, 0, 0]")
    remaps = ("-r", "__ns:=/lab/left", "-r", "pitot:=flow", "-r", "pressure/left_exposed:=/tip")
    heard, steps = lab.peer.hear(msg.PitotReading, "flow"), count(200)

    def feed():
        sample = pressures(step := next(steps))
        for topic, value in zip(
            PRESSURE_TOPICS[1:], [*sample.exposed[1:], *sample.shielded], strict=True
        ):
            message = stamped(FluidPressure(fluid_pressure=float(value)), step * SECOND // 100)
            lab.peer.send(
                topic.replace("pressure/left_exposed", "/tip"), message, qos_profile_sensor_data
            )

    with start("node", "pitot", "--ros-args", *remaps, *parameters) as node:
        try:
            lab.peer.until(lambda: len(heard) > 4, feed)
        finally:
            os.kill(node.pid, signal.SIGINT)
        assert (
            "[lab.left.pitot]: the front exposed sensor is dead" in node.communicate(timeout=30)[1]
        )
    assert node.returncode == 0
    assert heard[-1].speed[1] == pytest.approx(0.4, abs=0.002)


def test_the_player_guard_and_driver_work_together_and_limits_change_only_while_disarmed(lab):
    robot = {"robot": "seamour", "backend": "sil"}
    lab.start("player", robot)
    lab.start("seamour_guard", robot | {"timeout": 5})
    chip = lab.start("servos", robot | {"watchdog": 2}).chip
    timeout = [Parameter("timeout", value=4.0).to_parameter_msg()]
    states = lab.peer.hear(msg.ServoState, "servos/state")
    lab.peer.until(lambda: len(states) > 5)
    assert not any(chip.widths_us())
    assert (
        lab.peer.ask(SetParameters, "guard/set_parameters", parameters=timeout)
        .results[0]
        .successful
    )
    lab.peer.until(lambda: lab.peer.ask(Trigger, "arm").success)
    lab.peer.until(lambda: np.abs(states[-1].commanded).max() > 0.5)
    [refusal] = lab.peer.ask(SetParameters, "guard/set_parameters", parameters=timeout).results
    assert "only while the robot is disarmed" in refusal.reason
    assert lab.peer.ask(Trigger, "emergency_stop").success
    lab.peer.until(lambda: not any(chip.widths_us()))


def test_a_node_follows_simulated_time(lab):
    lab.start("carl_plant", {"release": [1, 1, 0], "use_sim_time": True})
    heard, clock = lab.peer.hear(Odometry, "ground_truth"), Clock()
    set_time(clock.clock, SECOND // 2)
    lab.peer.until(lambda: len(heard) == 5, lambda: lab.peer.send("/clock", clock))
    assert list(map(seconds, heard)) == [0.1, 0.2, 0.3, 0.4, 0.5]


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("pitot", {"averging": 1}, "unknown parameter 'averging'; did you mean 'averaging'"),
        ("pitot", {"averaging": 9}, "averaging: Input should be less than or equal to 5"),
        ("navigator", {"survey.revist": 1}, "did you mean 'revisit'"),
        ("navigator", {"policy": "survey"}, "give survey.release and spacing"),
        ("carl_guard", {"max_speed": 0.1}, "give max_turn_rate"),
        ("seamour_guard", {}, "robot: a value is required"),
        ("servos", {"robot": "seamour"}, "real servos need a measured calibration"),
        ("guard", {}, "name one of carl_guard, seamour_guard, wake_swimmer_guard"),
        ("pitto", {}, "did you mean 'pitot'"),
    ],
)
def test_a_node_with_a_wrong_parameter_does_not_start(lab, name, parameters, message):
    with pytest.raises(InputError, match=message):
        lab.start(name, parameters)
