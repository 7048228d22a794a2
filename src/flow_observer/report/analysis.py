"""The wake swimmer's part of a run's report."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from flow_observer.method.swimmer import ARRIVAL, Vectors
from flow_observer.report import figures
from flow_observer.settings import observer_of, scale_of
from flow_observer.sim.plant import Outcome, judge
from flow_observer.sim.settings import PlantSettings
from flow_observer.sim.water import REGION, Box
from neuromast_core.arrays import Floats
from tank_trials.analysis.findings import TRUTH, Analysis, Findings, Recording, Series, Table
from tank_trials.analysis.proportions import Proportion

CRITERION = f"true position within {ARRIVAL:g} D of the target in time"


@dataclass(frozen=True)
class _Mission:
    number: int
    time: Floats
    """s."""
    path: Vectors
    """D from the body."""
    target: complex
    outcome: Outcome
    steered: bool
    """Whether its controller had it throughout."""


def examine(recording: Recording) -> Findings:
    if not {"mission", "ambient", "lateral"} <= recording.series.keys():
        return Findings("too little was recorded to score")
    robot, scale = recording.robot, scale_of(recording.robot.nodes)
    plant = scale if isinstance(scale, PlantSettings) else PlantSettings()
    sensing = robot.replace.get("observer") or observer_of(robot.nodes).sensing
    region = Box(*plant.region) if plant.region else REGION
    missions = _missions(recording, complex(*plant.origin), region)
    ended = [each for each in missions if each.steered and each.outcome != Outcome.UNDER_WAY]
    success = Proportion(sum(each.outcome == Outcome.ARRIVED for each in ended), len(ended))

    lateral = recording.series["lateral"]
    estimated = _vectors(lateral.values)
    measured = _vectors(_held(recording.series["ambient"], lateral.time))
    error = np.abs(estimated - measured)[np.isfinite(estimated - measured)]
    metrics: dict[str, Any] = {
        "sensing": sensing,
        "controller": robot.replace.get("controller"),
        "missions": success.trials,
        "successes": success.hits,
        "success": success.rate,
        "success_interval": success.interval,
        "available": float(lateral.values[:, 2].mean()),
        "difference_error_m_s": float(np.sqrt(np.mean(error**2))) if len(error) else None,
    }
    facts = {
        "Criterion": f"{CRITERION}; a mission does not count if the trial's end cut it short, "
        "or if the swimmer was stopped or driven by hand during it",
        "Scale": f"D = {scale.diameter:g} m and U = {scale.stream:g} m/s",
        "Region": str(region),
        "History available": f"{metrics['available']:.0%} of the time",
    }
    if len(error):
        facts["Lateral difference"] = (
            f"{metrics['difference_error_m_s']:.3g} m/s RMS from what the lateral probes read, "
            "their noise included"
        )
    pictures = {}
    if steered := [mission for mission in missions if mission.steered]:
        tracks = [(each.path, each.target, each.outcome == Outcome.ARRIVED) for each in steered]
        caption = "Each mission's path from its release (dot) to its target (cross)."
        pictures[caption] = partial(figures.path_figure, tracks, region)
    pictures["Left minus right, as estimated and as the lateral probes read it."] = partial(
        figures.difference_figure, lateral.time - recording.origin, estimated, measured
    )
    table = _table(missions, recording.origin, scale.diameter)
    steering = f", steered by {metrics['controller']}" if metrics["controller"] else ""
    headline = f"{sensing} sensing{steering}, success: {success}"
    return Findings(headline, metrics, facts, pictures, [table], success, CRITERION)


def _missions(recording: Recording, origin: complex, region: Box) -> list[_Mission]:
    if TRUTH not in recording.series:
        return []
    scale, told = scale_of(recording.robot.nodes), recording.series["mission"]
    position = (_vectors(_held(recording.series[TRUTH], told.time)) - origin) / scale.diameter
    target = (_vectors(told.values) - origin) / scale.diameter
    outcome = judge(position, target, told.values[:, 2] / scale.time, region)
    known, numbers = np.flatnonzero(np.isfinite(position)), told.values[:, 3]
    missions = []
    for rows in np.split(known, np.flatnonzero(np.diff(numbers[known])) + 1) if len(known) else ():
        ends = np.flatnonzero(outcome[rows])
        own = rows[: ends[0] + 1] if len(ends) else rows
        last = own[-1]
        time, verdict = told.time[own], Outcome(outcome[last])
        steered = bool(recording.control.throughout(time[0], time[-1]))
        missions.append(
            _Mission(int(numbers[last]), time, position[own], target[last], verdict, steered)
        )
    return missions


def _held(series: Series, time: Floats) -> Floats:
    """As `Series.at`, but a sample with that very stamp is taken as it is, even beside a NaN."""
    nearest = np.searchsorted(series.time, time).clip(max=len(series.time) - 1)
    exact = (series.time[nearest] == time)[:, None]
    return np.where(exact, series.values[nearest], series.at(time))


def _vectors(values: Floats) -> Vectors:
    return values[:, 0] + 1j * values[:, 1]


def _table(missions: list[_Mission], origin: float, diameter: float) -> Table:
    rows = [
        (
            mission.number,
            f"{mission.time[0] - origin:.1f}",
            f"{mission.time[-1] - mission.time[0]:.1f}",
            f"{100 * diameter * np.abs(mission.path - mission.target).min():.1f}",
            mission.outcome.name.lower().replace("_", " ") if mission.steered else "not counted",
        )
        for mission in missions
    ]
    return Table("Missions", ("", "start (s)", "length (s)", "closest (cm)", "result"), rows)


ANALYSIS = Analysis(
    columns={
        "mission": lambda m: (*m.target.tolist(), m.time_left, m.number),
        "ambient": lambda m: (m.left - m.right).tolist(),
        "lateral": lambda m: (*(m.left - m.right).tolist(), m.available),
        TRUTH: lambda m: (m.pose.pose.position.x, m.pose.pose.position.y),
    },
    examine=examine,
)
