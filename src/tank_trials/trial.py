"""A trial from its scenario to its report."""

import shutil
import traceback
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, Literal

from neuromast_core.errors import InputError
from neuromast_core.files import check_new
from neuromast_core.terminal import Advance, unseen
from tank_trials.analysis.report import write_report
from tank_trials.bags.disk import RecordingError
from tank_trials.console.starting import beside, check_port
from tank_trials.graph.key import Key
from tank_trials.graph.middleware import check_middleware
from tank_trials.graph.plan import plan_nodes
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.signals import stop_requests
from tank_trials.replay.original import note_comparison
from tank_trials.replay.source import Source
from tank_trials.runner.claims import claimed, domain_name
from tank_trials.runner.container import RefusalError, contained
from tank_trials.runner.network import Reach, apart, nodes_in
from tank_trials.runner.supervisor import outlives_its_node, supervise
from tank_trials.runs import Run

Mode = Literal["lock-step", "realtime", "processes", "launch"]
MAX_PROCESSES = 56  # loopback.xml looks for 64 participants, and tools need some
TAKEN = "{} is already on the ROS graph; end it, or give this trial another ROS_DOMAIN_ID"


@dataclass(frozen=True)
class Result:
    run: Run
    outcome: Literal["completed", "interrupted", "failed"]
    failure: str | None
    metrics: dict[str, Any]
    text: str
    """The result in a few lines for people."""


def run_trial(
    scenario: Scenario,
    out: Path | None = None,
    mode: Mode = "lock-step",
    advance: Advance = unseen,
    *,
    host: str | None = None,
    port: int | None = None,
    page: bool = True,
    facts: Mapping[str, object] | None = None,
) -> Result:
    """Run, record and report. A crash or Ctrl-C ends the trial early, and is told in the result.

    `host` is the one of the scenario's hosts that this machine is, and `port` the console's.
    Without a `page` there are metrics, and report.html is left for `neuromast report` to draw.
    `facts`, such as `tags`, go into run.json.
    """
    if mode == "realtime" and any(outlives_its_node(scenario, p) for p in plan_nodes(scenario)):
        mode = "processes"  # so that one is left to turn the device off if the other is killed
    with begun(scenario, out, mode, host, port, facts) as run, beside(run, port):
        try:
            failure = perform(run, mode, advance)
        except RefusalError:
            shutil.rmtree(run.folder.parent if run.host else run.folder)  # the trial never began
            raise
        return conclude(run, failure, page=page)


@contextmanager
def begun(
    scenario: Scenario,
    out: Path | None,
    mode: Mode,
    host: str | None = None,
    port: int | None = None,
    facts: Mapping[str, object] | None = None,
) -> Iterator[Run]:
    """The last checks, and only then the run, which has its ROS domain until the block ends."""
    check_new(out)
    if mode == "lock-step" and (port or not scenario.steppable):
        raise InputError("real time cannot be stepped; use --realtime or --processes")
    reach = Reach.of(scenario.hosts, host)
    other = host if host in list(scenario.hosts)[1:] else ""
    local = [plan for plan in plan_nodes(scenario) if plan.host == other]
    if not local:
        raise InputError(f"no node is on host {host}; name some under a robot's `place`")
    if other and (out or port or facts):
        raise InputError(f"the run and the console are on the first host, not on {host}")
    if mode in ("processes", "launch") and len(local) > MAX_PROCESSES:
        raise InputError(
            f"{len(local)} nodes are more than the {MAX_PROCESSES} processes that can find "
            "each other; use fewer robots, or `neuromast run --realtime`"
        )
    if scenario.replay:
        Source(scenario).check()
    if port:
        check_port(port)
    if mode != "launch":
        check_middleware()
    Key.of(scenario.hosts)
    with ExitStack() as claims:
        if mode != "lock-step":
            # The launcher's own process may have loaded ROS with any settings.
            found = apart(nodes_in, reach) if mode == "launch" else nodes_in(reach)
            _check_names(scenario, other, found)
            # Two trials that start together do not see each other on the graph.
            claims.enter_context(claimed(domain_name(other), TAKEN.format("another trial")))
        if other:
            run = Run.create(scenario, Path(mkdtemp(prefix="neuromast-"), "run"), host=other)
        else:
            run = Run.create(scenario, out, mode=mode, **facts or {})
        claims.enter_context(claimed(run.folder))
        yield run


def _check_names(scenario: Scenario, host: str, found: set[tuple[str, str]]) -> None:
    plans = plan_nodes(scenario)
    # The nodes of other hosts may well be there first.
    found = found - {(plan.name, plan.namespace) for plan in plans if plan.host != host}
    if spaces := {plan.namespace for plan in plans if (plan.name, plan.namespace) in found}:
        robot = min(spaces - {"/"}, default="/")[1:]
        raise InputError(TAKEN.format(f"a robot named {robot}" if robot else "another trial"))


def perform(run: Run, mode: Mode, advance: Advance = unseen) -> str | None:
    """Run the nodes to the end, and name any failure."""
    with stop_requests() as stop_requested:
        if mode == "processes":
            return supervise(run, stop_requested, advance)
        try:
            with contained(run, run.local_nodes, lock_step=mode == "lock-step") as container:
                container.run(stop_requested, advance)
        except RefusalError:
            raise
        except (InputError, RecordingError) as error:
            return str(error)
        except Exception as error:  # any node's; what was recorded is still worth a report
            traceback.print_exc()
            return f"a node crashed: {error!r}"
    return None


def conclude(run: Run, failure: str | None, *, page: bool = True) -> Result:
    """Note how the trial ended, and report on what was recorded."""
    record = run.record()
    finished, failure = record["outcome"] == "completed", failure or record.get("failure")
    outcome: Literal["completed", "interrupted", "failed"]
    outcome = "failed" if failure else "completed" if finished else "interrupted"
    lines = [] if outcome == "completed" else [f"Trial {outcome}. {failure or ''}".strip()]
    if run.host:
        shutil.rmtree(run.folder.parent)
        return Result(run, outcome, failure, {}, "\n".join(lines) or "The trial has ended.")
    try:
        run.update(outcome=outcome, failure=failure)
        if not any(run.bag.glob("*.mcap")):
            return Result(run, outcome, failure, {}, "\n".join([*lines, "Nothing was recorded."]))
        if run.scenario.replay:
            note_comparison(run)
        report = write_report(run, page=page)
        run.update(faults=report.faults)
    except OSError as error:
        cause = f"cannot write the report: {error.strerror}"
        lines.append(f"Error: {cause}. The bag is kept; try `neuromast report {run.folder}` later.")
        return Result(run, "failed", failure or cause, {}, "\n".join(lines))
    lines += report.headlines
    lines += [f"Not recorded: {topic}: {why}." for topic, why in record.get("left_out", {}).items()]
    if "verdict" in record:
        sound = not (failure or report.faults)
        lines.append(f"Verdict: {'every check passed' if sound else 'repeat this trial'}.")
    text = "\n".join([*lines, f"Report: {run.report_file}" if page else f"Run: {run.folder}"])
    return Result(run, outcome, failure, report.metrics, text)
