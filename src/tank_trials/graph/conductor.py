"""The node that begins a trial once all are ready, keeps its time, and ends it."""

import time
from typing import Any

from rosgraph_msgs.msg import Clock

from neuromast.msg import RollCall
from tank_trials.graph.node import TrialNode
from tank_trials.graph.plan import CLOCK
from tank_trials.graph.stamps import SECOND, nanoseconds, set_time

LIVE_STEP = 0.01  # s between /clock messages in real time
ROLL_CALL_TIMEOUT = 120.0  # s
RUN_OUT = 0.3  # s for the last samples to pass through the graph in real time


class Conductor(TrialNode[Any]):
    def setup(self) -> None:
        self.elapsed = 0
        self.finished = False
        self._duration = nanoseconds(self.scenario.duration)
        self._ready = False
        self._created = time.monotonic()
        self._began = self._created
        self._ended: float | None = None
        self._clock_output = self.output(CLOCK.name) if self.scenario.simulated else None
        if not self.trial.lock_step:
            self.every(LIVE_STEP, self._keep_pace)

    @property
    def fraction_done(self) -> float:
        return self.elapsed / self._duration

    def everyone_ready(self) -> bool:
        if not self._ready:
            late = self.attendance.missing(RollCall.READY)
            if late and time.monotonic() - self._created > ROLL_CALL_TIMEOUT:
                absent = self.attendance.missing(RollCall.PRESENT) or late
                raise TimeoutError(f"not ready after {ROLL_CALL_TIMEOUT:g} s: {', '.join(absent)}")
            self._ready, self._began = not late, time.monotonic()
        return self._ready

    def advance(self, step: int) -> None:
        """Move time on by `step` ns, to the end of the trial at most."""
        self.elapsed = min(self.elapsed + step, self._duration)
        self.publish_clock(self.elapsed)

    def publish_clock(self, stamp: int) -> None:
        if self._clock_output:
            message = Clock()
            set_time(message.clock, stamp)
            self._clock_output.publish(message)

    def finish(self) -> None:
        self.finished = True
        taken = (self._ended or time.monotonic()) - self._began
        pace = round(self.elapsed / SECOND / max(taken, LIVE_STEP), 3)
        self.trial.run.update(outcome="completed", real_time_factor=pace)

    def _keep_pace(self) -> None:
        if self.finished or not self.everyone_ready():
            return
        now = time.monotonic()
        if self.fraction_done < 1:
            step = nanoseconds(LIVE_STEP)
            due = (nanoseconds(now - self._began) - self.elapsed) // step * step + step
            # Simulated time makes up for a stall gradually, so that no timeout trips on the jump.
            if due > 0:
                self.advance(min(due, 2 * step) if self.scenario.simulated else due)
            return
        self._ended = self._ended or now
        if now - self._ended >= RUN_OUT:
            self.finish()
