"""The folder that holds everything about one trial."""

import json
import platform
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any, Self

import neuromast_core
from neuromast_core.errors import InputError
from neuromast_core.files import check_new, digest_of, held, write_text
from neuromast_core.yaml_files import yaml_text
from tank_trials.graph.loading import SHIPPED, read_scenario, scenario_text
from tank_trials.graph.plan import NodePlan, plan_nodes
from tank_trials.graph.run_record import (
    RUN_VERSION,
    contents_of,
    copy_of,
    models_under,
    read_record,
)
from tank_trials.graph.scenario import Scenario

DEFAULT_PARENT = Path("runs")
IMPORT_PATH = re.compile(r"([\w.]+):[\w.]+")
TAG = "tag."
"""Before a tag's name, where it stands among settings."""
SWEEP_FOLDER = ".sweep"
"""Beside the runs of a sweep."""


@dataclass(frozen=True)
class Run:
    folder: Path

    @classmethod
    def create(cls, scenario: Scenario, folder: Path | None, **facts: object) -> Self:
        """A new run in `folder`, or under runs/ by name and time. None is ever overwritten."""
        models = {
            str(path): digest_of(path)
            for robot in scenario.robots.values()
            for path in robot.kind.models(robot.nodes)
        }
        started = datetime.now().astimezone()
        if folder is None:
            name = re.sub(r"[^\w-]", "_", scenario.name)
            folder = _make_numbered(DEFAULT_PARENT / f"{name}-{started:%Y%m%d-%H%M%S}")
        else:
            check_new(folder)
            folder.mkdir(parents=True)
        run = cls(folder.resolve())
        write_text(run.scenario_file, scenario_text(scenario))
        # The user's own strokes, servo tables and models may be edited before the next trial.
        for file, digest in models.items():
            if not Path(file).is_relative_to(SHIPPED.parent):
                copy = copy_of(run.folder, file, digest)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        calibrations = {name: r.calibration for name, r in scenario.robots.items() if r.calibration}
        for name, calibration in calibrations.items():
            (run.folder / "calibration").mkdir(exist_ok=True)
            text = yaml_text(calibration.model_dump(mode="json"))
            write_text(run.folder / "calibration" / f"{name}.yaml", text)
        run._save(
            {
                "version": RUN_VERSION,
                "started": started.isoformat(timespec="seconds"),
                "seed": scenario.seed,
                "outcome": "unfinished",
                "versions": _versions(),
                "models": models,
                "named": {name: digest_of(file) for name, file in dict(_named(scenario)).items()},
                "calibration": {name: each.revision for name, each in calibrations.items()},
            }
            | facts
        )
        return run

    @classmethod
    def open(cls, folder: Path) -> Self:
        run = cls(folder.resolve())
        if not (run.folder / "run.json").is_file():
            raise InputError(f"{folder} is not a run: it has no run.json")
        run.record()
        return run

    @classmethod
    def around(cls, recording: Path) -> Self | None:
        """The run that is this folder, or that holds this bag or storage file."""
        path = recording.resolve()
        for folder in (path, *(bag.parent for bag in (path, path.parent) if bag.name == "bag")):
            if (folder / "run.json").is_file():
                return cls.open(folder)
        return None

    @property
    def tracks(self) -> Path:
        return self.folder / "tracks"

    @property
    def bag(self) -> Path:
        return self.folder / "bag"

    @property
    def scenario_file(self) -> Path:
        return self.folder / "scenario.yaml"

    @property
    def metrics_file(self) -> Path:
        return self.folder / "metrics.json"

    @property
    def report_file(self) -> Path:
        return self.folder / "report.html"

    @cached_property
    def scenario(self) -> Scenario:
        return read_scenario(self.scenario_file, as_written=True)

    @property
    def host(self) -> str | None:
        """Set only in the scratch folder that serves a host other than the first."""
        return self.record().get("host")

    @property
    def local_nodes(self) -> list[NodePlan]:
        """The nodes that run on this machine."""
        host = self.host or ""
        return [plan for plan in plan_nodes(self.scenario) if plan.host == host]

    def contents(self, setting: object) -> str | None:
        """A digest of the files or code that a setting named, as they were in this run."""
        record = self._inputs
        if models := models_under(record.get("models", {}), setting):
            return models.get(str(setting)) or contents_of(models)
        if (water := self.scenario.water).file and str(setting) == str(water.file):
            return water.checksum
        digest: str | None = record.get("named", {}).get(str(setting))
        return digest

    @cached_property
    def _inputs(self) -> dict[str, Any]:
        return self.record()

    def record(self) -> dict[str, Any]:
        """The contents of run.json."""
        return read_record(self.folder)

    @property
    def tags(self) -> dict[str, str]:
        """Such as the day, the block and the operator."""
        return {name: str(value) for name, value in self.record().get("tags", {}).items()}

    def update(self, **facts: object) -> None:
        with held(self.folder):
            self._save(self.record() | facts)

    def add_note(self, text: str) -> None:
        note = {"time": datetime.now().astimezone().isoformat(timespec="seconds"), "text": text}
        with held(self.folder):
            record = self.record()
            self._save(record | {"notes": [*record.get("notes", ()), note]})

    def _save(self, record: dict[str, Any]) -> None:
        write_text(self.folder / "run.json", json.dumps(record, indent=2) + "\n")


def parse_tags(tags: Sequence[str]) -> dict[str, str]:
    parsed: dict[str, str] = {}
    for tag in tags:
        if not (match := re.fullmatch(r"\s*([\w-]{1,40})\s*=\s*(\S.{0,199}?)\s*", tag)):
            raise InputError(
                f"--tag {tag[:60]}: write it as NAME=VALUE, with one word for the name and a line "
                "of up to 200 characters for the value"
            )
        if parsed.setdefault(match[1], match[2]) != match[2]:
            raise InputError(f"--tag {match[1]} is given twice")
    return parsed


def runs_in(folders: Sequence[Path]) -> list[Run]:
    """Each folder as a run, though it may prove to be none; a sweep's folder stands for its own."""
    runs = []
    for folder in folders:
        if not folder.exists():
            raise InputError(f"there is no run at {folder}")
        if (folder / SWEEP_FOLDER).is_dir():
            runs += [Run(file.parent.resolve()) for file in sorted(folder.glob("*/run.json"))]
        elif folder.is_dir() or not (folder.parent / SWEEP_FOLDER).is_dir():  # not its table
            runs.append(Run(folder.resolve()))
    return runs


def _named(scenario: Scenario) -> Iterator[tuple[str, Path]]:
    """The inputs that a run does not copy, such as a wake's field and the user's own code."""
    for robot in scenario.robots.values():
        values = [value for parameters in robot.nodes.values() for _, value in parameters]
        for value in (*values, *robot.replace.values()):
            file = value
            if isinstance(value, str) and (code := IMPORT_PATH.fullmatch(value)):
                file = Path(getattr(sys.modules.get(code[1]), "__file__", None) or "")
            if isinstance(file, Path) and file.is_file():
                yield str(value), file


def _make_numbered(stem: Path) -> Path:
    stem.parent.mkdir(exist_ok=True)
    for number in count(1):
        folder = stem if number == 1 else stem.with_name(f"{stem.name}-{number}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder


def _versions() -> dict[str, str]:
    return {
        "neuromast": neuromast_core.__version__,
        "python": platform.python_version(),
        "numpy": version("numpy"),
    }
