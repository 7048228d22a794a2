"""What a user's package might hold, for scenarios to name."""

import numpy as np
from geometry_msgs.msg import PointStamped, TwistStamped

from carl_nav.nodes.navigator import NavigatorNode
from neuromast_core.errors import InputError
from neuromast_core.parameters import Parameters
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import SECOND, stamp_of
from tank_trials.graph.system import Topic


class AlwaysLeft:
    def __init__(self, settings):
        pass

    def steer(self, dynamic_pressure):
        return np.full(len(dynamic_pressure), np.pi / 6)


class InDegrees(AlwaysLeft):
    def steer(self, dynamic_pressure):
        return np.degrees(super().steer(dynamic_pressure))


class Lost(AlwaysLeft):
    def steer(self, dynamic_pressure):
        return np.full(len(dynamic_pressure), np.nan)


class SpinSettings(Parameters):
    rate: float = 1.0


class Spinner(TrialNode):
    settings_model = SpinSettings

    def setup(self):
        self.commands = self.output("cmd_vel")
        self.join({"pitot": self.on_reading})

    def on_reading(self, reading):
        command = TwistStamped(header=reading.header)
        command.twist.angular.z = self.settings.rate
        self.commands.publish(command)


class Puppet(TrialNode):
    """Sends only what a test tells it to."""

    def setup(self):
        self.commands = self.output("cmd_vel")


class CrashingNavigator(NavigatorNode):
    def _on_reading(self, reading):
        if stamp_of(reading) > 2 * SECOND:
            raise ZeroDivisionError("rehearsed")
        super()._on_reading(reading)


class Unplugged(TrialNode):
    def setup(self):
        raise InputError("plug in the probe")


class GaugeSettings(Parameters):
    offset: float = 0.0


class DepthGauge(TrialNode):
    settings_model = GaugeSettings
    own_topics = (Topic("depth", "geometry_msgs/msg/PointStamped", "gauge", 10, "estimate", ""),)

    def setup(self):
        self.depths = self.output("depth")
        self.join({"pitot": self.on_reading})

    def on_reading(self, reading):
        depth = PointStamped(header=reading.header)
        depth.point.z = reading.depth + self.settings.offset
        self.depths.publish(depth)


class Headless(TrialNode):
    own_topics = (Topic("count", "std_msgs/msg/Int32", "log", None, "estimate", ""),)


class PauseSettings(Parameters):
    until: float = 0.0


class LateStarter:
    """Rests at first, and then swims at a speed that tells its depth."""

    parameters_model = PauseSettings

    def __init__(self, settings):
        self.until = settings.parameters.until

    def decide(self, senses):
        return np.zeros(len(senses.depth)), senses.depth / 3 * (senses.time >= self.until)
