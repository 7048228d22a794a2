"""A process a node, without a ROS installation: what `ros2 launch` does with the same plan."""

import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pkgutil import resolve_name

from neuromast_core.errors import InputError
from neuromast_core.terminal import Advance
from tank_trials.graph.plan import NodePlan
from tank_trials.graph.scenario import Robot, Scenario
from tank_trials.runs import Run

POLL_PERIOD = 0.02  # s
GRACE = 10.0  # s for a node to close before it is killed


def supervise(run: Run, stop_requested: Callable[[], bool], advance: Advance) -> str | None:
    """Run until any node exits or a stop is requested, then end them all. Names any failure."""
    processes: dict[NodePlan, subprocess.Popen[bytes]] = {}
    began = time.monotonic()
    try:
        for plan in run.local_nodes:
            processes[plan] = subprocess.Popen(
                plan.command(run.folder),
                stdin=subprocess.DEVNULL,
                stdout=sys.__stderr__,
                # Beyond a kill of the whole group, so that it lives to turn its device off.
                start_new_session=outlives_its_node(run.scenario, plan),
            )
        while not stop_requested() and all(p.poll() is None for p in processes.values()):
            advance(min((time.monotonic() - began) / run.scenario.duration, 1))
            time.sleep(POLL_PERIOD)
    finally:
        for process in processes.values():
            process.send_signal(signal.SIGINT)
        for plan, process in processes.items():
            make_safe(run.scenario, plan, process.poll())
        deadline = time.monotonic() + GRACE
        for plan, process in processes.items():
            try:
                process.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                process.kill()
                make_safe(run.scenario, plan, process.wait())
    return failure_among({plan.full_name: each.returncode for plan, each in processes.items()})


def outlives_its_node(scenario: Scenario, plan: NodePlan) -> bool:
    """Whether the node drives a real device that goes on by itself."""
    return bool(_after_kill(scenario, plan))


def make_safe(scenario: Scenario, plan: NodePlan, exit_code: int | None) -> None:
    """Do for a node that a signal ended what it had no chance to."""
    for path, robot in _after_kill(scenario, plan) if exit_code and exit_code < 0 else ():
        try:
            resolve_name(path)(robot)
        except (InputError, OSError) as error:
            print(f"Error: {plan.full_name} may still be on: {error}", file=sys.stderr)


def _after_kill(scenario: Scenario, plan: NodePlan) -> list[tuple[str, Robot]]:
    return [
        (role.after_kill, robot)
        for robot in (scenario.robots[name] for name in plan.robots)
        for role in robot.roles
        if role.name == plan.role and role.after_kill and role.name not in robot.replace
        if robot.backend == "hardware"
    ]


def failure_among(exit_codes: Mapping[str, int]) -> str | None:
    # SIGINT itself ends a process that was interrupted before Python had started.
    failures = [
        f"{name} was killed by {signal.Signals(-code).name}" if code < 0 else f"{name} crashed"
        for name, code in exit_codes.items()
        if code not in (0, -signal.SIGINT)
    ]
    return "; ".join(failures) or None
