"""A robot's calibration: numbered files that set its nodes' parameters."""

from pathlib import Path
from typing import Any

from pydantic import Field

from neuromast_core.errors import InputError
from neuromast_core.files import check_version
from neuromast_core.parameters import Parameters, validated
from neuromast_core.yaml_files import read_mapping
from tank_trials.graph.system import REAL_BACKENDS

CALIBRATION_VERSION = 1
BESIDE = "./"
"""Begins a parameter that names a file in the calibration's own folder."""


class Calibration(Parameters):
    version: int = CALIBRATION_VERSION
    robot: str
    system: str
    revision: int = Field(ge=1)
    simulated: bool = False
    """Whether it was measured on modelled sensors, and so must never serve real ones."""
    nodes: dict[str, dict[str, Any]] = Field({})
    """The parameters that it sets, by role."""
    measurements: dict[str, dict[str, Any]] = Field({})
    """What they came from, by kind."""


def revisions(folder: Path) -> list[Path]:
    """Oldest first."""
    numbered = (file for file in folder.glob("*.yaml") if file.stem.isdecimal())
    return sorted(numbered, key=lambda file: int(file.stem))


def locate(path: Path, robot: str) -> Path:
    """A file; or the latest in a robot's folder, or in the folder of such folders."""
    if path.is_file():
        return path
    if not (found := revisions(path) or revisions(path / robot)):
        raise InputError(f"no calibration of {robot} is at {path}; use `neuromast calibrate`")
    return found[-1]


def read_calibration(path: Path, robot: str, system: str) -> Calibration:
    path = locate(path, robot)
    document = read_mapping(path)
    check_version(path, document.get("version", CALIBRATION_VERSION), CALIBRATION_VERSION)
    calibration = validated(Calibration, document, path)
    if (calibration.robot, calibration.system) != (robot, system):
        raise InputError(
            f"{path} is for the sensors of {calibration.robot} ({calibration.system}), and "
            f"cannot serve {robot} ({system})"
        )
    return calibration


def calibrated(name: str, robot: dict[str, Any], path: Path, *, overrule: bool) -> dict[str, Any]:
    """A scenario's entry for a robot, with a calibration in it and in its nodes' parameters.

    Only if it is to `overrule` them does it replace parameters that the entry gives.
    """
    path = locate(path, name)
    calibration = read_calibration(path, name, robot["system"])
    if calibration.simulated and robot.get("backend") in REAL_BACKENDS:
        raise InputError(
            f"{path} was measured in simulation, and cannot serve the real {name}; measure it "
            "again with --new-sensors, or go without by --set calibration=null"
        )
    nodes = robot.get("nodes") or {}
    if isinstance(nodes, dict):  # anything else is for validation to name
        for role, measured in calibration.nodes.items():
            measured = measured | {
                key: str((path.parent / value).resolve())
                for key, value in measured.items()
                if isinstance(value, str) and value.startswith(BESIDE)
            }
            if isinstance(own := nodes.get(role) or {}, dict):
                nodes = nodes | {role: own | measured if overrule else measured | own}
    return robot | {"nodes": nodes, "calibration": calibration.model_dump()}
