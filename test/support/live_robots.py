"""A real-time trial of any system on any backend in this process, with stand-ins for devices."""

import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped, Vector3, Vector3Stamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import FluidPressure, Image, Imu, JointState
from std_srvs.srv import Trigger

from carl_nav.nodes.pressure_topics import TOPICS as PRESSURES
from carl_nav.sim.harness_node import Board as ModelledBoard
from carl_nav.sim.settings import HarnessSettings
from flow_fields.field_file import writing_field
from neuromast.msg import GuardState, ServoState
from plain_nodes import Peer
from seamour_gait.devices.modelled_pca9685 import ModelledPCA9685
from tank_trials.graph.cadence import Cadence
from tank_trials.graph.plan import plan_nodes
from tank_trials.graph.stamps import SECOND, stamped
from tank_trials.graph.wiring import QOS, message_class
from tank_trials.runner.container import contained
from tank_trials.runs import Run
from trials import scenario
from whisker_perception.datasets.tip_tables import write_tips
from whisker_perception.settings import TrackerSettings
from whisker_perception.sim.frames import Renderer, write_video

SCENARIOS = {"carl": "plume", "seamour": "gait", "wake_swimmer": "wake", "whisker_head": "whisker"}
PLAIN = {
    "carl": (TwistStamped, "driver/cmd_vel"),
    "seamour": (JointState, "driver/joints"),
    "wake_swimmer": (TwistStamped, "driver/cmd_vel"),
}
DRIVER_RATE = 40  # Hz, which no table has
PATIENCE = 1.0  # s, for the guard and the watchdogs; long enough for a loaded machine
TIPS = np.array([(x, y) for x in (-0.06, 0.06) for y in np.linspace(-0.075, 0.075, 6)])
SERVOS = Path(__file__).parents[1] / "stored/calibrations/seamour1/0001.servos.yaml"
RNG = np.random.default_rng(0)


class Board(ModelledBoard):
    """The modelled board, where `hardware` expects a real one."""

    settings_model = HarnessSettings


def frame():
    return Renderer(TrackerSettings(), RNG).frame(TIPS - [0, 0.002])


def imu(yaw_rate=0.0):
    force = Vector3(z=RNG.normal(9.8, 0.01))
    return Imu(angular_velocity=Vector3(z=yaw_rate), linear_acceleration=force)


def carl_sensors(_):
    pressures = {topic: FluidPressure(fluid_pressure=RNG.normal(104e3, 2)) for topic in PRESSURES}
    return pressures | {"sensors/imu": imu()}


def swimmer_sensors(t, source="odometry"):
    """It heads along +y at 0.05 m/s through still water, and is at (1, 0) at t = 0."""
    message = Odometry() if source == "odometry" else PoseStamped()
    pose = message.pose.pose if source == "odometry" else message.pose
    pose.position.x, pose.position.y = 1.0, 0.05 * t
    pose.orientation.w = pose.orientation.z = 0.5**0.5
    if source == "odometry":
        message.twist.twist.linear.x = 0.05
    flow = Vector3Stamped(vector=Vector3(x=-0.05))
    return {f"sensors/{source}": message, "sensors/flow": flow, "sensors/imu": imu()}


def sensors_of(system):
    if system == "whisker_head":
        height, width = (pixels := frame()).shape
        image = Image(height=height, width=width, step=width, encoding="mono8")
        image.data.frombytes(pixels.tobytes())
        return lambda _: {"sensors/image": image}
    return {"carl": carl_sensors, "wake_swimmer": swimmer_sensors}.get(system, lambda _: {})


