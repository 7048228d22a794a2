"""Adding a measurement to a robot's calibration."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from neuromast_core.columns import Usage
from neuromast_core.errors import InputError
from neuromast_core.files import held, write_text
from neuromast_core.parameters import validated
from neuromast_core.terminal import show
from neuromast_core.yaml_files import yaml_text
from tank_trials.graph.calibration import BESIDE, Calibration, read_calibration, revisions
from tank_trials.graph.scenario import Robot, check_name


@dataclass(frozen=True)
class Measurement:
    kind: str
    source: Path
    figures: Mapping[str, Any]
    """Kept for people, and for later measurements to compare with."""
    nodes: Mapping[str, Mapping[str, Any]]
    """The parameters that follow from it, by role."""
    simulated: bool = False
    files: Mapping[str, str] = field(default_factory=dict)
    """YAML text to keep beside the revision, by the `role.parameter` that is to name it."""
    tables: Sequence[Usage] = ()
    """What was made of the table that it came from."""


def other_sensors(source: Path, evidence: str) -> InputError:
    return InputError(
        f"{source} seems to be from another sensor set: {evidence}. The calibration stays as it "
        "was; check --robot, or if the sensors were changed, begin afresh with --new-sensors"
    )


@dataclass(frozen=True)
class Logbook:
    """The calibrations of one robot. Each revision is a new file, and none is ever changed."""

    parent: Path
    robot: str
    system: str

    @property
    def folder(self) -> Path:
        check_name(self.robot)
        return self.parent / self.robot

    def latest(self) -> Calibration | None:
        if not revisions(self.folder):
            return None
        return read_calibration(self.folder, self.robot, self.system)

    def add(self, measurement: Measurement, *, afresh: bool = False) -> Path:
        """A new revision, which keeps the other measurements of the last unless `afresh`."""
        proposed = {"system": self.system, "nodes": measurement.nodes}
        try:
            validated(Robot, proposed, measurement.source)
        except InputError as error:
            raise InputError(f"{error}; the measurement cannot be right") from None
        self.folder.mkdir(parents=True, exist_ok=True)
        with held(self.folder):
            number = max((int(file.stem) for file in revisions(self.folder)), default=0) + 1
            last = None if afresh else self.latest()
            if last and last.simulated != measurement.simulated:
                kinds = ("real", "modelled")
                raise other_sensors(
                    measurement.source,
                    f"its sensors are {kinds[measurement.simulated]}, and those in {self.folder} "
                    f"are {kinds[last.simulated]}",
                )
            nodes, measurements = (last.nodes, last.measurements) if last else ({}, {})
            for role, parameters in measurement.nodes.items():
                nodes[role] = {**nodes.get(role, {}), **parameters}
            for key, text in measurement.files.items():
                role, parameter = key.split(".")
                write_text(self.folder / (name := f"{number:04}.{role}.yaml"), text)
                nodes[role] = {**nodes.get(role, {}), parameter: BESIDE + name}
            measurements[measurement.kind] = {
                "made": datetime.now().astimezone().isoformat(timespec="seconds"),
                "source": str(measurement.source.resolve()),
                **measurement.figures,
            }
            revision = Calibration(
                robot=self.robot,
                system=self.system,
                revision=number,
                simulated=measurement.simulated,
                nodes=nodes,
                measurements=measurements,
            )
            file = self.folder / f"{number:04}.yaml"
            write_text(file, yaml_text(revision.model_dump(mode="json")))
        return file


def announce(found: Measurement, file: Path | None, lines: list[str], *, as_json: bool) -> None:
    """Show a measurement, and where it was kept."""
    settings = [
        f"{role}.{key} = {value}" for role, own in found.nodes.items() for key, value in own.items()
    ]
    kept = f"Calibration: {file}" if file else "Nothing is kept without --robot."
    fields = {"calibration": file and str(file), "nodes": found.nodes, **found.figures}
    fields["tables"] = [asdict(usage) for usage in found.tables]
    show(fields, "\n".join([*map(str, found.tables), *lines, *settings, kept]), as_json=as_json)
