"""A sensor's mount, followed between the steps of the body that carries it."""

from collections import deque

import numpy as np
from scipy.spatial.transform import Rotation

from flow_fields.flow import Flow
from neuromast_core.arrays import Floats
from tank_trials.graph.system import Mount
from tank_trials.world.body import Motion
from tank_trials.world.sensor import Ride


class Mounting:
    """From one step to the next the link moves, turns and gathers speed evenly."""

    def __init__(self, mount: Mount, flow: Flow) -> None:
        self._offset, self._flow = np.array(mount.position), flow
        self._turn = Rotation.from_euler("xyz", mount.rpy).as_matrix()
        self._times: deque[float] = deque()
        self._motions: deque[Motion] = deque()

    def follow(self, time: float, link: Motion) -> None:
        """`link` [batch] is as at `time`, in s, which is later than the last."""
        self._times.append(time)
        self._motions.append(link.carrying(self._offset, self._turn))

    def ride(self, times: Floats) -> Ride:
        """Up to the last that it followed. What is older than these `times` is then forgotten."""
        while len(self._times) > 2 and self._times[1] < times[0]:
            self._times.popleft()
            self._motions.popleft()
        known = np.array(self._times)
        later = np.searchsorted(known, times).clip(1, len(known) - 1)
        earlier = later - 1
        position, rotation, velocity, turning = (
            np.array(each) for each in zip(*(vars(m).values() for m in self._motions), strict=True)
        )
        span = (known[later] - known[earlier])[:, None, None]
        share = ((times - known[earlier])[:, None, None] / span).clip(0, 1)

        def between(values: Floats) -> Floats:
            blend: Floats = values[earlier] + share * (values[later] - values[earlier])
            return blend

        whole = (rotation[earlier].swapaxes(-1, -2) @ rotation[later]).reshape(-1, 3, 3)
        axes = Rotation.from_matrix(whole).as_rotvec().reshape(len(times), -1, 3)
        part = Rotation.from_rotvec((share * axes).reshape(-1, 3)).as_matrix()
        turned = rotation[earlier] @ part.reshape(len(times), -1, 3, 3)
        motion = Motion(between(position), turned, between(velocity), between(turning))
        return Ride(times, motion, (velocity[later] - velocity[earlier]) / span, self._flow)
