"""All that a node is given, whether by a trial or by its own command line."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from inspect import get_annotations
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, cast

from neuromast_core.parameters import Parameters
from tank_trials.graph.deliveries import Deliveries
from tank_trials.graph.key import Key
from tank_trials.graph.plan import NodePlan
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.system import Topic
from tank_trials.graph.water import Side


class Supplied(Parameters):
    """Those of a node's parameters that a scenario fills in, from its water or its other roles."""

    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        return cls()


class InTank(Supplied):
    tank: tuple[Side, Side]
    """m along x and y."""

    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        return cls(tank=scenario.water.tank)


class Assignable:
    """What a node, or a part of the world's node, declares before it is built."""

    settings_model: ClassVar[type[Parameters] | None] = None
    """Set this in a node of your own whose parameters differ from its role's."""
    own_topics: ClassVar[tuple[Topic, ...]] = ()
    """Those that a node of your own adds to its system's table."""
    tunable: ClassVar[tuple[str, ...]] = ()
    """The parameters that may be set while it runs."""
    required: ClassVar[tuple[str, ...]] = ()
    """The parameters that it does not start without, when no scenario gives them."""
    supplied: Supplied
    """A subclass annotates this with a model of its own."""

    @classmethod
    def supplied_model(cls) -> type[Supplied]:
        annotated = (get_annotations(base).get("supplied") for base in cls.__mro__)
        return cast("type[Supplied]", next(filter(None, annotated)))


@dataclass(frozen=True)
class Assignment:
    plan: NodePlan
    context: Any
    mode: Literal["alone", "realtime", "lock-step"]
    simulated: bool
    """Whether time comes from /clock."""
    seed: int
    topics: Mapping[str, Topic]
    """By full name."""
    backends: Mapping[str, str]
    """By robot, as are the next two."""
    settings: Mapping[str, Parameters]
    supplied: Mapping[str, Supplied]
    started: Callable[[], bool] = lambda: True
    """Whether every node of its trial is ready."""
    folder: Path = Path()
    """For any files that it writes."""
    key: Key = field(default_factory=Key)
    deliveries: Deliveries = field(default_factory=Deliveries)
    parts: "tuple[Assignment, ...]" = ()
    """Those of its plan's parts."""
