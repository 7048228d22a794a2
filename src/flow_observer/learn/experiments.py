"""The jobs of `wake study`. Each is seeded, and gives JSON data."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from flow_observer.learn.interventions import Component, Perturbed, Replaced
from flow_observer.method.controller import Controller, controller_for
from flow_observer.method.sensing import Sensing, load_sensing
from flow_observer.method.swimmer import mean_and_difference
from flow_observer.sim.conditions import Condition, wake_of
from flow_observer.sim.evaluation import USUAL_ODOMETRY, OdometryErrors, evaluate, looking_on, swim
from flow_observer.sim.missions import draw_missions
from flow_observer.sim.recorded_wake import RecordedWake
from neuromast_core.seeds import stream

RECONSTRUCTED = ("centre", "spatial_ridge", "spacetime_ridge", "current", "history", "full", "best")
SHARED_MISSIONS = 128  # at most, whose states are reconstructed


@dataclass(frozen=True)
class Experiments:
    """Those that swim say whether each mission arrived."""

    missions: int
    seed: int
    models: Path | None
    coarse: bool

    def plain(self, condition: Condition, name: str) -> list[bool]:
        return self._arrivals(condition, load_sensing(name, self.models), name)

    def odometry(self, condition: Condition, name: str) -> list[bool]:
        return self._arrivals(condition, load_sensing(name, self.models), name, USUAL_ODOMETRY)

    def replaced(self, condition: Condition, name: str, component: Component) -> list[bool]:
        return self._arrivals(condition, Replaced(load_sensing(name, self.models), component), name)

    def perturbed(self, condition: Condition, pattern: str, timing: str) -> list[bool]:
        sensing = Perturbed(
            stream(self.seed, "errors"),
            differential=pattern == "differential",
            persistent=timing == "persistent",
        )
        return self._arrivals(condition, sensing, "direct")

    def reconstruction(self, condition: Condition) -> dict[str, dict[str, float]]:
        """Mean squared errors in U² at the states that direct sensing visits."""
        water, rng = self._water(condition), stream(self.seed, "shared states")
        missions = draw_missions(min(self.missions, SHARED_MISSIONS), water.duration, rng)
        pilot = load_sensing("direct"), Controller.load(self.models)
        moments = list(swim(water, missions, *pilot, rng))
        errors = {}
        for name in RECONSTRUCTED:
            estimates = looking_on(load_sensing(name, self.models), moments)
            side = np.concatenate([lateral - moment.truth for moment, lateral in estimates])
            parts = zip(
                ("side", "mean", "difference"), (side, *mean_and_difference(side)), strict=True
            )
            errors[name] = {part: float(np.mean(np.abs(error) ** 2)) for part, error in parts}
        return errors

    def _water(self, condition: Condition) -> RecordedWake:
        return wake_of(condition._replace(coarse=self.coarse))

    def _arrivals(
        self,
        condition: Condition,
        sensing: Sensing,
        name: str,
        errors: OdometryErrors | None = None,
    ) -> list[bool]:
        water, controller = self._water(condition), controller_for(name, self.models)
        results = evaluate(water, sensing, controller, self.missions, self.seed, errors)
        return list(results.arrived.tolist())
