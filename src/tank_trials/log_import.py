"""From the logs that a robot keeps on board to runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from rclpy.serialization import serialize_message

from neuromast_core.errors import InputError
from neuromast_core.files import check_new, new_folder, write_text
from neuromast_core.parameters import validated
from neuromast_core.terminal import Advance, unseen
from tank_trials.analysis.report import Report, write_report
from tank_trials.bags.channels import installed_channel
from tank_trials.bags.metadata import add_notes
from tank_trials.bags.writer import BagWriter
from tank_trials.graph.loading import scenario_text
from tank_trials.graph.overrides import Overrides
from tank_trials.graph.plan import plan_topics
from tank_trials.graph.scenario import Playback, Scenario
from tank_trials.graph.stamps import SECOND, stamp_of
from tank_trials.graph.system import ENTRY_POINT_GROUP, find_system
from tank_trials.runs import Run
from tank_trials.trial import perform

EXPANDING_SHARE = 0.3  # of the time


@dataclass(frozen=True)
class Log:
    scenario: Scenario
    """As the robot was set."""
    started: int
    """ns since 1970."""
    messages: Iterator[tuple[str, Any]]
    """Its sensors in the order of their stamps, each with its topic's full name."""
    notices: list[str]
    """Its gaps and other faults."""


@dataclass(frozen=True)
class LogImporter:
    """What a system's `log_importer` names."""

    example: str
    """The name of such a file."""
    recognises: Callable[[Path], bool]
    read: Callable[[Path], Log]


@dataclass(frozen=True)
class Imported:
    reports: dict[Path, Report]
    """By the folder of each run."""
    skipped: list[str]
    """Why, for each log of a folder that could not be read."""


def import_logs(
    path: Path,
    out: Path,
    settings: Sequence[str] = (),
    advance: Advance = unseen,
    *,
    page: bool = True,
) -> Imported:
    """A file becomes the run `out`. Each log in or under a folder becomes a run within `out`.

    `settings` correct what the logs say of the trial, and are noted in each run.
    """
    check_new(out)
    logs, imported = _find(path), Imported({}, [])
    sizes = [file.stat().st_size + 1 for file in logs]
    for index, (file, importer) in enumerate(logs.items()):

        def advance_within(fraction: float, index: int = index) -> None:
            advance((sum(sizes[:index]) + fraction * sizes[index]) / sum(sizes))

        try:
            log = importer.read(file)
        except InputError as error:
            imported.skipped.append(str(error))
            continue
        log = _corrected(log, settings, file)
        folder = out / file.relative_to(path).with_suffix("") if path.is_dir() else out
        if folder.exists():  # two logs differ only in their suffix
            folder = out / file.relative_to(path)
        imported.reports[folder] = _make_run(file, log, folder, advance_within, page)
    if not imported.reports:
        raise InputError("\n".join(imported.skipped))
    return imported


def _find(path: Path) -> dict[Path, LogImporter]:
    if not path.exists():
        raise InputError(f"there is no file or folder {path}")
    systems = map(find_system, sorted(entry_points(group=ENTRY_POINT_GROUP).names))
    importers: list[LogImporter] = [resolve_name(s.log_importer) for s in systems if s.log_importer]
    # Desktops leave hidden copies and deleted files on a card.
    shown = (f for f in path.rglob("*") if not any(p[0] in ".$" for p in f.relative_to(path).parts))
    files = sorted(shown) if path.is_dir() else [path]
    logs = {file: each for file in files for each in importers if each.recognises(file)}
    if not logs:
        examples = " or ".join(importer.example for importer in importers)
        raise InputError(
            f"{path} {'holds no' if path.is_dir() else 'is not a'} robot's log, such as "
            f"{examples}; a bag needs no importing, and `neuromast replay` takes it as it is"
        )
    return logs


def _corrected(log: Log, settings: Sequence[str], file: Path) -> Log:
    if not settings:
        return log
    document = log.scenario.model_dump(mode="json")
    Overrides(settings=settings).apply(document)
    note = f"imported with settings that the log did not hold: {', '.join(settings)}"
    return replace(log, scenario=validated(Scenario, document, file), notices=[*log.notices, note])


def _make_run(file: Path, log: Log, folder: Path, advance: Advance, page: bool) -> Report:
    """The nodes are run over the log's sensors, so the run holds their estimates as any other."""
    with new_folder(folder) as draft:
        sensors = draft.with_name(f"{draft.name}.sensors")
        _write_sensors(log, sensors, lambda done: advance(EXPANDING_SHARE * done))
        robots = {
            name: robot.model_copy(update={"backend": "replay"})
            for name, robot in log.scenario.robots.items()
        }
        replay = {"robots": robots, "replay": Playback(bag=str(sensors.resolve()))}
        started = datetime.fromtimestamp(log.started // SECOND).astimezone().isoformat()
        facts = {"started": started, "mode": "imported", "log": str(file.resolve())}
        run = Run.create(log.scenario.model_copy(update=replay), draft, **facts)
        failure = perform(
            run, "lock-step", lambda done: advance(1 - (1 - EXPANDING_SHARE) * (1 - done))
        )
        if failure:
            raise InputError(f"{file} cannot be replayed: {failure}")
        if run.record()["outcome"] != "completed":
            raise KeyboardInterrupt
        write_text(run.scenario_file, scenario_text(log.scenario))
        add_notes(run.bag, log_faults=log.notices)
        return write_report(Run(run.folder), page=page)


def _write_sensors(log: Log, folder: Path, advance: Advance) -> None:
    table = plan_topics(log.scenario)
    channels = {
        n: installed_channel(n, row.type) for n, row in table.items() if row.kind == "sensor"
    }
    writer = BagWriter(folder, channels.values())
    try:
        for count, (topic, message) in enumerate(log.messages):
            stamp = stamp_of(message)
            writer.write(channels[topic], stamp, serialize_message(message))
            if count % 1000 == 0:
                advance(min((stamp - log.started) / SECOND / log.scenario.duration, 1))
    finally:
        writer.close()
