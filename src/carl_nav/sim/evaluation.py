"""Many trials at once, with the nodes' own methods and plant but without ROS."""

from dataclasses import dataclass, fields
from functools import partial
from typing import Any, cast

import numpy as np

from carl_nav.method.angles import length
from carl_nav.method.episodes import Episodes, Scoring, contrast, finds, jet_distances, jet_within
from carl_nav.method.navigator import SURVEY
from carl_nav.method.survey.finds import source_errors
from carl_nav.method.survey.fleet import along_the_tank
from carl_nav.method.survey.mapping import Mapper
from carl_nav.method.survey.pilot import Survey
from carl_nav.navigators import navigators
from carl_nav.sim.batches import batch_size, check_evaluable, clock_of
from carl_nav.sim.release import true_releases
from carl_nav.sim.swimmer import Swimmer
from neuromast_core.arrays import Flags, Floats, Ints
from neuromast_core.errors import InputError
from neuromast_core.seeds import stream
from neuromast_core.terminal import Advance, unseen
from tank_trials.analysis.proportions import Proportion
from tank_trials.graph.scenario import Scenario
from tank_trials.world.surroundings import World

CHI2_95 = 5.991  # for two degrees of freedom


@dataclass(frozen=True)
class Evaluation:
    encountered: Flags
    """Of each episode."""
    found: Flags
    bounced: Flags
    """Of each episode: whether its robot swims from wall to wall, as a survey does not."""
    hours: Floats
    """Of each trial."""
    finds: Ints
    """Of each trial, by all its robots."""
    times_to_all: Floats
    """s until every jet had been entered by some robot; the trial's length if one never was."""
    cut_short: Flags
    """Whether one never was."""
    closest: Floats
    """m, the least distance between two robots' centres in each trial."""
    source_errors: Floats
    """[sources, 3]: for each that a survey reports, m to the nearest jet, that as χ², and the
    geometric mean of its standard deviations."""
    withheld: Flags
    """Of each trial that had a survey: whether its reckoning disagreed with the walls."""

    @property
    def episodes(self) -> int:
        return len(self.found)

    @property
    def success(self) -> Proportion:
        """The paper's figure: of the episodes that had an encounter, those that entered a jet."""
        counted = self.encountered & self.bounced
        return Proportion(int((self.found & counted).sum()), int(counted.sum()))

    @property
    def metrics(self) -> dict[str, Any]:
        times = self.times_to_all
        metrics = {
            "episodes": self.episodes,
            "encounters": self.success.trials,
            "success": self.success.rate,
            "success_interval": self.success.interval,
            "finds": int(self.finds.sum()),
            "finds_per_hour": float(self.finds.sum() / self.hours.sum()),
            "time_to_all_s": float(times.mean()),
            "time_to_all_error_s": float(times.std() / np.sqrt(len(times))),
            "cut_short": float(self.cut_short.mean()),
        }
        if np.isfinite(self.closest).any():
            metrics["closest_approach_m"] = float(np.median(self.closest))
        if len(self.source_errors):
            distance, misfit, deviation = self.source_errors.T
            metrics |= {
                "sources_per_trial": len(distance) / len(times),
                "source_error_m": float(np.median(distance)),
                "source_coverage95": float(np.mean(misfit < CHI2_95)),
                "source_radius95_m": float(np.median(deviation) * np.sqrt(CHI2_95)),
            }
        if len(self.withheld):
            metrics["sources_withheld"] = float(self.withheld.mean())
        return metrics

    def __str__(self) -> str:
        metrics = self.metrics
        text = (
            f"success {self.success}; "
            * bool(self.bounced.any())
            + f"{metrics['finds_per_hour']:.0f} finds an hour; "
            f"all jets entered in {metrics['time_to_all_s']:.0f} s on average"
        )
        if self.cut_short.any():
            text += f" or more, since {metrics['cut_short']:.1%} of trials ended first"
        if "source_error_m" in metrics:
            text += f"; sources within {metrics['source_error_m']:.2f} m in the median"
        return text


