"""The bases of what the world node runs: a robot's plant, and a sensor on its mount."""

from typing import TYPE_CHECKING, ClassVar, Generic, Self, TypeVar, cast

import numpy as np

from neuromast_core.parameters import Parameters
from neuromast_core.seeds import stream
from tank_trials.graph.assignment import Assignable, Assignment, Supplied
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.system import BASE_LINK
from tank_trials.graph.water import Water
from tank_trials.world.body import Body
from tank_trials.world.sensor import Ride
from tank_trials.world.surroundings import Surroundings
from tank_trials.world.truth import Truth

if TYPE_CHECKING:
    from tank_trials.graph.node import TrialNode
    from tank_trials.graph.wiring import Output

Settings = TypeVar("Settings", bound=Parameters)


class InWater(Supplied):
    water: Water = Water()

    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        return cls(water=scenario.water)


class Part(Assignable, Generic[Settings]):
    """It connects itself in `setup`, and keeps whatever depends on the past in `reset`."""

    supplied: InWater
    """A subclass may annotate this with a model that extends it."""
    period: float
    """s between its steps or its messages. Set it in the class, or in `setup`."""

    def __init__(self, node: "TrialNode[Parameters]", given: Assignment) -> None:
        self.node, self.name, (self.robot,) = node, given.plan.name, given.plan.robots
        self.backend = given.backends[self.robot]
        self.settings = cast("Settings", given.settings[self.robot])
        self.supplied = cast("InWater", given.supplied[self.robot])
        self.setup()

    def setup(self) -> None:
        """Create outputs and listen to inputs."""

    def output(self, topic: str) -> "Output":
        return self.node.output(topic, self.robot)

    def frame(self, link: str = BASE_LINK) -> str:
        return self.node.frame(link, self.robot)

    def random(self, purpose: str | None = None) -> np.random.Generator:
        """A stream of the seed that is its own, from its start."""
        return stream(self.node.assignment.seed, f"{self.robot}/{purpose or self.name}")


class Simulated(Part[Settings]):
    """One robot: it takes its commands, steps its body, and publishes what is built into it."""

    body: Body
    """A batch of one."""
    early: ClassVar[bool] = False
    """Whether it runs before the trial begins, as a board must to find its link."""
    private = False
    """Whether it has a channel of its own, where it meets neither the tank nor other robots."""
    ahead = 0
    """ns by which its body is past the stamp of its last step."""

    def __init__(self, node: "TrialNode[Parameters]", given: Assignment) -> None:
        super().__init__(node, given)
        self._truths, self._truth = self.output("ground_truth"), Truth(self.frame())

    def publish_truth(self, stamp: int) -> None:
        self._truths.publish(self._truth.of(stamp, self.body.link(BASE_LINK)))

    def begins(self, now: int) -> int:
        """ns, a period before its first step, given the first time that the node hears of."""
        return 0 if self.node.assignment.simulated else now

    def reset(self, surroundings: Surroundings) -> None:
        """Build its `body` afresh. Called after `setup`, and whenever time jumps back."""
        raise NotImplementedError

    def step(self, stamp: int) -> None:
        """The period that ends at `stamp`, in ns."""
        raise NotImplementedError

    def close(self) -> None:
        """Leave things safe."""

    def release(self) -> None:
        """Give up files and devices."""


class Mounted(Part[Settings]):
    """One sensor: it turns its readings into messages."""

    samples: int = 1
    """In each period, evenly spaced. The last is at the stamp."""

    def reset(self) -> None:
        """Build its `Sensor` afresh. Called after `setup`, and whenever time jumps back."""

    def publish(self, stamp: int, ride: Ride) -> None:
        """The period that ends at `stamp`, in ns, for a batch of one."""
        raise NotImplementedError
