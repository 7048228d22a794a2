"""Three flow probes on a mount."""

import numpy as np

from flow_observer.method.swimmer import ARM, PROBES
from flow_observer.mounted import PERIOD, ProbeMount
from neuromast.msg import ProbeFlow
from neuromast_core.arrays import Floats
from tank_trials.graph.stamps import stamped
from tank_trials.world.parts import Mounted
from tank_trials.world.sensor import Ride


class FlowProbe:
    """A `Sensor`."""

    def __init__(self, settings: ProbeMount, rng: np.random.Generator) -> None:
        self._noise, self._rng = settings.noise, rng
        self._points = np.outer(PROBES.imag / ARM, [0, settings.arm, 0])

    def read(self, ride: Ride) -> Floats:
        """m/s, [samples, batch, 3, 2]: forward and leftward, at the centre, left and right."""
        flow = ride.relative_flow(self._points)[..., :2]
        return self._rng.normal(flow, self._noise)


class MountedProbe(Mounted[ProbeMount]):
    period, samples = PERIOD, 5  # for the yaw rate, which is a mean over the period

    def setup(self) -> None:
        self._output, self._message = self.output("probe"), ProbeFlow()
        self._message.header.frame_id = self.frame(self.name)

    def reset(self) -> None:
        self._probe = FlowProbe(self.settings, self.random())

    def publish(self, stamp: int, ride: Ride) -> None:
        message, turning = self._message, ride.motion.in_frame(ride.motion.angular_velocity)
        message.centre, message.left, message.right = self._probe.read(ride)[-1, 0]
        message.yaw_rate = float(turning[..., 2].mean())
        self._output.publish(stamped(message, stamp))
