"""The node that begins a trial once all are ready, keeps its time, and ends it."""

import time
from typing import NoReturn

from rcl_interfaces.msg import ParameterDescriptor
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

from neuromast.msg import RollCall
from neuromast_core.errors import InputError
from tank_trials.graph.external import Awaited
from tank_trials.graph.plan import BEACON, CLOCK, MANUAL, RECORDER, external_topics, plan_nodes
from tank_trials.graph.stamps import SECOND, nanoseconds, set_time
from tank_trials.runner.trial_part import TrialPart
from tank_trials.safety.guard import STOP_SERVICE
from tank_trials.safety.stopping import StopRelay

LIVE_STEP = 0.01  # s between /clock messages in real time
RUN_OUT = 0.3  # s for the last samples to pass through the graph in real time


class Conductor(TrialPart):
    def setup(self) -> None:
        self.elapsed = self._most_behind = 0
        self._duration = nanoseconds(self.scenario.duration)
        self._ready = False
        self._created = time.monotonic()
        self._began = self._created
        self._ended: float | None = None
        self._clock_output = self.output(CLOCK.name) if self.scenario.simulated else None
        if not self.trial.lock_step:
            self.every(LIVE_STEP, self._keep_pace)
        self.guarded = self.scenario.guarded
        self._stops = StopRelay(self, self.guarded, self.call)
        self.create_service(Trigger, STOP_SERVICE, self._stops.serve)
        external = {} if self.scenario.replay else external_topics(self.scenario)
        beside = tuple(f"/{name}/" for name, r in self.scenario.robots.items() if r.external)
        self._external = Awaited(
            self,
            {name: row for name, row in external.items() if row.rate or row == MANUAL},
            {name: row for name, row in self.topics.items() if name.startswith(beside)},
        )
        # For the console and the operator's commands.
        facts = {"run": str(self.trial.run.folder), "guarded": " ".join(self.guarded)}
        for name, value in facts.items():
            fixed = ParameterDescriptor(read_only=True)
            self.declare_parameter(name, value, fixed, ignore_override=True)

    def prepared(self) -> bool:
        return self._external.met() and not self._stops.unreachable

    @property
    def fraction_done(self) -> float:
        return self.elapsed / self._duration

    def everyone_ready(self) -> bool:
        if not self._ready:
            late = self.roll.missing(RollCall.READY)
            if late and time.monotonic() - self._created > self.scenario.checks.start_timeout:
                self._give_up(self.roll.missing(RollCall.PRESENT) or late)
            self._ready, self._began = not late, time.monotonic()
            if self._ready and not self.scenario.simulated:
                self.trial.run.update(began_ns=self.now())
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
        behind = round(self._most_behind / SECOND, 2)
        self.trial.run.update(outcome="completed", real_time_factor=pace, most_behind_s=behind)

    def _give_up(self, absent: list[str]) -> NoReturn:
        waited = f"{self.scenario.checks.start_timeout:g} s"
        for plan in plan_nodes(self.scenario):
            if plan.role == BEACON and plan.full_name in absent:
                raise InputError(
                    f"host {plan.host} at {self.scenario.hosts[plan.host]} did not answer in "
                    f"{waited}; check its cable, and start its nodes there with --host {plan.host} "
                    "and the same ROS_DOMAIN_ID"
                )
        raise InputError(f"not ready after {waited}: {', '.join(absent)}")

    def _keep_pace(self) -> None:
        # The recorder leaves first when a check has failed, and stays on only to hear the rest go.
        if (recorder := self.roll.entries.get(RECORDER)) and recorder.state == RollCall.GONE:
            self.finished = True
        if self.finished or not self.everyone_ready():
            return
        now = time.monotonic()
        if self.fraction_done < 1:
            step = nanoseconds(LIVE_STEP)
            due = (nanoseconds(now - self._began) - self.elapsed) // step * step + step
            self._most_behind = max(self._most_behind, due - step)
            # Simulated time makes up for a stall gradually, so that no timeout trips on the jump.
            if due > 0:
                self.advance(min(due, 2 * step) if self.scenario.simulated else due)
            return
        self._ended = self._ended or now
        if now - self._ended >= RUN_OUT:
            self.finish()
