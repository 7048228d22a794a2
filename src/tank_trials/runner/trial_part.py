"""What a trial adds to its nodes, and the base of those that serve the trial itself."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from neuromast.msg import RollCall
from neuromast_core.parameters import imported
from tank_trials.graph.assignment import Assignment
from tank_trials.graph.deliveries import Deliveries
from tank_trials.graph.key import Key
from tank_trials.graph.node import TrialNode
from tank_trials.graph.plan import NodePlan, plan_nodes, plan_topics
from tank_trials.graph.system import Topic
from tank_trials.runner.roll_call import Roll
from tank_trials.runs import Run


@dataclass(frozen=True)
class Trial:
    """What the nodes in one process have in common."""

    run: Run
    context: Any
    lock_step: bool
    deliveries: Deliveries = field(default_factory=Deliveries)

    @cached_property
    def topics(self) -> dict[str, Topic]:
        return plan_topics(self.run.scenario)

    @cached_property
    def roll(self) -> Roll:
        return Roll([node.full_name for node in plan_nodes(self.run.scenario)])

    def build(self, plan: NodePlan) -> TrialNode[Any]:
        kind, assignment = imported(plan.node), self._assign(plan)
        node: TrialNode[Any] = (
            kind(assignment, self) if issubclass(kind, TrialPart) else kind(assignment)
        )
        return node

    def _assign(self, plan: NodePlan) -> Assignment:
        kind, scenario = imported(plan.node), self.run.scenario
        robots = {name: scenario.robots[name] for name in plan.robots}
        return Assignment(
            plan,
            self.context,
            "lock-step" if self.lock_step else "realtime",
            scenario.simulated,
            scenario.seed,
            self.topics,
            backends={name: robot.backend for name, robot in scenario.robots.items()},
            settings={name: plan.settings_in(robot) for name, robot in robots.items()},
            supplied={name: kind.supplied_model().of(scenario, name) for name in robots},
            started=lambda: not self.roll.missing(RollCall.READY),
            folder=self.run.folder,
            key=Key.of(scenario.hosts),
            deliveries=self.deliveries,
            parts=tuple(map(self._assign, plan.parts)),
        )


class TrialPart(TrialNode[Any]):
    """Such as the conductor and the recorder, which know the whole trial and never run alone."""

    def __init__(self, assignment: Assignment, trial: Trial) -> None:
        self.trial, self.scenario, self.roll = trial, trial.run.scenario, trial.roll
        super().__init__(assignment)
