"""The guard and the actuator's interlock, judged by whether the simulated robot moves."""

from contextlib import ExitStack

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_srvs.srv import Trigger

from neuromast.msg import GuardedTwist, GuardState
from tank_trials.graph.plan import plan_nodes
from tank_trials.graph.stamps import nanoseconds, stamped
from tank_trials.runner.container import contained
from tank_trials.runs import Run
from trials import scenario, speed


class Rig:
    """A lock-step trial whose navigator is the test, watched by a node from outside it."""

    def __init__(self, host):
        self.host = host
        self.nodes = {node.plan.role: node for node in reversed(host.nodes)}
        self.stranger = Node("stranger", context=host.trial.context)
        self.truth, self.faults = [], set()
        self.stranger.create_subscription(Odometry, "/carl1/ground_truth", self.truth.append, 99)
        self.stranger.create_subscription(DiagnosticArray, "/diagnostics", self._note, 99)
        self.states = []
        self.stranger.create_subscription(
            GuardState, "/carl1/guard/state", lambda state: self.states.append(state.reason), 99
        )
        host.executor.add_node(self.stranger)
        while not host.conductor.everyone_ready():
            host.executor.spin_once(0.05)

    def _note(self, message):
        self.faults |= {status.message for status in message.status if status.message != "ok"}

    def step(self):
        self.host.conductor.advance(nanoseconds(0.1))
        self.host.settle()

    def speeds(self, steps, forward=0.2, age=0.0):
        """Commands it at each step, unless `forward` is None, and gives how fast it truly went."""
        self.truth.clear()
        for _ in range(steps):
            if forward is not None:
                command = TwistStamped()
                command.twist.linear.x = forward
                stamp = self.host.conductor.elapsed - nanoseconds(age)
                self.nodes["navigator"].commands.publish(stamped(command, stamp))
                self.host.settle()
            self.step()
        while len(self.truth) < steps:
            self.host.executor.spin_once(0.05)
        return [round(speed(odometry.twist), 6) for odometry in self.truth]

    def call(self, service, robot="/carl1"):
        client = self.stranger.create_client(Trigger, f"{robot}/{service}")
        future = client.call_async(Trigger.Request())
        while not future.done():
            self.host.executor.spin_once(0.05)
        self.host.settle()
        return future.result()


@pytest.fixture
def rig(tmp_path):
    with ExitStack() as stack:

        def build(*settings):
            loaded = scenario(
                "replace.navigator=own_nodes:Puppet",
                "plant={release: [1, 0.3, 0], speed_error: 0, carried: false}",
                *settings,
            )
            run = Run.create(loaded, tmp_path / "run")
            built = Rig(stack.enter_context(contained(run, plan_nodes(loaded), lock_step=True)))
            built.speeds(20, forward=None)
            return built

        yield build


def test_a_disarmed_robot_moves_only_once_armed_and_until_disarmed(rig):
    robot = rig("guard.arm_in_simulation=false")
    assert robot.speeds(3) == [0, 0, 0]
    assert robot.call("arm").success
    assert robot.speeds(3) == [0.2, 0.2, 0.2]
    assert robot.call("disarm").success
    assert robot.speeds(3) == [0, 0, 0]


def test_the_emergency_stop_latches_until_it_is_reset_and_armed_again(rig):
    robot = rig()
    assert robot.speeds(1) == [0.2]
    robot.call("emergency_stop")
    robot.call("disarm")
    assert "latched" in robot.call("arm").message
    assert robot.speeds(2) == [0, 0]
    robot.call("reset_stop")
    assert robot.speeds(2) == [0, 0]
    assert robot.call("arm").success
    assert robot.speeds(1) == [0.2]


def test_speed_is_limited(rig):
    assert rig("guard.max_speed=0.1").speeds(1, forward=5.0) == [0.1]


def test_a_command_that_is_not_finite_stops_the_robot(rig):
    robot = rig()
    assert robot.speeds(1) + robot.speeds(2, forward=float("nan")) == [0.2, 0, 0]
    assert "not finite" in robot.faults.pop()


@pytest.mark.parametrize("age", [1.0, -1.0])
def test_commands_from_the_past_or_the_future_are_dropped(rig, age):
    robot = rig()
    assert robot.speeds(3, age=age) == [0, 0, 0]
    assert "stale" in robot.faults.pop()