def settings_of(system, backend, folder):
    patient = [f"guard.timeout={PATIENCE}"]
    if system == "carl":
        patient += [f"{role}.watchdog={PATIENCE}" for role in ("plant", "board", "bridge")]
        if backend == "hardware":
            (folder / "agent").write_text("#!/bin/sh\nexec sleep 100\n")
            (folder / "agent").chmod(0o755)
            patient += [f"agent={{program: {folder}/agent, device: /dev/null}}"]
            patient += ["extra={teensy: 'live_robots:Board'}"]
        return [*patient, "plant.release=[1, 0.4, 0]"]
    if system == "seamour":
        measured = [f"servos.calibration={SERVOS}"] * (backend == "hardware")
        return [*patient, f"servos.watchdog={PATIENCE}", *measured]
    if system == "wake_swimmer":
        x, y = np.arange(-4, 12.1, 0.5), np.arange(-4, 4.1, 0.5)
        with writing_field(folder / "stream.nc", x, y, kind="imported", units="D") as writer:
            for moment in (0, 16, 32):
                writer.append(moment, np.ones((len(y), len(x))), np.zeros((len(y), len(x))))
        bridge = f"bridge={{target: [1, 9], watchdog: {PATIENCE}}}"
        return [*patient, bridge, f"plant.field={folder}/stream.nc"]
    write_tips(folder / "rest.csv", np.zeros(1), TIPS[None])
    usual = ["plant.source=null", "estimator.model=paper", f"tracker.rest={folder}/rest.csv"]
    if backend == "hardware":
        write_video(folder / "tips.avi", [frame()] * 60, DRIVER_RATE)
        usual += [f"tracker.camera={folder}/tips.avi"]
    return usual


def at_rest(plain):
    return not plain.position if isinstance(plain, JointState) else plain.twist == Twist()


class Lab(Peer):
    """The operator of a trial, and its drivers on `external`."""

    def __init__(self, host, chip):
        [(self.robot, self.entry)] = host.trial.run.scenario.robots.items()
        super().__init__(host.executor, host.trial.context, "lab", self.robot, host.nodes)
        self.host, self.chip, self.run = host, chip, host.trial.run
        self.nodes = {node.plan.role: node for node in host.nodes}
        self.hear(DiagnosticArray, "/diagnostics")
        for row in self.entry.kind.topics:
            self.hear(message_class(row), row.name, QOS[row.qos])

    def drive(self, sensors=None):
        """Begin to publish `sensors(t)` with best effort, and to take the plain command."""
        self.sensors, self.began = sensors or sensors_of(self.entry.system), time.time_ns()
        samples = Cadence(SECOND // DRIVER_RATE, self.began)

        def publish():
            for stamp in samples.due(time.time_ns()):
                for topic, message in self.sensors((stamp - self.began) / SECOND).items():
                    self.send(topic, stamped(message, stamp), qos_profile_sensor_data)

        self.create_timer(0.5 / DRIVER_RATE, publish)
        if self.entry.system in PLAIN:
            self.plain = self.hear(*PLAIN[self.entry.system], qos_profile_sensor_data)

    def begin(self):
        first = self.entry.kind.topics[0].name
        self.until(lambda: self.host.conductor.everyone_ready() and self.heard[first])

    def call(self, service):
        return self.ask(Trigger, service).success

    def set_off(self):
        assert self.call("arm")
        self.until(self.moving)

    def moving(self):
        """As near to the motors as each backend lets one look."""
        if self.entry.backend == "external":
            return not at_rest(self.plain[-1])
        if self.entry.system == "carl":
            return self.latest("wall_contact").thrusting
        if self.entry.system == "wake_swimmer":
            return self.latest("probe").centre[0] < -0.05
        if self.entry.backend == "sim":
            return self.latest("servos/state").mode != ServoState.OFF
        return any((self.nodes["servos"].chip or self.chip).widths_us())

    def latest(self, topic):
        return self.until(lambda: self.heard[topic])[-1]

    def disarmed_for(self, words):
        state = self.latest("guard/state")
        return state.state == GuardState.DISARMED and words in state.reason

    def stays_at_rest(self, duration=0.3):
        end = time.monotonic() + duration
        self.until(lambda: self.moving() or time.monotonic() > end)
        return not self.moving()


@contextmanager
def live(folder, system, backend, *settings):
    folder.mkdir(exist_ok=True)
    settings = "checks.end_trial=never", *settings_of(system, backend, folder), *settings
    loaded = scenario(*settings, name=SCENARIOS[system], backend=backend)
    run, chip = Run.create(loaded, folder / "run"), ModelledPCA9685(0x40, 25e6)
    with (
        patch("seamour_gait.nodes.servos.raspberry_pi_bus", lambda: chip),
        contained(run, plan_nodes(loaded), lock_step=False) as host,
    ):
        lab = Lab(host, chip)
        try:
            yield lab
        finally:
            lab.sensors = lambda _: {}
            host.executor.remove_node(lab)
            lab.destroy_node()