def evaluate(
    scenario: Scenario, trials: int, *, layout: str | None = None, advance: Advance = unseen
) -> Evaluation:
    """Independent trials of the scenario's CARLs, each as long as the scenario.

    With a `layout`, each trial has jets of its own. Policies meet the same jets, releases and
    sensor errors under the same seed.
    """
    check_evaluable(scenario, trials)
    if layout is None and not scenario.water.jets:
        raise InputError(f"the scenario {scenario.name} has no jets to find; set water.jets")
    scenario.water.checked(scenario.duration)
    size = batch_size(scenario)

    def advance_within(done: int, batch: int, fraction: float) -> None:
        advance((done + fraction * batch) / trials)

    parts = []
    for done in range(0, trials, size):
        batch = min(size, trials - done)
        centres = _jets(scenario, layout, batch, f"jets/{done}")
        swimmers = _swimmers(scenario, centres, done)
        told = partial(advance_within, done, batch)
        parts.append(_evaluate_batch(scenario, swimmers, centres, told))
    names = [field.name for field in fields(Evaluation)]
    return Evaluation(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


def _jets(scenario: Scenario, layout: str | None, batch: int, name: str) -> Floats:
    water, rng = scenario.water, stream(scenario.seed, name)
    return np.array([water.lay_out(layout, rng) if layout else water.centres for _ in range(batch)])


def _swimmers(scenario: Scenario, centres: Floats, first: int) -> dict[str, Swimmer]:
    """For the trials that are numbered from `first`."""
    steering, tank, batch = navigators(scenario), scenario.water.tank, len(centres)
    streams = {name: stream(scenario.seed, f"trials/{first}/{name}") for name in steering}
    releases = {name: true_releases(scenario, name, batch, rng) for name, rng in streams.items()}
    surveying = along_the_tank(
        {
            name: releases[name].mean(axis=0)
            for name, s in steering.items()
            if s.policy == SURVEY and not s.onboard
        },
        tank,
    )
    flow = scenario.water.field(scenario.seed, centres, range(first, first + batch))
    world, swimmers = World(flow, scenario.water.geometry), {}
    for name, rng in streams.items():
        swimmers[name] = Swimmer(scenario, name, world.around(name), releases[name], surveying, rng)
        world.enter(name, swimmers[name].body)
    return swimmers


def _evaluate_batch(
    scenario: Scenario, swimmers: dict[str, Swimmer], centres: Floats, advance: Advance
) -> Evaluation:
    batch, (step, steps) = len(centres), clock_of(scenario)
    scoring = cast("Scoring", scenario.robots[next(iter(swimmers))].scoring)
    radius = scoring.radius * scenario.water.nozzle
    surveys = {name: s.pilot for name, s in swimmers.items() if isinstance(s.pilot, Survey)}
    touching, felt = np.zeros((2, steps, len(swimmers), batch), bool)
    jet: Ints = np.full(touching.shape, -1, np.int8)
    entered_at = np.full(centres.shape[:2], np.inf)
    closest = np.full(batch, np.inf)
    for index in range(steps):
        now, paths = (index + 1) * step, []
        # As on the graph, what one robot tells is heard at the next decision.
        news = {name: survey.news.copy() for name, survey in surveys.items() if len(surveys) > 1}
        for robot, (name, swimmer) in enumerate(swimmers.items()):
            if swimmer.plant.failed:
                touching[index, robot] = touching[index - 1, robot]
                continue
            sensed, reading = swimmer.step(now, {k: v for k, v in news.items() if k != name})
            distances = jet_distances(sensed.path, centres).min(axis=0)
            near = distances <= radius
            entered_at[near] = np.minimum(entered_at[near], now)
            touching[index, robot], jet[index, robot] = (
                sensed.touching,
                jet_within(distances, radius),
            )
            if reading:
                felt[index, robot] = contrast(reading.dynamic_pressure) > scoring.encounter
            paths.append(sensed.path)
        for robot in range(1, len(paths)):
            gaps = length(paths[robot] - np.array(paths[:robot]))
            closest = np.minimum(closest, gaps.min(axis=(0, 1)))
        advance((index + 1) / steps)

    touching, felt = (trace.reshape(steps, -1).T for trace in (touching, felt))
    jet = jet.reshape(steps, -1).T
    bouncing = np.repeat([each.policy != SURVEY for each in navigators(scenario).values()], batch)
    episodes = Episodes.between_contacts(touching)
    pilots = (swimmer.pilot for swimmer in swimmers.values() if not swimmer.plant.failed)
    working = [pilot for pilot in pilots if isinstance(pilot, Survey | Mapper)]
    return Evaluation(
        encountered=episodes.highest(felt.astype(np.float32)) > 0,
        found=episodes.highest(jet.astype(np.float32)) >= 0,
        bounced=bouncing[episodes.first // steps],
        hours=np.full(batch, steps * step / 3600),
        finds=finds(jet, touching).sum(axis=1).reshape(-1, batch).sum(axis=0),
        times_to_all=entered_at.max(axis=1).clip(max=steps * step),
        cut_short=np.isinf(entered_at.max(axis=1)),
        closest=closest,
        source_errors=source_errors(working[0].sources(), centres) if working else np.empty((0, 3)),
        withheld=working[0].reckoner.lost if working else np.empty(0, bool),
    )
