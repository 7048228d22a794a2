"""How a search went, alone or as a fleet: the time to enter every jet, and the sources told."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import Any, cast

import numpy as np

from carl_nav.method.angles import length
from carl_nav.method.episodes import Scoring, jet_distances
from carl_nav.method.survey.finds import SLOTS
from carl_nav.report import figures
from neuromast_core.arrays import Floats
from tank_trials.analysis.findings import TRUTH, Findings, Recording, Table

MOST_SOURCES = 2 * SLOTS  # shown of one message
WITHHELD = (
    "The sources are withheld, since the reckoning disagrees with the walls. "
    "Check navigator.survey.release and water.tank."
)


def source_columns(message: Any) -> list[float]:
    """Whether they are withheld, which a message in no frame says, and then the sources."""
    told = [x for s in message.sources[:MOST_SOURCES] for x in (*s.position, *s.variance)]
    return [not message.header.frame_id, *told] + [np.nan] * (4 * MOST_SOURCES - len(told))


def _last_told(recordings: Sequence[Recording]) -> Floats | None:
    """By a robot that agrees with the walls, if any does."""
    told = [each.series["sources"] for each in recordings if "sources" in each.series]
    last = max(told, key=lambda series: (-series.values[-1, 0], series.time[-1]), default=None)
    return None if last is None else last.values[-1]


def last_sources(recordings: Sequence[Recording]) -> Floats | None:
    """[sources, 4]: x, y and their variances, as last told by any of these robots."""
    if (told := _last_told(recordings)) is None or told[0]:
        return None
    rows = told[1:].reshape(-1, 4)
    sources: Floats = rows[np.isfinite(rows[:, 0])]
    return sources


def time_to_all(recordings: Sequence[Recording]) -> float | None:
    """s until each jet had been entered by one of these robots, all of which have ground truth.

    Only a policy's entries count, on the clock of the robot that its policy had for longest.
    """
    water, origin = recordings[0].scenario.water, min(each.origin for each in recordings)
    entered = np.full(len(water.jets), np.inf)
    for each in recordings:
        truth = each.series[TRUTH]
        radius = cast("Scoring", each.robot.scoring).radius * water.nozzle
        inside = jet_distances(truth.values, water.centres) <= radius
        inside &= each.control.held(truth.time)[:, None]
        entered = np.minimum(entered, np.where(inside, truth.time[:, None], np.inf).min(axis=0))
    if not np.isfinite(entered).all():
        return None
    return max(each.control.seconds(origin, entered.max()) for each in recordings)


def entered_text(seconds: float | None) -> str:
    return (
        "not every jet entered" if seconds is None else f"every jet entered after {seconds:.0f} s"
    )


def source_findings(recordings: Sequence[Recording]) -> Findings | None:
    sources, centres = last_sources(recordings), recordings[0].scenario.water.centres
    if _last_told(recordings) is None:
        return None
    if sources is None:
        metrics = dict.fromkeys(("sources", "source_error_m"))
        return Findings("sources withheld", metrics, notices=[WITHHELD])
    errors = jet_distances(sources[:, :2], centres).min(axis=1, initial=np.inf)
    error = float(np.median(errors)) if len(sources) and len(centres) else None
    rows = [
        (f"{x:.2f} ± {np.sqrt(vx):.2f}", f"{y:.2f} ± {np.sqrt(vy):.2f}", f"{off:.2f}")
        for (x, y, vx, vy), off in zip(sources, errors, strict=True)
    ]
    header = ("x (m)", "y (m)", "from a jet (m)")[: 3 if len(centres) else 2]
    accuracy = "" if error is None else f", {error:.2f} m off in the median"
    return Findings(
        headline=f"sources reported: {len(sources)}{accuracy}",
        metrics={"sources": sources[:, :2].tolist(), "source_error_m": error},
        tables=[
            Table("Sources, ± one standard deviation", header, [r[: len(header)] for r in rows])
        ],
    )


def examine_fleet(recordings: Sequence[Recording]) -> Findings | None:
    scenario, sources = recordings[0].scenario, last_sources(recordings)
    if not all(TRUTH in each.series for each in recordings):
        return source_findings(recordings)

    paths = {each.name: each.series[TRUTH] for each in recordings}
    gaps = [length(a.values - b.at(a.time)) for a, b in combinations(paths.values(), 2)]
    closest = float(np.fmin.reduce(np.concatenate(gaps)))
    metrics: dict[str, Any] = {"closest_approach_m": closest if np.isfinite(closest) else None}
    headlines, tables = [f"{len(recordings)} robots"], []
    if scenario.water.jets:
        metrics["time_to_all_s"] = time_to_all(recordings)
        headlines.append(entered_text(metrics["time_to_all_s"]))
    if told := source_findings(recordings):
        metrics, tables = metrics | told.metrics, list(told.tables)
        headlines.append(told.headline)
    draw = partial(figures.fleet_figure, scenario, {n: p.values for n, p in paths.items()}, sources)
    return Findings(
        headline="; ".join(headlines),
        metrics=metrics,
        facts={"Closest approach": f"{closest:.2f} m between two robots' centres"},
        figures={} if sources is None else {"The fleet's paths, and its sources.": draw},
        tables=tables,
    )
