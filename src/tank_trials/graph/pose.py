"""Every robot's `pose`, and the role that gives it."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from neuromast_core.errors import InputError
from neuromast_core.parameters import Parameters
from tank_trials.graph.system import EXTERNAL, Role, Topic

if TYPE_CHECKING:
    from tank_trials.graph.scenario import Scenario

TRUTH = "ground_truth"
"""In an analysis, its first two columns are x and y in the tank. A video track takes its place."""
POSE = Topic(
    "pose",
    "geometry_msgs/msg/PoseStamped",
    "locator",
    None,
    "sensor",
    "Where it is seen in the tank, if it has a locator. With no heading, the quaternion is zeros.",
)
TopicName = Annotated[str, Field(pattern=r"^/?[A-Za-z]\w*(/[A-Za-z_]\w*)*$")]
Pair = tuple[float, float]
OF_VIEW = ("rate", "corners", "known", "lens", "place", "dictionary", "shade")
"""The keys that all the robots under one camera share."""
OF_CAMERA = (*OF_VIEW, "depth", "marker", "start")


class Simulation(Parameters):
    rate: float = Field(10.0, gt=0)
    """Hz of the simulated camera, which is at most that of `ground_truth`."""
    noise: float = Field(0.005, ge=0, le=1)
    """m RMS on each axis."""
    heading_noise: float | None = Field(0.02, ge=0, le=1)
    """rad RMS; null for a camera that gives no heading."""


class LocatorSettings(Parameters):
    camera: Annotated[int, Field(ge=0, le=99)] | Path | None = None
    """An overhead camera's number, or a video file, which is played in real time."""
    images: TopicName | None = None
    """Or a topic of `sensor_msgs/Image` from such a camera."""
    topic: TopicName | None = None
    """Or a topic of `PoseStamped`, `PoseWithCovarianceStamped` or `Odometry`."""
    simulated: bool = False
    """Or a simulated camera. In `sim`, that also stands in for any of the others."""
    simulation: Simulation = Simulation()
    origin: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)
    """The frame of `topic` in the tank's: x, y and z in m, and yaw in rad."""
    rate: float | None = Field(None, ge=1, le=1000)
    """Frames a second. By default, what a file says, or a camera's nearest to 30."""
    corners: tuple[Pair, Pair, Pair, Pair] | None = None
    """The pixels of the tank's corners at the waterline: (0, 0), the one along x, and on."""
    known: tuple[tuple[float, float, float, float], ...] = ()
    """Or four or more points of the surface, each as [u, v, x, y]."""
    lens: tuple[float, ...] | None = Field(None, min_length=5, max_length=9)
    """fx, fy, cx, cy, k1, and then any of k2, p1, p2 and k3."""
    place: tuple[float, float, float] | None = None
    """m, the camera's x, y and height over the water, for a `depth` without a `lens`."""
    depth: float = Field(0.0, ge=0, le=100)
    """m under the surface at which the robot swims."""
    marker: int | None = Field(None, ge=0)
    """The number of its ArUco marker, whose top edge is forward."""
    dictionary: str = "4x4_50"
    """Of the markers."""
    start: Pair | None = None
    """m, about where it is at first, if it has no marker."""
    shade: Literal["dark", "bright"] | None = None
    """Of robots without markers, against the floor; by default, judged from the first frame."""

    @property
    def frames(self) -> int | Path | str | None:
        return self.images if self.camera is None else self.camera

    @model_validator(mode="after")
    def _one_whole_source(self) -> Self:
        sources = [key for key in ("camera", "images", "topic", "simulated") if self._has(key)]
        if len(sources) > 1:
            raise InputError(f"{' and '.join(sources)} would each give the pose; keep one")
        idle = [*OF_CAMERA] * (self.frames is None) + ["origin"] * (not self.topic)
        idle += ["simulation"] * (not sources) + ["dictionary" if self.marker is None else "shade"]
        if stray := next(filter(self._has, idle), None):
            raise InputError(
                f"{stray} has no use with {sources[0] if sources else 'no source'} here"
            )
        if self.frames is not None and not (self.corners or self.known):
            raise InputError("a camera needs the tank's corners, or known points")
        if self.frames is not None and (self.marker is None) == (self.start is None):
            raise InputError("give either the robot's marker, or its start, to know it by")
        return self

    def _has(self, key: str) -> bool:
        value, default = getattr(self, key), type(self).model_fields[key].default
        return bool(value != default)


def _source(settings: Parameters) -> Role | None:
    if not isinstance(settings, LocatorSettings) or settings.frames is not None:
        return None
    return SIMULATED if settings.simulated else RELAY if settings.topic else None


NODES = "tank_trials.tracking"
LOCATOR = Role(
    POSE.publisher,
    f"{NODES}.camera_node:CameraNode",
    LocatorSettings,
    backends=(),  # no backend needs one; `locators` says which a robot has asked for
    shared=True,
    variant=_source,
)
SIMULATED = replace(LOCATOR, node=f"{NODES}.pose_nodes:SimulatedCamera", shared=False)
RELAY = replace(LOCATOR, node=f"{NODES}.pose_nodes:PoseRelay", shared=False)


def locators(nodes: Mapping[str, Parameters], backend: str, own: Mapping[str, str]) -> list[Role]:
    """The one that a trial starts for a robot, if any. A replay takes `pose` from its bag."""
    settings = nodes[LOCATOR.name]
    if backend == "replay" or own.get(LOCATOR.name) == EXTERNAL:
        return []
    if LOCATOR.name not in own and settings == LocatorSettings():
        return []
    return [SIMULATED if backend == "sim" else _source(settings) or LOCATOR]


def check_locators(scenario: "Scenario") -> None:
    cameras: dict[object, dict[str, LocatorSettings]] = {}
    for name, robot in scenario.robots.items():
        settings, key = robot.nodes[LOCATOR.name], f"robots.{name}.nodes.locator"
        if LOCATOR.name in robot.replace or not isinstance(settings, LocatorSettings):
            continue
        roles = locators(robot.nodes, robot.backend, {})
        if SIMULATED in roles:
            if robot.backend not in ("sim", "sil") or name not in scenario.guarded:
                raise InputError(f"{key}: only a simulated robot that swims has a simulated camera")
            [usual] = (row.rate for row in robot.kind.topics if row.name == TRUTH)
            most = robot.kind.rates(robot.nodes).get(TRUTH, usual or 0)
            if settings.simulation.rate > most and "rate" in _changed(settings.simulation):
                raise InputError(f"{key}.simulation.rate: its truth comes at only {most:g} Hz")
        elif LOCATOR in roles:
            cameras.setdefault(settings.frames, {})[name] = settings
    for source, robots in cameras.items():
        under = f"{' and '.join(robots)} are under the camera {source}"
        for key in OF_VIEW:
            if len({getattr(each, key) for each in robots.values()}) > 1:
                raise InputError(f"{under}, so give them the same locator.{key}")
        signs = {each.start or each.marker for each in robots.values()}
        if len(signs) < len(robots) or len(set(map(type, signs))) > 1:
            raise InputError(f"{under}, so give each a marker of its own, or each its own start")


def _changed(settings: Parameters) -> dict[str, Any]:
    return settings.model_dump(exclude_defaults=True)


def heading_of(pose: Any) -> float | None:
    """rad from the tank's x, of a message on `pose`; None if its source gives none."""
    q = pose.pose.orientation
    if not (q.x or q.y or q.z or q.w):
        return None
    return math.atan2(2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2)
