"""A sweep from its design to its table. All that can be refused is refused before the first run."""

import hashlib
import json
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from neuromast_core.errors import InputError
from neuromast_core.files import check_new, digest_of, existing_folder
from neuromast_core.jobs import begun_or_resumed
from neuromast_core.workers import Workers
from tank_trials.analysis.csv_rows import write_rows
from tank_trials.bags.disk import RESERVE_BYTES
from tank_trials.graph.loading import load_scenario, read_scenario, scenario_text
from tank_trials.graph.plan import plan_topics
from tank_trials.graph.scenario import Scenario
from tank_trials.runs import SWEEP_FOLDER, TAG, Run
from tank_trials.sweeps.batch import simulate_all
from tank_trials.sweeps.day import OWN_TAGS, conduct, in_blocks, is_settled
from tank_trials.sweeps.design import Design, PlannedRun, naming
from tank_trials.sweeps.inputs import Inputs, models_of
from tank_trials.sweeps.table import fault_of, rows_of

# A bag takes about 65 bytes a message, and a whisker head's long ones take 13 kB/s.
MESSAGE_BYTES = 70
ROBOT_BYTES_PER_S = 12_000
RUN_BYTES = 100_000  # of a run that has just begun


@dataclass(frozen=True)
class Swept:
    runs: list[Path]
    table: Path
    failed: dict[str, str]
    """Why, by the run's folder."""
    remaining: int
    """Runs that are still to be made."""

    @property
    def text(self) -> str:
        lines = [f"Failed {name}: {why}" for name, why in self.failed.items()]
        lines.append(f"{len(self.runs)} run{'s' * (len(self.runs) != 1)}. Table: {self.table}")
        if left := self.remaining:
            return "\n".join([*lines, f"{left} still to do; the same command goes on from here."])
        folder = shlex.quote(str(self.table.parent))
        return "\n".join([*lines, f"Next: neuromast compare {folder} --metric NAME"])


def run_sweep(design: Design, out: Path, workers: Workers, port: int | None = None) -> Swept:
    """Begin a sweep in `out`, or go on with it. `port` is the console's, in the day's plan."""
    out = out.resolve()
    if not (out / SWEEP_FOLDER).is_dir():
        check_new(out)
    runs = design.runs()
    cells = _checked_cells(design.scenario, runs)
    attended = not all(scenario.steppable for scenario in cells.values())
    _check_options(design, workers, port, attended=attended)
    sizes = {label: _expected_bytes(scenario) for label, scenario in cells.items()}
    is_done = is_settled if attended else _is_complete
    waiting = [run for run in runs if not is_done(out / run.name)]
    _check_room(out, sum(sizes[run.label] for run in waiting), f"its {len(waiting):,} runs need")
    room = partial(_check_room, out, max(sizes.values()), "the sweep's next run needs")

    first = (read_scenario(design.scenario, run.overrides) for run in runs if run.repeat == 1)
    inputs = Inputs.of(() if attended else first)
    plan = _plan(design, cells, inputs, attended=attended)
    with begun_or_resumed(out, out / SWEEP_FOLDER, plan, "a sweep"):
        if any(out.glob(f"*_r{design.repeats + 1:02}")):
            raise InputError(f"{out} holds more than {design.repeats} repeats; raise --repeats")
        if attended:
            runs = in_blocks(runs, out)
            unstarted = conduct(design.scenario, runs, out, port, room)
        else:
            unstarted = simulate_all(design.scenario, waiting, out, inputs, workers, room)
        return _tabulated(runs, cells, out, unstarted)


def _checked_cells(source: str, runs: Sequence[PlannedRun]) -> dict[str, Scenario]:
    """The first repeat of each combination, ready to run. Any flow is thus solved only once."""
    cells = {}
    seen: dict[str, str] = {}
    for run in (run for run in runs if run.repeat == 1):
        try:
            cells[run.label] = load_scenario(source, run.overrides)
        except InputError as error:
            raise naming(run.varied, error) from None
        twin = seen.setdefault(f"{scenario_text(cells[run.label])}{run.tags}", run.label)
        if twin != run.label:
            raise InputError(f"{twin} and {run.label} make the same trial; leave out one")
    return cells


def _check_options(design: Design, workers: Workers, port: int | None, *, attended: bool) -> None:
    if attended and workers != Workers():
        raise InputError(
            "trials in real time run here one by one; leave out --workers and --cluster"
        )
    if workers.count and workers.cluster:
        raise InputError("give either --workers or --cluster")
    if port and not attended:
        raise InputError("simulations are swept in lock-step; to watch one, use `run --live`")
    for key in (*design.vary, *(TAG + name for name in design.tags)):
        if attended and key in (TAG + name for name in OWN_TAGS):
            raise InputError(f"{key} is given by the day's plan; choose another name")
        if not attended and key.startswith(TAG) and key in design.vary:
            raise InputError(f"{key} changes nothing in a simulation; vary a key of the scenario")


def _plan(
    design: Design, cells: Mapping[str, Scenario], inputs: Inputs, *, attended: bool
) -> dict[str, object]:
    """What a sweep must keep to go on. Its repeats may grow, and its tags may change."""
    plan = design.model_dump(exclude={"scenario", "repeats", "tags"})
    plan["vary"] = json.dumps(design.vary)  # in order, since that names the runs
    if attended:  # a robot may be calibrated anew between trials
        file = Path(design.scenario).expanduser()
        scenario = digest_of(file) if file.is_file() else design.scenario
    else:
        texts = "".join(map(scenario_text, cells.values()))
        scenario = hashlib.sha256(texts.encode()).hexdigest()
    contents = sorted(inputs.digests.values())
    return {f"--{k}": v for k, v in plan.items()} | {"scenario": scenario, "input file": contents}


def _is_complete(folder: Path) -> bool:
    return folder.exists() and Run(folder).record()["outcome"] == "completed"


def _expected_bytes(scenario: Scenario) -> float:
    rate = sum(topic.rate or 0 for topic in plan_topics(scenario).values())
    copies = sum(file.stat().st_size for file in models_of(scenario))
    each_second = MESSAGE_BYTES * rate + ROBOT_BYTES_PER_S * len(scenario.robots)
    return RUN_BYTES + copies + each_second * scenario.duration


def _check_room(out: Path, size: float, subject: str) -> None:
    free = shutil.disk_usage(existing_folder(out)).free
    if size and size + RESERVE_BYTES > free:
        raise InputError(
            f"the disk of {out} has {free / 1e9:,.2f} GB free, and {subject} about "
            f"{(size + RESERVE_BYTES) / 1e9:,.2f} GB; make room, or lower --repeats or --duration"
        )


def _tabulated(
    runs: Sequence[PlannedRun], cells: Mapping[str, Scenario], out: Path, unstarted: dict[str, str]
) -> Swept:
    rows, made, failed, remaining = [], [], {}, 0
    for planned in runs:
        folder = out / planned.name
        run = Run(folder) if folder.exists() else None
        fault = fault_of(run) if run else unstarted.get(planned.name)
        if not (run or fault):
            remaining += 1
            continue
        made += [folder] if run else []
        if fault and not _is_complete(folder):
            failed[str(folder)] = fault
        rows += rows_of(planned, cells[planned.label], run, fault)
    write_rows(out / "table.csv", rows)
    return Swept(made, out / "table.csv", failed, remaining)
