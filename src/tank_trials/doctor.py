"""A short rehearsal of a scenario, in which nothing real is armed."""

from pathlib import Path
from tempfile import TemporaryDirectory

from neuromast_core.files import existing_folder
from neuromast_core.terminal import Advance, unseen
from tank_trials.checks.watch import Check
from tank_trials.graph.plan import plan_nodes
from tank_trials.graph.scenario import Scenario
from tank_trials.runner.container import RefusalError
from tank_trials.trial import begun, perform

REHEARSAL = 4.0  # s
START_TIMEOUT = 20.0  # s; beyond the wait for an external node, which names it better


def examine(scenario: Scenario, runs: Path, advance: Advance = unseen) -> list[Check]:
    """`runs` is where the trial will be recorded."""
    limits = {"end_trial": "never"} | (
        {} if scenario.checks.start_timeout < START_TIMEOUT else {"start_timeout": START_TIMEOUT}
    )
    brief = scenario.model_copy(
        update={"duration": REHEARSAL, "checks": scenario.checks.model_copy(update=limits)}
    )
    with (
        TemporaryDirectory(prefix=".doctor-", dir=existing_folder(runs)) as scratch,
        begun(brief, Path(scratch, "run"), "realtime") as run,
    ):
        run.update(rehearses=scenario.duration)
        try:
            failure = perform(run, "realtime", advance)
        except RefusalError as refusal:
            return [Check(node, False, reason) for node, reason in refusal.reasons.items()]
        record = run.record()
    if record["outcome"] != "completed" or "verdict" not in record:
        return [Check("nodes", False, failure or record.get("failure") or "interrupted")]
    return [
        Check("nodes", True, f"all {len(plan_nodes(scenario))} are ready"),
        *(Check(**check) for check in record["verdict"]["last_checks"]),
        *(
            Check(f"/{name} calibration", True, _calibration(scenario, name), name)
            for name, robot in scenario.robots.items()
            if robot.calibration or robot.real
        ),
    ]


def _calibration(scenario: Scenario, name: str) -> str:
    if calibration := scenario.robots[name].calibration:
        return f"revision {calibration.revision}, of {', '.join(calibration.measurements)}"
    return "none, so the scenario's values are used"