def test_the_guard_stops_the_robot_when_commands_stop(rig):
    robot = rig("plant.watchdog=10")
    assert robot.speeds(1) + robot.speeds(6, forward=None) == [0.2] * 5 + [0, 0]


def test_the_actuators_watchdog_stops_it_when_the_guard_is_dead(rig):
    robot = rig()
    assert robot.speeds(1) == [0.2]
    robot.nodes["guard"].closed = True
    assert robot.speeds(6) == [0.2] * 4 + [0, 0]


@pytest.mark.parametrize(("topic", "kind"), [("cmd_vel", TwistStamped), ("drive", GuardedTwist)])
def test_a_publisher_that_the_scenario_does_not_name_disarms(rig, topic, kind):
    robot = rig()
    assert robot.speeds(1) == [0.2]
    robot.stranger.create_publisher(kind, f"/carl1/{topic}", 1)
    assert robot.speeds(2) == [0, 0]
    assert f"/stranger publishes on /carl1/{topic}" in robot.call("arm").message


@pytest.mark.parametrize(("armed", "token"), [("true", 12345), ("true", 0), ("false", 0)])
def test_the_actuator_drops_commands_without_the_current_token(rig, armed, token):
    robot = rig(f"guard.arm_in_simulation={armed}")
    forged = GuardedTwist(token=token)
    forged.twist.linear.x = 0.2
    robot.nodes["guard"].output("drive").publish(stamped(forged, robot.host.conductor.elapsed))
    robot.host.settle()
    assert robot.speeds(2, forward=None) == [0, 0]


def test_time_jumping_back_disarms(rig):
    robot = rig()
    assert robot.speeds(1) == [0.2]
    robot.host.conductor.elapsed = 0
    assert robot.speeds(4) == [0, 0, 0, 0]
    assert robot.call("arm").success
    assert robot.speeds(1) == [0.2]


def test_a_stranger_is_noticed_when_it_is_the_only_publisher(rig):
    robot = rig("replace.navigator=tank_trials.graph.node:TrialNode")
    robot.stranger.create_publisher(TwistStamped, "/carl1/cmd_vel", 1)
    assert "/stranger publishes on /carl1/cmd_vel" in robot.call("arm").message


def test_one_stop_halts_every_robot(rig):
    fleet = rig("robots.carl2={system: carl, replace: {navigator: own_nodes:Puppet}}")
    assert fleet.speeds(1) == [0.2]
    assert fleet.call("emergency_stop", robot="").success
    assert fleet.speeds(2) == [0, 0]
    assert "latched" in fleet.call("arm", robot="/carl2").message


def by_hand(robot, node):
    """Gives a function that sends a manual command from this node."""
    publisher = node.create_publisher(TwistStamped, "/carl1/manual/cmd_vel", 1)

    def send(forward):
        command = TwistStamped()
        command.twist.linear.x = forward
        robot.host.trial.deliveries.under_way += robot.host.trial.deliveries.subscribers[
            publisher.topic
        ]
        publisher.publish(stamped(command, robot.host.conductor.elapsed))
        robot.host.settle()

    return send


def test_the_console_takes_a_robot_from_its_controller_until_it_is_armed_again(rig):
    robot = rig()
    send = by_hand(robot, Node("console", context=robot.host.trial.context))
    assert robot.speeds(1) == [0.2]
    send(0.05)
    assert robot.speeds(7) == [0.05] * 5 + [0, 0]  # and stays at rest when the console is lost
    assert robot.states[-1] == "driven by hand"
    robot.call("disarm")
    send(0.1)
    assert robot.speeds(1) == [0]
    robot.call("arm")
    assert robot.speeds(1) == [0]  # the controller has no say while a hand is on it
    send(9.0)
    assert robot.speeds(1) == [0.3]
    robot.call("disarm")
    robot.speeds(5)
    robot.call("arm")
    assert robot.speeds(1) == [0.2]


def test_a_manual_command_from_any_other_node_disarms(rig):
    robot = rig()
    assert robot.speeds(1) == [0.2]
    by_hand(robot, robot.stranger)(0.1)
    assert robot.speeds(2) == [0, 0]
