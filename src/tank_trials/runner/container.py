"""Running some or all of a trial's nodes in this process."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from neuromast_core.errors import InputError
from neuromast_core.terminal import Advance, unseen
from neuromast_core.threads import one_thread
from tank_trials.graph.middleware import executor_class
from tank_trials.graph.node import TrialNode
from tank_trials.graph.plan import NodePlan
from tank_trials.graph.spinning import SPIN_TIMEOUT, linger, nudged
from tank_trials.graph.stamps import nanoseconds
from tank_trials.runner.conductor import Conductor
from tank_trials.runner.network import Reach, ros_context
from tank_trials.runner.roll_call import Attendance
from tank_trials.runner.trial_part import Trial, TrialPart
from tank_trials.runs import Run

DELIVERY_TIMEOUT = 10.0  # s without progress, after which a lock-step message is lost


class RefusalError(InputError):
    """Some nodes could not start, as for want of a device."""

    def __init__(self, reasons: dict[str, str]) -> None:
        super().__init__("\n".join(f"{node}: {reason}" for node, reason in reasons.items()))
        self.reasons = reasons


class Container:
    """Nodes on one executor."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.nodes: list[TrialNode[Any]] = []
        self.executor = executor_class()(context=trial.context)

    @property
    def conductor(self) -> Conductor | None:
        return next((node for node in self.nodes if isinstance(node, Conductor)), None)

    @contextmanager
    def opened(self, plans: Sequence[NodePlan]) -> Iterator[None]:
        """However the block ends, every node is closed, and only then is any released."""
        with one_thread(), ExitStack() as releasing, ExitStack() as closing:
            closing.callback(linger, self.executor, self.nodes)
            refusals = {}
            for plan in plans:
                try:
                    node = self.trial.build(plan)
                except InputError as error:  # the others are still tried, to name every fault
                    refusals[plan.full_name] = str(error)
                    continue
                releasing.callback(node.release)
                closing.callback(Attendance(node, self.trial.roll).sign_off)
                self.nodes.append(node)
                self.executor.add_node(node)
            if refusals:
                raise RefusalError(refusals)
            if plans and not self.trial.lock_step:
                releasing.enter_context(nudged(self.executor, self.nodes[0]))
            yield

    def run(self, stop_requested: Callable[[], bool], advance: Advance = unseen) -> None:
        """Until a node here ends the trial, as the conductor does, or until asked to stop."""
        conductor = self.conductor
        robots = self.trial.run.scenario.robots.values()
        step = min(nanoseconds(robot.kind.step) for robot in robots)
        while not stop_requested() and all(node.keeps_running() for node in self.nodes):
            if conductor and self.trial.lock_step and conductor.everyone_ready():
                conductor.advance(step)
                self.settle()
                if conductor.fraction_done >= 1:
                    conductor.finish()
            else:
                self.executor.spin_once(SPIN_TIMEOUT)
            if conductor:
                advance(conductor.fraction_done)
        if any(node.finished and not isinstance(node, TrialPart) for node in self.nodes):
            self.trial.run.update(outcome="completed")

    def settle(self) -> None:
        """In lock-step, deliver every message under way, and all that those give rise to."""
        deliveries, stalls = self.trial.deliveries, 0
        while (before := deliveries.under_way) > 0:
            self.executor.spin_until_future_complete(
                deliveries.settled(), timeout_sec=DELIVERY_TIMEOUT
            )
            stalls += deliveries.under_way == before
            if stalls > 2:
                raise TimeoutError(f"{deliveries.under_way} messages were never delivered")


@contextmanager
def contained(run: Run, plans: Sequence[NodePlan], *, lock_step: bool) -> Iterator[Container]:
    """One in a ROS context of its own, with its nodes open."""
    reach = Reach.of(run.scenario.hosts, run.host)
    with ros_context(isolated=lock_step, reach=reach) as context:
        container = Container(Trial(run, context, lock_step))
        try:
            with container.opened(plans):
                yield container
        finally:
            container.executor.shutdown()
            for node in container.nodes:
                node.destroy_node()
