"""Which of a recorded trial's episodes and finds are its policy's, and what they add up to."""

from typing import cast

import numpy as np

from carl_nav.method.episodes import Scoring, finds, jet_distances, jet_within
from carl_nav.method.scores import Traces, lifts, rise, score
from neuromast_core.arrays import Flags
from tank_trials.analysis.findings import Recording
from tank_trials.analysis.proportions import Proportion, Rate

FEW_EPISODES = 3  # in fewer, it is no surprise that nothing lifted the robot


class Judgement:
    """By position where that and the jets' are known, and otherwise by lift."""

    def __init__(self, recording: Recording, traces: Traces, period: float) -> None:
        water, control = recording.scenario.water, recording.control
        self.scoring = scoring = cast("Scoring", recording.robot.scoring)
        self.scores = scores = score(traces, water.centres, scoring, period)
        self.by_position = bool(np.isfinite(traces.position).any() and water.jets)
        self.criterion = "position" if self.by_position else "lift"
        self.radius = scoring.radius * water.nozzle

        stamps = recording.series["wall_contact"].time
        held = control.held(stamps)
        first, last = (stamps[np.searchsorted(traces.time, t)] for t in (scores.start, scores.end))
        self.steered = control.throughout(first, last)
        lifted, entered = scores.lift >= scoring.lift, scores.closest <= self.radius
        self.found = (entered if self.by_position else lifted) & self.steered
        self.known = np.isfinite(scores.closest if self.by_position else scores.lift)
        counted = scores.encountered & self.known & self.steered
        self.success, self.by_lift = _among(self.found, counted), _among(lifted, counted)
        self.agreement = _among(lifted == entered, counted)

        if self.by_position:
            jet = jet_within(jet_distances(traces.position, water.centres), self.radius)
            seen = np.isfinite(traces.position[:, 0])
        else:
            jet, seen = lifts(traces, scoring.lift), np.isfinite(traces.depth)
        watched = np.diff(stamps)[seen[1:] & control.throughout(stamps[:-1], stamps[1:])]
        count = (finds(jet[None], traces.touching[None])[0] & held).sum()
        self.finds = Rate(int(count), round(float(watched.sum()), 3))

        self.blind: str | None = None
        """Why lift cannot tell a find in this trial, if it cannot."""
        cores, rise_needed = _among(lifted, entered & counted), f"{100 * scoring.lift:g} cm"
        if self.by_position and cores.hits < cores.trials / 2:
            self.blind = (
                f"it rose by {rise_needed} in {cores.hits} of the {cores.trials} episodes "
                "that entered a jet, so the jets seem too weak to be judged by lift"
            )
        elif not (self.by_position or count) and self.success.trials >= FEW_EPISODES:
            highest = np.fmax.reduce(rise(traces)[held], initial=0)
            self.blind = (
                f"it never rose by {rise_needed}, and by {100 * highest:.1f} cm at most, so either "
                "it missed every jet or they are too weak to be judged by lift; import a track, "
                "or set scoring.lift"
            )


def _among(hits: Flags, counted: Flags) -> Proportion:
    return Proportion(int((hits & counted).sum()), int(counted.sum()))
