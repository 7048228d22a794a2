"""The inputs of `best`: the history turned into the current body frame, and pooled by age."""

from dataclasses import dataclass

import numpy as np

from flow_observer.method.history import WINDOW, History
from flow_observer.method.swimmer import Vectors
from neuromast_core.arrays import Floats, Ints
from neuromast_core.kernels import kernel

PER_BIN = 6
CURRENT = 4


@dataclass(frozen=True)
class AlignedFeatures:
    """The current flow, its speed and the yaw rate; then three vectors for each bin of lags.

    They are the change in flow from that bin to the next newer one, the heading that it had, and
    that change as seen from that heading. The goal is left out, as it says nothing of the water.
    Features come in pairs, of which a mirror keeps the first and negates the second.
    """

    edges: Ints
    """The lags at which one bin ends and the next begins, from 1."""

    @property
    def size(self) -> int:
        return CURRENT + PER_BIN * (len(self.edges) - 1)

    def __call__(self, history: History) -> Floats:
        features = np.zeros((len(history.count), self.size), np.float32)
        _aligned(
            history.flow, history.yaw_rate, history.facing, history.count, history.newest,
            self.edges, features,
        )  # fmt: skip
        return features


ALIGNED = AlignedFeatures(np.array([1, 2, 3, 5, 8, 12, 17, 24, WINDOW]))


@kernel()
def _aligned(
    flows: Vectors,
    yaw_rates: Floats,
    facings: Vectors,
    count: Ints,
    newest: int,
    edges: Ints,
    features: Floats,
) -> None:
    for b in range(len(count)):
        now, back = flows[b, newest], facings[b, newest].conjugate()
        row = features[b]
        row[0], row[1], row[2], row[3] = now.real, now.imag, abs(now), yaw_rates[b, newest]
        later = now
        for index in range(len(edges) - 1):
            first, end = edges[index], min(edges[index + 1], count[b])
            if end <= first:
                break
            flow = facing = 0j
            for lag in range(first, end):
                flow += flows[b, newest - lag] * facings[b, newest - lag]
                facing += facings[b, newest - lag]
            flow, facing = flow * back / (end - first), facing * back / (end - first)
            change, relative = later - flow, (later - flow) * facing.conjugate()
            at = CURRENT + PER_BIN * index
            row[at], row[at + 1] = change.real, change.imag
            row[at + 2], row[at + 3] = facing.real, facing.imag
            row[at + 4], row[at + 5] = relative.real, relative.imag
            later = flow
