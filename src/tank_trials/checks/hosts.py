"""How the first host of a trial and the others keep an eye on each other."""

import hashlib
import json
import time
from typing import Any

from std_srvs.srv import Trigger

from neuromast.msg import RollCall
from neuromast.srv import DescribeHost
from neuromast_core.errors import InputError
from neuromast_core.files import digest_of
from tank_trials.checks.watch import Check, RemoteClock
from tank_trials.graph.key import key_file
from tank_trials.graph.plan import CONDUCTOR, NodePlan, plan_nodes
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.stamps import nanoseconds
from tank_trials.runner.trial_part import TrialPart
from tank_trials.safety.guard import STOP_SERVICE
from tank_trials.safety.stopping import StopRelay

ABANDONED = 10.0  # s without a question, after which the first host is taken to be gone
POLL_PERIOD = 0.1  # s


class Beacon(TrialPart):
    """Answers for a host other than the first, and ends its nodes with the trial."""

    def setup(self) -> None:
        self._digest = settings_digest(self.scenario, self.plan.host)
        self._asked: float | None = None
        self.create_service(DescribeHost, f"{self.plan.full_name}/describe", self._describe)
        # So that a stop given on this host stays in force while the first cannot be reached.
        self.create_service(
            Trigger, STOP_SERVICE, StopRelay(self, self.scenario.guarded, self.call).serve
        )
        self.every(POLL_PERIOD, self._follow_the_trial)

    def _describe(self, _: Any, response: Any) -> Any:
        self._asked = time.monotonic()
        response.wall_clock, response.settings = time.time_ns(), self._digest
        response.key = self.key.fingerprint
        return response

    def _follow_the_trial(self) -> None:
        if self.finished:
            return
        if CONDUCTOR not in self.roll.missing(RollCall.GONE):
            self.trial.run.update(outcome="completed")
            self.finished = True
        elif self._asked and time.monotonic() - self._asked > ABANDONED:
            self.trial.run.update(failure=f"the first host has been silent for {ABANDONED:g} s")
            self.finished = True


class RemoteHost:
    """The first host's view of a `Beacon`."""

    def __init__(self, node: TrialPart, beacon: NodePlan) -> None:
        self._node, self._beacon = node, beacon
        self._client = node.create_client(DescribeHost, f"{beacon.full_name}/describe")
        self._clock = RemoteClock(beacon.host)
        self._digest = settings_digest(node.scenario, beacon.host)
        self._theirs: Any = None
        self._question: Any = None

    @property
    def left(self) -> bool:
        return self._beacon.full_name not in self._node.roll.missing(RollCall.GONE)

    def agreed(self) -> bool:
        """Whether it has answered yet. Raises InputError if it was started with other settings."""
        if self._theirs is None:
            return False
        if self._theirs.key != self._node.key.fingerprint:
            address = self._node.scenario.hosts[self._beacon.host]
            raise InputError(
                f"host {self._beacon.host} has another key; give it this one's, as with "
                f"`scp {key_file()} {address}:.config/neuromast/key`, and start it again"
            )
        if self._theirs.settings != self._digest:
            raise InputError(
                f"the nodes on host {self._beacon.host} have other settings than this scenario "
                "gives them; start both hosts with the same files and options"
            )
        return True

    def ask(self) -> None:
        if not self._client.service_is_ready():
            return
        if self._question and not self._question.done():
            self._client.remove_pending_request(self._question)
        asked = time.time_ns()

        def note(answer: Any) -> None:
            self._clock.answered(asked, answer.result().wall_clock, time.time_ns())
            self._theirs = answer.result()

        self._question = self._client.call_async(DescribeHost.Request())
        self._question.add_done_callback(note)

    def review(self) -> Check:
        if self.left:
            return Check(f"host {self._beacon.host}", False, "its nodes have stopped")
        tolerance = nanoseconds(self._node.scenario.checks.clock_tolerance)
        return self._clock.review(time.time_ns(), tolerance)


def settings_digest(scenario: Scenario, host: str) -> str:
    """Of what a host's nodes depend on. Files count by their contents, wherever they are kept."""
    facts: list[object] = [scenario.simulated]
    plans = plan_nodes(scenario)
    facts.append([(plan.full_name, plan.host) for plan in plans])
    for plan in (part for node in plans if node.host == host for part in node.parts or [node]):
        for robot in (scenario.robots[name] for name in plan.robots):
            settings = plan.settings_in(robot).model_dump_json()
            for file in robot.kind.models(robot.nodes):
                settings = settings.replace(
                    json.dumps(str(file), ensure_ascii=False), digest_of(file)
                )
            facts += [plan.node, robot.backend, settings]
            if not robot.real:
                facts += [scenario.seed, scenario.water.model_dump_json(exclude={"file"})]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()
