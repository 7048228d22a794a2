"""A real-time trial of one CARL in this process, which a test drives and watches."""

import time
from collections import defaultdict
from contextlib import contextmanager

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import TwistStamped
from std_srvs.srv import Trigger

from carl_nav.sim.harness import Mishap
from tank_trials.graph.node import TrialNode
from tank_trials.graph.plan import plan_nodes
from tank_trials.graph.stamps import SECOND
from tank_trials.runner.container import contained
from tank_trials.runs import Run
from trials import scenario, seconds

TIMEOUT = 1.0  # s, for the guard and the watchdogs; long enough for a loaded machine
WARN, ERROR = ord(DiagnosticStatus.WARN), ord(DiagnosticStatus.ERROR)
WATCHED = ("pressures", "imu", "wall_contact", "ground_truth", "board/status", "guard/state")


class Puppet(TrialNode):
    """A navigator that repeats whatever `twist` is set to, and is silent for None."""

    def setup(self):
        self.twist = None
        self._commands = self.output("cmd_vel")
        self.listen("pitot", self._on_reading)

    def _on_reading(self, reading):
        if self.twist:
            command = TwistStamped(header=reading.header)
            linear, angular = command.twist.linear, command.twist.angular
            linear.x, linear.y, angular.z = map(float, self.twist)
            self._commands.publish(command)


class Live:
    def __init__(self, host):
        self._host, self.folder = host, host.trial.run.folder
        self.nodes = {node.plan.role: node for node in host.nodes}
        if "world" in self.nodes:
            self.body = self.nodes["world"].robots["carl1"].body
        self.heard = defaultdict(list)
        self._probe = self.nodes["conductor"]
        for topic in (*WATCHED, "/diagnostics"):
            name = topic if topic.startswith("/") else f"/carl1/{topic}"
            self._probe.listen(name, self.heard[topic].append)
        self.until(lambda: self.heard["wall_contact"] and self.heard["guard/state"])

    def until(self, condition, timeout=60):
        deadline = time.monotonic() + timeout
        while not condition():
            assert time.monotonic() < deadline, f"timed out; the board says: {self.said('board')}"
            self._host.executor.spin_once(0.05)

    def wait(self, duration):
        """By the stamps of the truth, which never fall silent."""
        self._reach("ground_truth", self._now() + duration)

    def catch_up(self, topic):
        """On a loaded machine, one topic can lag far behind another."""
        self._reach(topic, self._now())

    def _now(self):
        return self.nodes["guard"].now() / SECOND

    def _reach(self, topic, time):
        self.until(lambda: self.heard[topic] and seconds(self.last(topic)) > time - 1e-3)

    def last(self, topic):
        return self.heard[topic][-1]

    def call(self, service):
        client = self._probe.create_client(Trigger, f"/carl1/{service}")
        self.until(client.service_is_ready)
        answer = client.call_async(Trigger.Request())
        self.until(answer.done)
        return answer.result().success

    def steer(self, twist):
        self.nodes["navigator"].twist = twist

    def thrusting(self):
        return self.last("wall_contact").thrusting

    def motors_run(self):
        return self.last("board/status").duty.any()

    def plug(self, plugged):
        self.body.suffer(Mishap.plugged, plugged)

    def await_frames(self):
        count = len(self.heard["board/status"])
        self.until(lambda: len(self.heard["board/status"]) > count + 1)

    def said(self, role):
        """The messages of a node on /diagnostics, each with its level."""
        lines = (status for array in self.heard["/diagnostics"] for status in array.status)
        return {s.message: ord(s.level) for s in lines if s.name == f"/carl1/{role}"}


@contextmanager
def live(folder, backend, *settings, puppet=True):
    usual = [f"{key}={TIMEOUT}" for key in ("guard.timeout", "plant.watchdog", "board.watchdog")]
    usual += [
        "plant.release=[1, 0.4, 0]",
        "guard.arm_in_simulation=false",
        "checks.end_trial=never",
    ]
    usual += ["replace={navigator: 'live_carl:Puppet'}"] * puppet
    run = Run.create(scenario(*usual, *settings, backend=backend), folder)
    with contained(run, plan_nodes(run.scenario), lock_step=False) as host:
        yield Live(host)
