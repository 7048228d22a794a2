"""What a calibration needs of a run or a bag."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from carl_nav.calibration.tables import Readings
from carl_nav.method.pitot import SENSORS, PitotSettings
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError, unknown
from neuromast_core.parameters import settings_in
from tank_trials.analysis.findings import Columns, Series
from tank_trials.analysis.series import read_series
from tank_trials.bags.reader import Bag
from tank_trials.graph.scenario import Scenario
from tank_trials.runs import Run

SYSTEM = "carl"
FASTEST_TURN = 0.1  # rad/s RMS, of a robot that counts as still
COLUMNS: dict[str, Columns] = {
    "pressures": lambda m: [*m.exposed, *m.shielded],
    "imu": lambda m: [m.angular_velocity.x, m.angular_velocity.y, m.angular_velocity.z],
    "wall_contact": lambda m: [m.thrusting, m.touching],
    "pitot": lambda m: [*m.dynamic_pressure, *m.tare],
}


@dataclass(frozen=True)
class Recorded:
    """One CARL's part of a recording."""

    bag: Path
    robot: str
    scenario: Scenario | None

    @classmethod
    def open(cls, path: Path, robot: str | None) -> Self:
        if not (run := Run.around(path)):
            if robot is None:
                raise InputError(f"{path} is not part of a run; name its robot with --robot")
            return cls(path, robot, None)
        if run.scenario.replay:
            raise InputError(f"{path} is a replay; use the trial, {run.scenario.replay.bag}")
        carls = [name for name, each in run.scenario.robots.items() if each.system == SYSTEM]
        if robot is None and len(carls) != 1:
            raise InputError(f"{path} has {len(carls)} CARLs; name one with --robot")
        if robot is not None and robot not in carls:
            raise InputError(f"{path}: {unknown('robot', robot, carls)}")
        return cls(run.bag, robot or carls[0], run.scenario)

    @property
    def simulated(self) -> bool:
        return self.scenario is not None and not self.scenario.robots[self.robot].real

    @property
    def probe(self) -> PitotSettings:
        if self.scenario is None:
            return PitotSettings()
        return settings_in(self.scenario.robots[self.robot].nodes, "pitot", PitotSettings)

    def at_rest(self, start: float, end: float) -> Readings:
        """Between these times in s from its beginning. Refuses a robot that swam or turned."""
        series = self._series(needed=("pressures",), wanted=("wall_contact", "imu"))
        origin = series["pressures"].time[0]
        time, pressures = _between(series["pressures"], origin + start, origin + end)
        remedy = "record it disarmed, or choose a quiet part with --start and --end"
        if "wall_contact" in series:
            when, contact = _between(series["wall_contact"], origin + start, origin + end)
            if contact[:, 0].any():
                first = when[contact[:, 0].argmax()] - origin
                raise InputError(f"the robot was moving: its motors ran at {first:.1f} s; {remedy}")
        if "imu" in series:
            _, rates = _between(series["imu"], origin + start, origin + end)
            if len(rates) and (turn := np.sqrt(np.square(rates).sum(1).mean())) > FASTEST_TURN:
                raise InputError(f"the robot was moving: it turned at {turn:.2f} rad/s; {remedy}")
        return {name: (time, pressures[:, index]) for index, name in enumerate(SENSORS)}

    def swimming(self) -> tuple[Floats, Floats]:
        """Pa: ΔP [readings, 4] whose whole window was swum in open water, and the first tare."""
        series = self._series(needed=("pitot", "wall_contact"))
        readings, contact = series["pitot"], series["wall_contact"]
        breaks = contact.time[(contact.values[:, 0] == 0) | (contact.values[:, 1] == 1)]
        opened = readings.time - self.probe.averaging
        clean = np.searchsorted(breaks, opened) == np.searchsorted(breaks, readings.time, "right")
        return readings.values[clean, :4], readings.values[clean.argmax(), 4:]

    def _series(
        self, needed: tuple[str, ...], wanted: tuple[str, ...] = ()
    ) -> Mapping[str, Series]:
        prefix = f"/{self.robot}/"
        columns = {prefix + topic: COLUMNS[topic] for topic in needed + wanted}
        series, notices = read_series(Bag(self.bag), columns)
        for notice in notices:
            logging.getLogger(__name__).warning("%s: %s", self.bag, notice)
        for topic in needed:
            if prefix + topic not in series:
                raise InputError(f"there are no messages on {prefix}{topic}")
        return {topic.removeprefix(prefix): each for topic, each in series.items()}


def _between(series: Series, start: float, end: float) -> tuple[Floats, Floats]:
    inside = (series.time >= start) & (series.time <= end)
    return series.time[inside], series.values[inside]
