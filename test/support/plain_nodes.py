"""A lab's own nodes, which know nothing of trials."""

import time
from collections import defaultdict

from geometry_msgs.msg import TwistStamped
from rclpy.experimental import EventsExecutor
from rclpy.node import Node

from neuromast.msg import PitotReading


class Executors:
    """Spins nodes of different contexts as one executor would. `stack` destroys them."""

    def __init__(self, stack):
        self._stack, self._executors = stack, []

    def add_node(self, node):
        self._executors.append(executor := EventsExecutor(context=node.context))
        self._stack.callback(node.destroy_node)
        self._stack.callback(executor.shutdown)
        executor.add_node(node)

    def spin_once(self, timeout):
        for executor in self._executors:
            executor.spin_once(timeout / 20)


class Peer(Node):
    """Publishes, listens and calls by name, and spins an executor while it waits."""

    def __init__(self, executor, context, name="peer", namespace=None, beside=()):
        super().__init__(name, namespace=namespace, context=context, use_global_arguments=False)
        self._beside = beside
        self.heard, self._spinner, self._outputs = defaultdict(list), executor, {}
        executor.add_node(self)

    def until(self, condition, each_time=lambda: None):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            assert time.monotonic() < deadline, "timed out"
            each_time()
            pause = time.monotonic() + 0.01
            while time.monotonic() < pause:
                self._spinner.spin_once(0.01)
            for node in self._beside:
                node.keeps_running()
        return result

    def hear(self, kind, topic, qos=1000):
        self.create_subscription(kind, topic, self.heard[topic].append, qos)
        return self.heard[topic]

    def send(self, topic, message, qos=1000):
        if topic not in self._outputs:
            self._outputs[topic] = self.create_publisher(type(message), topic, qos)
        self._outputs[topic].publish(message)

    def ask(self, kind, service, **fields):
        client = self.create_client(kind, service)
        self.until(client.service_is_ready)
        answer = client.call_async(kind.Request(**fields))
        self.until(answer.done)
        return answer.result()

    def steer(self, robot, speed, topic="cmd_vel", qos=10):
        """As a controller does, at each reading."""
        commands = self.create_publisher(TwistStamped, f"/{robot}/{topic}", qos)

        def answer(reading):
            command = TwistStamped(header=reading.header)
            command.twist.linear.x = speed
            commands.publish(command)

        self.create_subscription(PitotReading, f"/{robot}/pitot", answer, 10)
