"""The inputs of the paper's four matched readouts: 13 features of each of 32 observations."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from flow_observer.method.history import WINDOW, History
from flow_observer.method.swimmer import STEP, Vectors
from neuromast_core.arrays import Floats, Ints
from neuromast_core.kernels import kernel

PER_SAMPLE = 13


@dataclass(frozen=True)
class MatchedFeatures:
    """A channel without its past holds its current value, as does a sample that is unavailable.

    Past flow stays in the body frame in which it was measured.
    """

    past_flow: bool
    past_goal_and_yaw: bool

    size: ClassVar[int] = WINDOW * PER_SAMPLE

    def __call__(self, history: History) -> Floats:
        features = np.empty((len(history.count), self.size), np.float32)
        _matched(
            history.flow, history.goal, history.time_left, history.yaw_rate, history.facing,
            history.count, history.newest, self.past_flow, self.past_goal_and_yaw, features,
        )  # fmt: skip
        return features


MATCHED = {
    "current": MatchedFeatures(past_flow=False, past_goal_and_yaw=False),
    "history": MatchedFeatures(past_flow=True, past_goal_and_yaw=False),
    "goal_yaw": MatchedFeatures(past_flow=False, past_goal_and_yaw=True),
    "full": MatchedFeatures(past_flow=True, past_goal_and_yaw=True),
}


@kernel()
def _matched(
    flows: Vectors,
    goals: Vectors,
    times_left: Floats,
    yaw_rates: Floats,
    facings: Vectors,
    count: Ints,
    newest: int,
    past_flow: bool,
    past_goal_and_yaw: bool,
    features: Floats,
) -> None:
    for b in range(len(count)):
        for lag in range(WINDOW):
            available = lag < count[b]
            flow = flows[b, newest - lag * (available and past_flow)]
            then = newest - lag * (available and past_goal_and_yaw)
            goal, turned = goals[b, then], facings[b, then] * facings[b, newest].conjugate()
            distance = np.sqrt(goal.real**2 + goal.imag**2) + 1e-12
            row = (
                flow.real, flow.imag, goal.real, goal.imag, distance, goal.real / distance,
                goal.imag / distance, times_left[b, then], yaw_rates[b, then], turned.real,
                turned.imag, lag * STEP, 1.0 * available,
            )  # fmt: skip
            for index in range(PER_SAMPLE):
                features[b, lag * PER_SAMPLE + index] = row[index]
