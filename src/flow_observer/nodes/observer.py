"""Ambient flow at the centre in; flow at the sides out."""

from typing import Any

import numpy as np

from flow_observer.method.history import Status
from flow_observer.method.sensing import load_sensing
from flow_observer.nodes.messages import observation_of, pair, sides
from flow_observer.nodes.supplied import Scaled
from flow_observer.settings import ObserverSettings
from neuromast.msg import AmbientFlow, LateralFlow
from tank_trials.graph.health import Health
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import SECOND, stamp_of

FAULTS = {
    Status.GAP: "samples were missed",
    Status.JUMP_BACK: "time jumped back",
    Status.NOT_FINITE: "a sample was not finite",
    Status.WRONG_RATE: "samples are not 0.05 D/U apart",
}


class ObserverNode(TrialNode[ObserverSettings]):
    required = ("diameter", "stream")
    supplied: Scaled

    def setup(self) -> None:
        self._scale = scale = self.supplied
        self._sensing = load_sensing(self.settings.sensing, self.settings.models)
        self._lateral, self._health = self.output("lateral"), Health(self)
        # Numba compiles on the first call, which must not be in the trial.
        self._sensing.start(1)
        self._sensing.estimate(0, observation_of(AmbientFlow(), scale), sides(AmbientFlow(), scale))
        # Not joined: the history itself notices a jump back in time, and says so.
        self.listen("ambient", self._on_ambient)

    def reset(self) -> None:
        self._mission: int | None = None

    def _on_ambient(self, ambient: Any) -> None:
        if ambient.mission != self._mission:
            self._mission = ambient.mission
            self._sensing.start(1)
        stamp, scale = stamp_of(ambient), self._scale
        estimate = self._sensing.estimate(
            stamp / SECOND / scale.time, observation_of(ambient, scale), sides(ambient, scale)
        )
        status = Status(estimate.status[0])
        self._lateral.publish(
            LateralFlow(
                header=ambient.header,
                left=pair(estimate.lateral[0, 0], scale.stream),
                right=pair(estimate.lateral[0, 1], scale.stream),
                available=status == Status.READY,
                status=status.value,
            )
        )
        fault = f"history is unavailable: {FAULTS[status]}" if status in FAULTS else ""
        refilling = status != Status.WRONG_RATE and bool(np.isfinite(estimate.lateral).all())
        self._health.report(stamp, fault, warning=refilling)
