"""A causal window of observations, which begins again whenever they stop being consecutive."""

from enum import IntEnum

import numpy as np

from flow_observer.method.swimmer import JITTER, STEP, Observation, Vectors, keep_rows
from neuromast_core.arrays import Flags, Floats, Ints
from neuromast_core.kernels import kernel

WINDOW = 32  # samples, as in the paper


class Status(IntEnum):
    """READY, or why the history last began again. The values are those of LateralFlow.msg."""

    READY = 0
    STARTING = 1
    GAP = 2
    JUMP_BACK = 3
    NOT_FINITE = 4
    WRONG_RATE = 5


class History:
    """The last samples of each swimmer, in rings that are [batch, WINDOW].

    The sample of `lag` steps ago is in column `newest - lag`, if `lag < count`.
    """

    def __init__(self, batch: int) -> None:
        self.flow, self.goal, self.facing = np.ones((3, batch, WINDOW), complex)
        """Flow and goal are in the body frame of their time. `facing` sums the yaw rates."""
        self.time_left, self.yaw_rate = np.zeros((2, batch, WINDOW))
        self.count = np.zeros(batch, np.int64)
        self.status = np.full(batch, Status.STARTING, np.uint8)
        self.newest = 0
        self._time: float | None = None
        self._on_time = True

    def push(self, time: float, observation: Observation) -> None:
        """Add the sample taken at `time`, in D/U."""
        fault = self._timing_fault(time)
        self.newest = (self.newest + 1) % WINDOW
        _store(
            *observation, self.flow, self.goal, self.time_left, self.yaw_rate, self.facing,
            self.count, self.status, self.newest, fault,
        )  # fmt: skip

    def keep(self, rows: Flags) -> None:
        keep_rows(self, rows)

    def _timing_fault(self, time: float) -> int:
        previous, self._time = self._time, time
        steps = 1.0 if previous is None else (time - previous) / STEP
        was_on_time, self._on_time = self._on_time, abs(steps - 1) <= JITTER
        if self._on_time:
            return 0
        if steps <= 0:
            return Status.JUMP_BACK.value
        return (Status.GAP if steps > 1 and was_on_time else Status.WRONG_RATE).value


@kernel()
def _store(
    flow: Vectors,
    goal: Vectors,
    time_left: Floats,
    yaw_rate: Floats,
    flows: Vectors,
    goals: Vectors,
    times_left: Floats,
    yaw_rates: Floats,
    facings: Vectors,
    count: Ints,
    status: Ints,
    newest: int,
    fault: int,
) -> None:
    for b in range(len(flow)):
        flows[b, newest], goals[b, newest] = flow[b], goal[b]
        times_left[b, newest], yaw_rates[b, newest] = time_left[b], yaw_rate[b]
        if not np.isfinite(flow[b] + goal[b] + time_left[b] + yaw_rate[b]):
            count[b], status[b] = 0, Status.NOT_FINITE.value
            continue
        if fault:
            count[b], status[b] = 0, fault
        turned = facings[b, newest - 1] * np.exp(1j * STEP * yaw_rate[b])
        facings[b, newest] = turned if count[b] else 1
        count[b] = min(count[b] + 1, WINDOW)
        if count[b] == WINDOW:
            status[b] = Status.READY.value
