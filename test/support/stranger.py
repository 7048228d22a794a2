"""What a plain ROS node on another machine might try on a trial's CARL."""

import os
import sys

import rclpy
from geometry_msgs.msg import TwistStamped
from std_srvs.srv import Trigger

from neuromast.msg import PitotReading
from neuromast.srv import Order, SetToken
from tank_trials.graph.key import Key


def call(node, kind, service, request):
    client = node.create_client(kind, f"/carl1/{service}")
    client.wait_for_service()
    for _ in range(30):  # an answer is lost if its sender has not found us yet
        answer = client.call_async(request)
        rclpy.spin_until_future_complete(node, answer, timeout_sec=1)
        if answer.done():
            break
    print(answer.result())


def arm(node):
    key = Key.of({"any": "host"})
    call(node, Trigger, "arm", Trigger.Request())
    call(node, Trigger, "reset_stop", Trigger.Request())
    call(node, Order, "guard/order", key.sign("/carl1/guard/order", Order.Request(action="arm")))
    call(node, SetToken, "actuator/set_token", SetToken.Request(token=7))


def drive(node):
    publisher, sent = node.create_publisher(TwistStamped, "/carl1/manual/cmd_vel", 1), []

    def answer(reading):
        command = TwistStamped(header=reading.header)
        command.twist.linear.x = 0.2
        publisher.publish(command)
        sent.extend([command] * (publisher.get_subscription_count() >= 2))

    node.create_subscription(PitotReading, "/carl1/pitot", answer, 1)
    while len(sent) < 8:
        rclpy.spin_once(node)


def stop(node):
    call(node, Trigger, "emergency_stop", Trigger.Request())


if __name__ == "__main__":
    rclpy.init()
    globals()[sys.argv[1]](rclpy.create_node("console"))
    sys.stdout.flush()
    os._exit(0)
