"""What a scenario tells the wake swimmer's nodes, from its other roles."""

from typing import Self

from flow_observer.settings import ObserverSettings, Scale, observer_of, scale_of
from tank_trials.graph.assignment import Supplied
from tank_trials.graph.scenario import Scenario


class Scaled(Supplied, Scale):
    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        scale = scale_of(scenario.robots[robot].nodes)
        return cls(diameter=scale.diameter, stream=scale.stream)


class Observed(Scaled, ObserverSettings):
    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        observer = observer_of(scenario.robots[robot].nodes)
        return cls(**dict(Scaled.of(scenario, robot)), **dict(observer))
