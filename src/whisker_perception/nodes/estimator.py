"""Deflections in; whether there is a wake, and where its source is, out."""

from typing import Any

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped

from neuromast.msg import WakeDetection
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import SECOND, stamp_of, stamped
from whisker_perception.method.estimates import Doubt, Estimate
from whisker_perception.method.follower import Follower
from whisker_perception.method.frame_batches import unpacked
from whisker_perception.method.models import load_model
from whisker_perception.method.resampling import Backlog
from whisker_perception.settings import UPDATE_PERIOD, EstimatorSettings

UNKNOWN = 1e6  # the variance of the height and the angles, which whiskers do not give
DOUBTED = {
    Doubt.UNFAMILIAR: WakeDetection.UNFAMILIAR,
    Doubt.OUT_OF_RANGE: WakeDetection.OUT_OF_RANGE,
}


class EstimatorNode(TrialNode[EstimatorSettings]):
    tunable = ("source_speed", "stream_speed")

    def setup(self) -> None:
        self._estimator = load_model(self.settings.model)
        self._detections, self._sources = self.output("wake"), self.output("source")
        self.join({"deflections": self._on_deflections})

    def reset(self) -> None:
        self._follower = Follower(self._estimator, self.settings, batch=1)
        self._backlog = Backlog(UPDATE_PERIOD)
        self._origin: int | None = None

    def adopt(self, settings: EstimatorSettings) -> None:
        super().adopt(settings)
        self._follower.settings = settings

    def _on_deflections(self, message: Any) -> None:
        stamp, (ages, deflection) = stamp_of(message), unpacked(message)
        self._frame = message.header.frame_id or self.frame()
        if self._origin is None:
            self._origin = stamp // SECOND * SECOND
        time = (stamp - self._origin) / SECOND - ages
        for end, samples in self._backlog.add(time, deflection):
            self._publish(self._follower.update(samples[None]), self._origin + end * SECOND)

    def _publish(self, estimate: Estimate, stamp: int) -> None:
        state = WakeDetection.WAKE if estimate.wake[0] else WakeDetection.NO_WAKE
        state = DOUBTED.get(estimate.doubt[0], state)
        detection = WakeDetection(state=state if estimate.known[0] else WakeDetection.WAITING)
        detection.header.frame_id = self._frame
        self._detections.publish(stamped(detection, stamp))
        if detection.state == WakeDetection.WAKE:
            source = PoseWithCovarianceStamped(header=detection.header)
            # ROS has x forward and y to the left, the reverse of the paper.
            place, covariance = source.pose.pose.position, UNKNOWN * np.eye(6)
            place.y, place.x = estimate.position[0].tolist()
            covariance[:2, :2] = estimate.covariance[0, ::-1, ::-1]
            source.pose.covariance[:] = covariance.ravel()
            self._sources.publish(source)
