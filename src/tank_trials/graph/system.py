"""How a kind of robot describes itself: its topics, and the nodes that make them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Literal

from pydantic import FiniteFloat

from neuromast_core.errors import unknown
from neuromast_core.parameters import Parameters, imported

ENTRY_POINT_GROUP = "neuromast.systems"
EXTERNAL = "external"
"""As a role's node, one that the trial does not start. As a backend, a lab's own drivers."""
REAL_BACKENDS = ("hardware", EXTERNAL)
BASE_LINK, TANK_LINK = "base_link", "tank"


@dataclass(frozen=True)
class Topic:
    name: str
    """Relative to the robot's namespace."""
    type: str
    """Such as `sensor_msgs/msg/Imu`."""
    publisher: str
    """The role that publishes it."""
    rate: float | None
    """Hz, or None for a topic of events."""
    kind: Literal["sensor", "truth", "operator", "estimate", "command", "status"]
    """Sensors and truth come from the backend; estimates and commands from sensors and the
    operator alone."""
    meaning: str
    qos: Literal["reliable", "latched"] = "reliable"


@dataclass(frozen=True)
class Role:
    """A place in the graph, and the node that fills it unless a scenario names another."""

    name: str
    node: str
    """Import path of a `TrialNode`, or of a `Simulated` if it is `in_world`."""
    parameters: type[Parameters]
    backends: tuple[str, ...] | None = None
    """The backends that need it; None for all."""
    shared: bool = False
    """One node serves all the robots of this system."""
    in_world: bool = False
    """It is a body in the one water, which the world's node steps."""
    needs: tuple[str, ...] = ()
    """The sensor topics that a bag must hold for it to be replayed."""
    variant: "Callable[[Parameters], Role | None] | None" = None
    """Gives the role as some parameters make it, such as a policy that has a node of its own."""
    after_kill: str | None = None
    """Import path of a function of the `Robot`, which the launcher calls if the node's process is
    killed. It is for a real device that goes on by itself."""


class Mount(Parameters):
    """Where a sensor is. Each kind's settings extend this."""

    link: str = BASE_LINK
    """The link that carries it, or `tank` for a sensor that is fixed there."""
    position: tuple[FiniteFloat, FiniteFloat, FiniteFloat] = (0.0, 0.0, 0.0)
    """m in that link's frame: forward, to the left and up."""
    rpy: tuple[FiniteFloat, FiniteFloat, FiniteFloat] = (0.0, 0.0, 0.0)
    """rad of roll, pitch and yaw from that frame, as in URDF."""


@dataclass(frozen=True)
class SensorKind:
    """What a robot gains by naming it under `sensors`."""

    name: str
    model: str
    """Import path of a `Mounted`, which simulates it."""
    settings: type[Mount]
    topics: tuple[Topic, ...]
    """Its own, whose publisher is its name, and those of its roles."""
    roles: tuple[Role, ...] = ()
    """The nodes that usually read it."""
    analysis: str | None = None
    """Import path of an `Analysis`, whose findings join the robot's."""
    prepare: str | None = None
    models: Callable[[Mapping[str, Parameters]], Iterable[Path]] = lambda nodes: ()
    """These two are as a `System`'s."""


@dataclass(frozen=True)
class System:
    topics: tuple[Topic, ...]
    roles: tuple[Role, ...]
    backends: tuple[str, ...]
    """Beside `replay`, which every system has."""
    step: float
    """s, the period of its quickest feedback loop; lock-step advances by no more than this."""
    analysis: str
    """Import path of its `Analysis`."""
    scoring: type[Parameters] = Parameters
    """What its analysis can be asked, such as a threshold of success."""
    policy_key: str | None = None
    """The `role.parameter` that `--policy` sets."""
    incidental: tuple[str, ...] = ()
    """Each `role.parameter` that differs from trial to trial, without making them unlike."""
    prepare: str | None = None
    """Import path of a function from scenario to scenario, which checks its robots and draws what
    it leaves to chance."""
    models: Callable[[Mapping[str, Parameters]], Iterable[Path]] = lambda nodes: ()
    """The trained models that a robot uses, given its parameters by role. Runs hash them."""
    rates: Callable[[Mapping[str, Parameters]], Mapping[str, float]] = lambda nodes: {}
    """Hz by topic, where a robot's parameters make them differ from the table's."""
    roams: Callable[[Mapping[str, Parameters]], bool] = lambda nodes: False
    """Whether a robot is meant to leave its link, so that its silence is no fault."""
    drawing: str | None = None
    """Import path of its `Drawing` for the console, which otherwise draws its pose alone."""
    description: str | None = None
    """Import path of a function from a `Robot` to its `Description`, which is otherwise a box."""
    log_importer: str | None = None
    """Import path of what turns the logs that it keeps on board into runs, for `bag import`."""
    links: tuple[str, ...] = (BASE_LINK,)
    """Those of its body that can carry a sensor."""
    sensors: tuple[SensorKind, ...] = ()
    """The kinds that it offers to every robot, of any system."""
    files: tuple[tuple[str, type[Parameters]], ...] = ()
    """The title and the model of each kind of file whose keys the reference lists."""
    in_use: "Callable[[System, Mapping[str, Parameters]], System]" = lambda system, nodes: system
    """Gives it without the roles and topics that a robot's parameters leave idle."""

    @property
    def driven_by_twist(self) -> bool:
        twist = "cmd_vel", "geometry_msgs/msg/TwistStamped"
        return any((row.name, row.type) == twist for row in self.topics)

    def parameters(self, own: Mapping[str, str]) -> dict[str, type[Parameters]]:
        """By role, where a user's `own` nodes fill some or add more, and may have their own."""
        models = {role.name: role.parameters for role in self.roles}
        for role, path in own.items():
            if path != EXTERNAL:
                model = getattr(imported(str(path)), "settings_model", None)
                models[role] = model or models.get(role, Parameters)
        return models


@cache
def find_system(name: str) -> System:
    registered = entry_points(group=ENTRY_POINT_GROUP)
    if name not in registered.names:
        raise unknown("system", name, registered.names)
    from tank_trials.graph.pose import LOCATOR, POSE  # which are a Role and a Topic

    system: System = imported(registered[name].value)
    return replace(system, topics=(*system.topics, POSE), roles=(*system.roles, LOCATOR))
