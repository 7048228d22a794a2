"""A trial from its scenario to its report."""

import shutil
import traceback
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
from tank_trials.graph.host import RefusalError, hosted
from tank_trials.graph.network import Reach, nodes_in
from tank_trials.graph.plan import plan_nodes
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.signals import stop_requests
from tank_trials.graph.supervisor import supervise
from tank_trials.replay.lineage import note_comparison
from tank_trials.replay.source import Source
from tank_trials.runs import Run

Mode = Literal["lock-step", "realtime", "processes", "launch"]
MAX_PROCESSES = 56  # loopback.xml looks for 64 participants, and tools need some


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
) -> Result:
    """Run, record and report. A crash or Ctrl-C ends the trial early, and is told in the result.

    `host` is the one of the scenario's hosts that this machine is, and `port` the console's.
    Without a `page` there are metrics, and report.html is left for `neuromast report` to draw.
    """
    run = begin(scenario, out, mode, host, port)
    try:
        with beside(run, port):
            failure = perform(run, mode, advance)
    except RefusalError:
        shutil.rmtree(run.folder.parent if run.host else run.folder)  # the trial never began
        raise
    return conclude(run, failure, page=page)


def begin(
    scenario: Scenario,
    out: Path | None,
    mode: Mode,
    host: str | None = None,
    port: int | None = None,
) -> Run:
    """The last checks, and only then the run's folder."""
    check_new(out)
    if mode == "lock-step" and (scenario.hosts or port or not scenario.simulated):
        raise InputError("real time cannot be stepped; use --realtime or --processes")
    reach = Reach.of(scenario.hosts, host)
    other = host if host in list(scenario.hosts)[1:] else ""
    share = [plan for plan in plan_nodes(scenario) if plan.host == other]
    if not share:
        raise InputError(f"no node is on host {host}; name some under a robot's `place`")
    if other and (out or port):
        raise InputError(f"the run and the console are on the first host, not on {host}")
    if mode in ("processes", "launch") and len(share) > MAX_PROCESSES:
        raise InputError(
            f"{len(share)} nodes are more than the {MAX_PROCESSES} processes that can find "
            "each other; use fewer robots, or `neuromast run --realtime`"
        )
    if scenario.replay:
        Source(scenario).check()
    if port:
        check_port(port)
    if mode != "lock-step":
        found = nodes_in(reach)
        # The nodes of other hosts may well be there first.
        found -= {(n.name, n.namespace) for n in plan_nodes(scenario) if n.host != other}
        robots = sorted({space[1:] for _, space in found} & scenario.robots.keys())
        if robots or found.intersection((node.name, node.namespace) for node in share):
            what = f"a robot named {robots[0]}" if robots else "another trial"
            raise InputError(
                f"{what} is already on the ROS graph; end it, or give this trial another "
                "ROS_DOMAIN_ID"
            )
    if other:
        return Run.create(scenario, Path(mkdtemp(prefix="neuromast-"), "run"), host=other)
    return Run.create(scenario, out, mode=mode)


def perform(run: Run, mode: Mode, advance: Advance = unseen) -> str | None:
    """Run the nodes to the end, and name any failure."""
    with stop_requests() as stop_requested:
        if mode == "processes":
            return supervise(run, stop_requested, advance)
        try:
            with hosted(run, run.share, lock_step=mode == "lock-step") as host:
                host.run(stop_requested, advance)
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
    except OSError as error:
        cause = f"cannot write the report: {error.strerror}"
        lines.append(f"Error: {cause}. The bag is kept; try `neuromast report {run.folder}` later.")
        return Result(run, "failed", failure or cause, {}, "\n".join(lines))
    lines += report.headlines
    if "verdict" in record:
        sound = not (failure or report.faults)
        lines.append(f"Verdict: {'every check passed' if sound else 'repeat this trial'}.")
    text = "\n".join([*lines, f"Report: {run.report_file}" if page else f"Run: {run.folder}"])
    return Result(run, outcome, failure, report.metrics, text)
