"""Many missions at once in closed loop, without ROS."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from flow_observer.method.compensation import Compensator
from flow_observer.method.controller import Controller
from flow_observer.method.sensing import Sensing
from flow_observer.method.swimmer import PROBE_NOISE, PROBES, STEP, Observation, Vectors, rows_of
from flow_observer.sim.instruments import Instruments
from flow_observer.sim.missions import FAMILIES, Missions, draw_missions
from flow_observer.sim.plant import Outcome, Plant, white_noise
from flow_observer.sim.water import Water
from neuromast_core.arrays import Flags, Floats, Ints
from neuromast_core.seeds import stream
from neuromast_core.terminal import Advance, unseen
from tank_trials.analysis.proportions import Proportion

BATCH = 1024  # missions swum together


class OdometryErrors(NamedTuple):
    noise: float
    """U, on each component of the velocity."""
    delay: int
    """Steps."""


USUAL_ODOMETRY = OdometryErrors(noise=0.02, delay=1)


class Moment(NamedTuple):
    """One decision of the swimmers that are still under way."""

    time: float
    rows: Ints
    """Which missions those are."""
    observation: Observation
    measured: Vectors
    truth: Vectors
    """The lateral flow without noise."""
    outcome: Ints
    """After the step that follows."""

    @property
    def going_on(self) -> Flags:
        going_on: Flags = self.outcome == Outcome.UNDER_WAY
        return going_on


def swim(
    water: Water,
    missions: Missions,
    sensing: Sensing,
    controller: Controller,
    rng: np.random.Generator,
    odometry: OdometryErrors | None = None,
) -> Iterator[Moment]:
    """Without `odometry`, ambient flow is observed as such, as in the paper.

    Noise is drawn for finished missions too, so that equal generators give paired trials.
    """
    plant, rows = Plant(water, missions), np.arange(total := len(missions.start))
    delay = odometry.delay if odometry else 0
    instruments, compensator = Instruments(plant, delay), Compensator(delay)
    sensing.start(total)
    for step in count():
        noise = white_noise(rng, total, len(PROBES) + 1)[rows]
        probe_noise = PROBE_NOISE * noise[:, :-1]
        if odometry:
            readings = instruments.read(probe_noise, odometry.noise * noise[:, -1])
            observation, measured = compensator.update(
                step * STEP, *readings, plant.target, plant.time_left
            )
        else:
            observation, measured = plant.observe(probe_noise)
        estimate, truth = sensing.estimate(step * STEP, observation, measured), plant.flow[:, 1:]
        plant.advance(controller.steer(observation, estimate.lateral))
        moment = Moment(step * STEP, rows, observation, measured, truth, plant.outcome)
        yield moment
        if not (going_on := moment.going_on).any():
            return
        if not going_on.all():
            rows = rows[going_on]
            for part in (plant, instruments, compensator, sensing):
                part.keep(going_on)


def looking_on(sensing: Sensing, moments: Iterable[Moment]) -> Iterator[tuple[Moment, Vectors]]:
    """What an interface would have estimated at each moment of a swim that it did not steer."""
    for step, moment in enumerate(moments):
        if not step:
            sensing.start(len(moment.rows))
        yield moment, sensing.estimate(moment.time, moment.observation, moment.measured).lateral
        if not moment.going_on.all():
            sensing.keep(moment.going_on)


class Results(NamedTuple):
    """Each [missions]."""

    outcome: Ints
    duration: Floats
    """D/U."""
    family: Ints

    @property
    def arrived(self) -> Flags:
        arrived: Flags = self.outcome == Outcome.ARRIVED
        return arrived

    @property
    def success(self) -> Proportion:
        return Proportion(int(self.arrived.sum()), len(self.outcome))

    @property
    def metrics(self) -> dict[str, Any]:
        arrived, counts = self.arrived, np.bincount(self.outcome, minlength=len(Outcome))
        families = {name: arrived[self.family == index] for index, name in enumerate(FAMILIES)}
        return {
            "success": self.success.rate,
            "success_interval": self.success.interval,
            "missions": len(arrived),
            "median_time": float(np.median(self.duration[arrived])) if arrived.any() else None,
            "outcomes": {kind.name.lower(): int(counts[kind]) for kind in Outcome if kind},
            "families": {name: float(own.mean()) for name, own in families.items() if len(own)},
        }


def evaluate(
    water: Water,
    sensing: Sensing,
    controller: Controller,
    missions: int,
    seed: int,
    odometry: OdometryErrors | None = None,
    advance: Advance = unseen,
) -> Results:
    """The same seed and count give every interface the same missions and the same noise."""
    drawn = draw_missions(missions, water.duration, stream(seed, "missions"))
    outcome, duration = np.zeros(missions, int), np.zeros(missions)
    for first in range(0, missions, BATCH):
        part = rows_of(drawn, slice(first, first + BATCH))
        rng = stream(seed, f"noise/{first}")
        for moment in swim(water, part, sensing, controller, rng, odometry):
            rows = first + moment.rows
            outcome[rows], duration[rows] = moment.outcome, moment.time + STEP
            advance((first + len(part.start) - len(rows)) / missions)
    return Results(outcome, duration, drawn.family)
