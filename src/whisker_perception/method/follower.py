"""Following a source that moves across the stream: a Kalman filter on an estimator's x."""

import numpy as np

from neuromast_core.arrays import Floats
from whisker_perception.method.estimates import Estimate, Estimator
from whisker_perception.method.layout import ACROSS_TIME, ALONG_TIME, RATE, WHISKERS
from whisker_perception.settings import UPDATE_PERIOD, EstimatorSettings

PERSISTENCE = 5.0  # s for which the source is expected to keep its speed
SURPRISE = 5.0  # standard deviations, beyond which a measurement is of another source
OVERLAP = ACROSS_TIME / UPDATE_PERIOD  # how many measurements share each sample


class Follower:
    """The state is x and its rate as the whiskers feel them, which is late.

    The estimate looks ahead by half a block, and by the time that the wake takes to arrive.
    """

    def __init__(self, estimator: Estimator, settings: EstimatorSettings, batch: int) -> None:
        self._estimator, self.settings = estimator, settings
        self._windows = np.full((batch, ALONG_TIME * RATE, WHISKERS), np.nan)
        self._state = np.full((batch, 2), np.nan)
        self._covariance = np.zeros((batch, 2, 2))

    def update(self, samples: Floats) -> Estimate:
        """Takes the last `UPDATE_PERIOD` s of deflections, [batch, samples, whiskers]."""
        self._windows = np.concatenate([self._windows[:, samples.shape[1] :], samples], axis=1)
        measured = self._estimator.estimate(self._windows)
        felt = measured.wake & measured.known
        self._correct(np.where(felt, measured.position[:, 0], np.nan), measured.covariance[:, 0, 0])

        delay = ACROSS_TIME / 2 + measured.position[:, 1] / self.settings.stream_speed
        state, covariance = self._predicted(delay)
        position, spread = measured.position.copy(), measured.covariance.copy()
        position[felt, 0], spread[felt, 0, 0] = state[felt, 0], covariance[felt, 0, 0]
        return measured._replace(position=position, covariance=spread, wake=felt)

    def _correct(self, x: Floats, variance: Floats) -> None:
        state, covariance = self._predicted(np.full(len(x), float(UPDATE_PERIOD)))
        innovation, expected = x - state[:, 0], covariance[:, 0, 0] + OVERLAP * variance
        gain = covariance[:, :, 0] / expected[:, None]
        self._state = state + gain * innovation[:, None]
        self._covariance = covariance - gain[:, :, None] * covariance[:, None, 0]

        afresh = ~(innovation**2 < SURPRISE**2 * expected)
        self._state[afresh] = np.outer(x[afresh], [1, 0])
        self._covariance[afresh] = np.diag([0, self.settings.source_speed**2])
        self._covariance[afresh, 0, 0] = variance[afresh]

    def _predicted(self, time: Floats) -> tuple[Floats, Floats]:
        """`time` [batch] s later, the speed being an Ornstein–Uhlenbeck process."""
        lapse = time / PERSISTENCE
        kept = np.exp(-lapse)
        motion = np.array([[1 + 0 * kept, PERSISTENCE * (1 - kept)], [0 * kept, kept]])
        wander, shared = PERSISTENCE**2 * (2 * lapse - 3 + 4 * kept - kept**2), (1 - kept) ** 2
        noise = np.array([[wander, PERSISTENCE * shared], [PERSISTENCE * shared, 1 - kept**2]])
        return (
            np.einsum("ijb,bj->bi", motion, self._state),
            np.einsum("ijb,bjk,lkb->bil", motion, self._covariance, motion)
            + self.settings.source_speed**2 * noise.T,
        )


def follow(estimator: Estimator, settings: EstimatorSettings, deflections: Floats) -> Estimate:
    """What the node says of `deflections` [batch, samples, whiskers]: [updates, batch, ...]."""
    follower, step = Follower(estimator, settings, len(deflections)), UPDATE_PERIOD * RATE
    ends = range(step, deflections.shape[1] + 1, step)
    updates = [follower.update(deflections[:, end - step : end]) for end in ends]
    return Estimate._make(map(np.array, zip(*updates, strict=True)))
