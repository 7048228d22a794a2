"""From a name or a file to a checked scenario, with every random choice drawn."""

from pathlib import Path
from typing import Any

import neuromast_config
from neuromast_core.errors import InputError, unknown
from neuromast_core.files import check_version
from neuromast_core.parameters import imported, validated
from neuromast_core.seeds import stream
from neuromast_core.threads import one_thread
from neuromast_core.yaml_files import read_mapping, yaml_text
from tank_trials import CALIBRATIONS
from tank_trials.graph.calibration import calibrated, revisions
from tank_trials.graph.overrides import Overrides
from tank_trials.graph.run_record import as_it_was, read_record
from tank_trials.graph.scenario import SCENARIO_VERSION, Scenario
from tank_trials.graph.system import REAL_BACKENDS

SHIPPED = Path(neuromast_config.__file__).parent / "scenarios"


def load_scenario(name_or_file: str | Path, overrides: Overrides | None = None) -> Scenario:
    """A scenario that is ready to run."""
    scenario = read_scenario(name_or_file, overrides)
    if any(robot.backend in ("sim", "sil") for robot in scenario.robots.values()):
        scenario = _with_checked_water(scenario, name_or_file)
    steps = dict.fromkeys(s for robot in scenario.robots.values() for s in robot.preparations)
    for step in steps:
        try:
            with one_thread():
                scenario = imported(step)(scenario)
        except InputError as error:
            raise InputError(f"{name_or_file}: {error}") from None
    return scenario


def read_scenario(
    name_or_file: str | Path, overrides: Overrides | None = None, *, as_written: bool = False
) -> Scenario:
    """A checked scenario with its jets laid out, before its systems have prepared it.

    A field file that already has its checksum, as a run's has, is not opened and need not exist.
    Unless it is wanted `as_written`, a run's scenario names the run's copies of what has changed.
    """
    path = _locate(str(name_or_file))
    document: dict[str, Any] = {"name": path.stem} | read_mapping(path)
    check_version(path, document.get("version", SCENARIO_VERSION), SCENARIO_VERSION)
    if not as_written and path.name == "scenario.yaml" and path.with_name("run.json").is_file():
        _restore_inputs(document, path.resolve().parent)
    own_file = _resolve_water_file(document, path.parent)
    own_calibrations = {name: robot.get("calibration") for name, robot in _robots(document).items()}
    if overrides:
        overrides.apply(document)
        if _resolve_water_file(document, Path()) not in (own_file, None):
            document["water"]["checksum"] = None
    if calibrated_robots := _calibrated(document, own_calibrations, path.parent):
        document["robots"] = document["robots"] | calibrated_robots
        if overrides:  # what is set by hand has the last word
            overrides.apply_settings(document)
            for name, robot in calibrated_robots.items():
                document["robots"][name]["calibration"] = robot["calibration"]

    water = document.get("water")
    if isinstance(water, dict) and isinstance(water.get("jets"), str):
        still = validated(Scenario, document | {"water": water | {"jets": []}}, name_or_file)
        try:
            centres = still.water.lay_out(water["jets"], stream(still.seed, "jets"))
        except InputError as error:
            raise InputError(f"{name_or_file}: water.jets: {error}") from None
        document["water"] = water | {"jets": centres.tolist()}
    scenario = validated(Scenario, document, name_or_file)
    return scenario if scenario.water.checksum else _with_checked_water(scenario, name_or_file)


def scenario_text(scenario: Scenario) -> str:
    return yaml_text(scenario.model_dump(mode="json"))


def _robots(document: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Malformed ones are left for validation to name."""
    robots = document.get("robots")
    entries = robots.items() if isinstance(robots, dict) else ()
    return {name: robot for name, robot in entries if isinstance(robot, dict) and "system" in robot}


def _restore_inputs(document: dict[str, Any], run: Path) -> None:
    def mappings(tree: object) -> list[dict[str, Any]]:
        values = tree.values() if isinstance(tree, dict) else ()
        return [value for value in values if isinstance(value, dict)]

    models = read_record(run).get("models", {})
    for robot in _robots(document).values():
        for settings in mappings(robot.get("nodes")):
            settings |= {key: as_it_was(run, models, value) for key, value in settings.items()}


def _calibrated(document: dict[str, Any], own: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The robots that name a calibration. A run's scenario holds the contents, already applied."""
    robots = {}
    for name, robot in _robots(document).items():
        usual = CALIBRATIONS / str(name)
        if isinstance(named := robot.get("calibration"), str):
            by_hand = named not in own.values()
            path = (Path() if by_hand else folder) / Path(named).expanduser()
            robots[name] = calibrated(name, robot, path, overrule=by_hand)
        elif (
            robot.get("backend") in REAL_BACKENDS
            and "calibration" not in robot
            and revisions(usual)
        ):
            robots[name] = calibrated(name, robot, usual, overrule=False)
    return robots


def _resolve_water_file(document: dict[str, Any], folder: Path) -> Path | None:
    water = document.get("water")
    if not (isinstance(water, dict) and isinstance(water.get("file"), str | Path)):
        return None
    file = (folder / Path(water["file"]).expanduser()).resolve()
    document["water"] = water | {"file": file}
    return file


def _with_checked_water(scenario: Scenario, source: str | Path) -> Scenario:
    try:
        water = scenario.water.checked(scenario.duration)
        if scenario.water.checksum not in (None, water.checksum):
            raise InputError(
                f"{water.file} has changed since; set water.checksum=null to accept it"
            )
    except InputError as error:
        raise InputError(f"{source}: water.file: {error}") from None
    return scenario.model_copy(update={"water": water})


def _locate(name_or_file: str) -> Path:
    shipped = {path.stem: path for path in SHIPPED.glob("*.yaml")}
    if name_or_file in shipped:
        return shipped[name_or_file]
    path = Path(name_or_file).expanduser()
    if path.is_file():
        return path
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"there is no scenario file {path}")
    raise unknown("scenario", name_or_file, shipped)
