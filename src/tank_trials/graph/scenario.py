"""What a scenario holds."""

import re
from functools import cache
from ipaddress import IPv4Address
from typing import Annotated, Any, Self

import numpy as np
from pydantic import (
    Field,
    SerializeAsAny,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from neuromast_core.errors import InputError, unknown
from neuromast_core.parameters import Parameters, imported
from tank_trials.graph.calibration import Calibration
from tank_trials.graph.checks import Checks
from tank_trials.graph.middleware import choose_fast_dds
from tank_trials.graph.mounts import carrying, find_sensor
from tank_trials.graph.pose import check_locators, locators
from tank_trials.graph.system import (
    EXTERNAL,
    REAL_BACKENDS,
    TANK_LINK,
    Mount,
    Role,
    SensorKind,
    System,
    Topic,
    find_system,
)
from tank_trials.graph.water import Water

SCENARIO_VERSION = 1
GUARD, MANUAL_ROLE = "guard", "manual"
NODE_BASE = "tank_trials.graph.node:TrialNode"
BODY_BASE = "tank_trials.world.parts:Simulated"
SIMULATED = ("sim", "sil")
MAX_ROBOTS = 32
MAX_HOSTS = 8
MAX_DURATION = 7 * 86_400.0
ROS_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")


def check_name(name: str, kind: str = "robot") -> None:
    if not ROS_NAME.fullmatch(name):
        raise InputError(
            f"'{name}' cannot name a {kind}; use a letter, then up to 39 letters, "
            "digits and underscores"
        )


def _is_body(path: str) -> bool:
    return issubclass(imported(path), imported(BODY_BASE))


def _check_node(path: str, *, body: bool = False) -> None:
    """It may be a `body` for the world's node instead."""
    choose_fast_dds()
    # Only scenarios with a user's nodes wait for rclpy.
    base, message_class = map(imported, (NODE_BASE, "tank_trials.graph.wiring:message_class"))
    node = imported(path)
    if not (isinstance(node, type) and (issubclass(node, base) or (body and _is_body(path)))):
        raise InputError(f"'{path}' must be a subclass of TrialNode")
    for topic in node.own_topics:  # type: ignore[attr-defined]
        if next(iter(message_class(topic).get_fields_and_field_types()), None) != "header":
            raise InputError(f"{topic.type}, on {topic.name} of '{path}', must begin with a header")


@cache
def _model_of(**by_name: type[Parameters]) -> type[Parameters]:
    fields: dict[str, Any] = {
        name: (model, Field({}, validate_default=True)) for name, model in by_name.items()
    }
    return create_model("Nodes", __base__=Parameters, **fields)


def _in_water(water: Water, point: tuple[float, float, float]) -> bool:
    return bool(point[2] <= 0 <= water.geometry.distance(np.array(point))[0])


def _kind_in(fields: dict[str, Any]) -> System | None:
    """Of a robot whose fields are still being checked, unless one that decides it is wrong."""
    sound = fields.keys() >= {"system", "sensors"}
    return carrying(fields["system"], *fields["sensors"]) if sound else None


class Robot(Parameters):
    system: str
    """The kind of robot, such as `carl`."""
    backend: str = Field("sim", validate_default=True)
    """Where its sensors come from and its commands go."""
    sensors: dict[str, SerializeAsAny[Mount]] = Field({})
    """Those that it carries, as `kind: {link: head, ...}`. Each brings its topics and nodes."""
    replace: dict[str, str] = Field({})
    """Nodes of your own, as `role: package.module:Class`; or as `role: external`, for one that you
    start yourself. `manual: external` takes a joystick's node in place of the console."""
    extra: dict[str, str] = Field({})
    """Further nodes of your own, as `name: package.module:Class`."""
    nodes: dict[str, SerializeAsAny[Parameters]] = Field({}, validate_default=True)
    """The parameters of each role."""
    scoring: SerializeAsAny[Parameters] = Field({}, validate_default=True)
    """How its report judges the trial."""
    place: dict[str, str] = Field({})
    """The nodes that run on other `hosts` than the first, as `role: host`."""
    calibration: Calibration | None = None
    """A file from `neuromast calibrate`, or a folder for its latest. A real robot takes
    the latest under calibrations/ unless this is null."""

    @property
    def kind(self) -> System:
        """Its system, with what its sensors add, and without what its parameters leave idle."""
        whole = carrying(self.system, *self.sensors)
        return whole.in_use(whole, self.nodes)

    @property
    def sensor_kinds(self) -> list[SensorKind]:
        return [find_sensor(name) for name in self.sensors]

    @property
    def body(self) -> Role | None:
        """The role that is its body in the one water, unless it is real or a user's own node."""
        own = self.replace | self.extra
        bodies = [r for r in self.roles if (_is_body(own[r.name]) if r.name in own else r.in_world)]
        if len(bodies) > 1:
            raise InputError(
                f"a robot has one body, not both {bodies[0].name} and {bodies[1].name}"
            )
        return bodies[0] if bodies else None

    @property
    def preparations(self) -> list[str]:
        return list(filter(None, [self.kind.prepare, *(k.prepare for k in self.sensor_kinds)]))

    @property
    def roles(self) -> list[Role]:
        """Those that the trial starts a node for."""
        usual = [
            (role.variant and role.variant(self.nodes[role.name])) or role
            for role in self.kind.roles
            if role.backends is None or self.backend in role.backends
            if role.name not in self.external
        ]
        usual += locators(self.nodes, self.backend, self.replace)
        return usual + [Role(n, node, type(self.nodes[n])) for n, node in self.extra.items()]

    @property
    def real(self) -> bool:
        return self.backend in REAL_BACKENDS

    @property
    def external(self) -> set[str]:
        return {role for role, node in self.replace.items() if node == EXTERNAL}

    @property
    def own_topics(self) -> list[Topic]:
        """Those that a user's nodes add."""
        own = (node for node in (self.replace | self.extra).values() if node != EXTERNAL)
        return [topic for node in own for topic in imported(node).own_topics]

    @field_validator("system")
    @classmethod
    def _known_system(cls, system: str) -> str:
        find_system(system)
        return system

    @field_validator("backend")
    @classmethod
    def _known_backend(cls, backend: str, info: ValidationInfo) -> str:
        if "system" in info.data:
            backends = (*find_system(info.data["system"]).backends, "replay")
            if backend not in backends:
                raise unknown("backend", backend, backends)
        return backend

    @field_validator("sensors", mode="before")
    @classmethod
    def _settings_by_sensor(cls, sensors: Any, info: ValidationInfo) -> Any:
        if not (isinstance(sensors, dict) and "system" in info.data):
            return sensors
        models = {name: find_sensor(str(name)).settings for name in sensors}
        links = (*carrying(info.data["system"], *sensors).links, TANK_LINK)
        given: Any = {name: {} if mount is None else mount for name, mount in sensors.items()}
        mounts = dict(_model_of(**models).model_validate(given))
        for name, mount in mounts.items():
            if mount.link not in links:
                raise InputError(f"{name}: {unknown('link', mount.link, links)}")
        return mounts

    @field_validator("replace")
    @classmethod
    def _known_replacements(cls, replace: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        if not (system := _kind_in(info.data)):
            return replace
        roles = {role.name: role for role in system.roles}
        names = [*roles, *[MANUAL_ROLE] * system.driven_by_twist]
        for name, path in replace.items():
            if name not in names:
                raise unknown("role", name, names)
            if name == MANUAL_ROLE:
                if path != EXTERNAL:
                    raise InputError(f"{name} can only be {EXTERNAL}, as for a joystick's node")
            elif path != EXTERNAL:
                _check_node(path, body=bool(roles[name].backends))
            elif name == GUARD:
                raise InputError("the guard cannot be external, since it arms the actuator")
            elif roles[name].backends:
                raise InputError(
                    f"{name} is a backend's; for your own drivers, use `backend: external`"
                )
        return replace

    @field_validator("extra")
    @classmethod
    def _new_nodes(cls, extra: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        roles = system.roles if (system := _kind_in(info.data)) else ()
        for name, path in extra.items():
            check_name(name, "node")
            if name in {MANUAL_ROLE, *(role.name for role in roles), *cls.model_fields}:
                raise InputError(f"the name {name} is taken; to fill a role, use `replace`")
            _check_node(path, body=True)
        return extra

    @field_validator("nodes", mode="before")
    @classmethod
    def _parameters_by_role(cls, nodes: Any, info: ValidationInfo) -> dict[str, Parameters]:
        if not ((system := _kind_in(info.data)) and info.data.keys() >= {"replace", "extra"}):
            return {}
        own = info.data["replace"] | info.data["extra"]
        models = system.parameters(own)
        return dict(_model_of(**models).model_validate(nodes))

    @field_validator("scoring", mode="before")
    @classmethod
    def _scoring_of_the_system(cls, scoring: Any, info: ValidationInfo) -> Parameters:
        if "system" not in info.data:
            return Parameters()
        return find_system(info.data["system"]).scoring.model_validate(scoring)


class Playback(Parameters):
    bag: str
    """Absolute path of the recording."""
    remap: dict[str, str] = Field({})
    """New names for its topics or namespaces."""


class Scenario(Parameters):
    version: int = SCENARIO_VERSION
    """Of this file's format."""
    name: str = Field(min_length=1, max_length=100, coerce_numbers_to_str=True)
    """Titles the report; the file's name unless given."""
    seed: int = Field(0, ge=0, lt=2**63)
    """Fixes everything that is drawn at random."""
    duration: float = Field(300.0, ge=1, le=MAX_DURATION)
    """s until the trial ends by itself."""
    water: Water = Water()
    robots: dict[str, Robot] = Field(min_length=1, max_length=MAX_ROBOTS)
    """By name, which is also the ROS namespace."""
    hosts: dict[str, IPv4Address] = Field({}, max_length=MAX_HOSTS)
    """IPv4 addresses by name, if the trial spans machines. The first conducts and records it."""
    checks: Checks = Checks()
    record: tuple[Annotated[str, Field(pattern=r"^(/[A-Za-z_][A-Za-z0-9_]*)+$")], ...] = ()
    """Images and point clouds to record, by full topic name. Other topics need no naming."""
    replay: Playback | None = None
    """The recording that feeds the `replay` backend; `neuromast replay` sets it."""

    @field_validator("robots", mode="before")
    @classmethod
    def _count_before_reading_each(cls, robots: Any) -> Any:
        if isinstance(robots, dict) and len(robots) > MAX_ROBOTS:
            raise InputError(f"a scenario has at most {MAX_ROBOTS}, not {len(robots):,}")
        return robots

    @field_validator("robots")
    @classmethod
    def _names_suit_ros(cls, robots: dict[str, Robot]) -> dict[str, Robot]:
        for name in robots:
            check_name(name)
        return robots

    @field_validator("hosts")
    @classmethod
    def _one_machine_each(cls, hosts: dict[str, IPv4Address]) -> dict[str, IPv4Address]:
        for name, address in hosts.items():
            check_name(name, "host")
            if address.is_unspecified or address.is_multicast or address.is_loopback:
                raise InputError(f"{name} needs its address on the trial's network, not {address}")
        if len(set(hosts.values())) < len(hosts):
            raise InputError("two hosts have the same address")
        return hosts

    @model_validator(mode="after")
    def _places_exist(self) -> Self:
        for name, robot in self.robots.items():
            roles = [*(role.name for role in robot.kind.roles), *robot.extra]
            for role, host in robot.place.items():
                if role not in roles:
                    raise InputError(f"robots.{name}.place: {unknown('role', role, roles)}")
                if host not in self.hosts and not self.replay:
                    raise InputError(f"robots.{name}.place: {unknown('host', host, self.hosts)}")
        return self

    @model_validator(mode="after")
    def _mounts_exist(self) -> Self:
        for name, robot in self.robots.items():
            for sensor, mount in robot.sensors.items() if robot.backend in SIMULATED else ():
                key = f"robots.{name}.sensors.{sensor}"
                if mount.link == TANK_LINK and not _in_water(self.water, mount.position):
                    raise InputError(f"{key}: {list(mount.position)} is outside the water")
                if mount.link != TANK_LINK and not robot.body:
                    raise InputError(
                        f"{key}: {name} has no body in the water, since a node of your own "
                        f"simulates it; fix the sensor with `link: {TANK_LINK}`"
                    )
        return self

    @model_validator(mode="after")
    def _replay_is_whole(self) -> Self:
        if any((robot.backend == "replay") != bool(self.replay) for robot in self.robots.values()):
            raise InputError(
                "the replay backend is for every robot at once, and needs a recording; "
                "use `neuromast replay RUN_OR_BAG` or replay.launch.py"
            )
        return self

    @model_validator(mode="after")
    def _locators_agree(self) -> Self:
        check_locators(self)
        return self

    @property
    def simulated(self) -> bool:
        """Whether time comes from /clock, as it does when nothing real is involved."""
        return all(robot.backend in ("sim", "replay") for robot in self.robots.values())

    @property
    def steppable(self) -> bool:
        """Whether it can run in lock-step, as it cannot beside anything that we do not start."""
        open_to_others = not self.replay and any(r.external for r in self.robots.values())
        return self.simulated and not (
            self.hosts or open_to_others or (self.record and not self.replay)
        )

    @property
    def guarded(self) -> list[str]:
        """The robots that move."""
        return [n for n, r in self.robots.items() if any(e.name == GUARD for e in r.kind.roles)]

    def with_parameters(self, robot: str, role: str, parameters: Parameters) -> "Scenario":
        old = self.robots[robot]
        new = old.model_copy(update={"nodes": old.nodes | {role: parameters}})
        return self.model_copy(update={"robots": self.robots | {robot: new}})
