"""A trial from its scenario to its report."""

import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from neuromast_core.errors import InputError
from neuromast_core.files import refuse_existing
from neuromast_core.terminal import Advance, unseen
from tank_trials.analysis.report import write_report
from tank_trials.bags.disk import RecordingError
from tank_trials.graph.host import hosted
from tank_trials.graph.network import refuse_if_names_are_taken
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
    scenario: Scenario, out: Path | None = None, mode: Mode = "lock-step", advance: Advance = unseen
) -> Result:
    """Run, record and report. A crash or Ctrl-C ends the trial early, and is told in the result."""
    run = begin(scenario, out, mode)
    return conclude(run, perform(run, mode, advance))


def begin(scenario: Scenario, out: Path | None, mode: Mode) -> Run:
    """The last checks, and only then the run's folder."""
    refuse_existing(out)
    if mode == "lock-step" and not scenario.simulated:
        raise InputError("real time cannot be stepped; use --realtime or --processes")
    if mode in ("processes", "launch") and (nodes := len(plan_nodes(scenario))) > MAX_PROCESSES:
        raise InputError(
            f"{nodes} nodes are more than the {MAX_PROCESSES} processes that can find "
            "each other; use fewer robots, or `neuromast run --realtime`"
        )
    if scenario.replay:
        Source(scenario).check()
    if mode != "lock-step":
        refuse_if_names_are_taken(scenario)
    return Run.create(scenario, out, mode=mode)


def perform(run: Run, mode: Mode, advance: Advance = unseen) -> str | None:
    """Run the nodes to the end, and name any failure."""
    with stop_requests() as stop_requested:
        if mode == "processes":
            return supervise(run, stop_requested, advance)
        try:
            with hosted(run, plan_nodes(run.scenario), lock_step=mode == "lock-step") as host:
                host.run(stop_requested, advance)
        except RecordingError as error:
            return str(error)
        except Exception as error:  # any node's; what was recorded is still worth a report
            traceback.print_exc()
            return f"a node crashed: {error!r}"
    return None


def conclude(run: Run, failure: str | None) -> Result:
    """Note how the trial ended, and report on what was recorded."""
    finished = run.record()["outcome"] == "completed"
    outcome: Literal["completed", "interrupted", "failed"]
    outcome = "failed" if failure else "completed" if finished else "interrupted"
    lines = [] if outcome == "completed" else [f"Trial {outcome}. {failure or ''}".strip()]
    try:
        run.update(outcome=outcome, failure=failure)
        if not any(run.bag.glob("*.mcap")):
            return Result(run, outcome, failure, {}, "\n".join([*lines, "Nothing was recorded."]))
        if run.scenario.replay:
            note_comparison(run)
        report = write_report(run)
    except OSError as error:
        cause = f"cannot write the report: {error.strerror}"
        lines.append(f"Error: {cause}. The bag is kept; try `neuromast report {run.folder}` later.")
        return Result(run, "failed", failure or cause, {}, "\n".join(lines))
    text = "\n".join([*lines, *report.headlines, f"Report: {run.report_file}"])
    return Result(run, outcome, failure, report.metrics, text)
