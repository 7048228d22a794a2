"""The parameters of the wake swimmer's nodes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from flow_observer.method.interfaces import known_interface
from flow_observer.method.swimmer import STEP
from neuromast_core.errors import InputError
from neuromast_core.parameters import Parameters, settings_in
from tank_trials.safety.guard import TwistBridgeSettings

MAX_DELAY = 10  # samples
QUICKEST_PERIOD = 0.02  # s between samples that the nodes keep up with

AbsolutePath = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]


class Scale(Parameters):
    """Ties the method's units to metres and seconds."""

    diameter: float = Field(0.2, ge=0.001, le=100)
    """m, the width D of the body that sheds the wake. Every node of the robot reads it."""
    stream: float = Field(0.1, ge=0.001, le=10)
    """m/s, the speed U of the open stream. Samples come every 0.05 D/U."""

    @property
    def time(self) -> float:
        """s in a D/U."""
        return self.diameter / self.stream

    @property
    def period(self) -> float:
        """s between samples."""
        return STEP * self.time


def scale_of(nodes: Mapping[str, Parameters]) -> Scale:
    """Of a robot, given its parameters by role."""
    scale = nodes["plant"]
    if not isinstance(scale, Scale):
        raise InputError("a plant's settings_model must extend flow_observer.settings:Scale")
    return scale


class BridgeSettings(TwistBridgeSettings):
    target: tuple[float, float] | None = None
    """m in the tank, to which each arming sends it. The node needs one."""
    time_limit: float | None = Field(None, gt=0, le=86_400)
    """s for a mission; unless given, the 30 D/U that the controller was trained with."""
    position_from: Literal["odometry", "pose"] = "odometry"
    """Which topic under `sensors/` locates it. From `pose`, velocity is found by differences."""


class CompensationSettings(Parameters):
    odometry_delay: int = Field(1, ge=0, le=MAX_DELAY)
    """Samples. Each probe sample is joined with the odometry that was captured so long before."""


class ObserverSettings(Parameters):
    sensing: Annotated[str, AfterValidator(known_interface)] = "best"
    """direct, centre, pursuit, spatial_ridge, spacetime_ridge, current, history, goal_yaw, full
    or best."""
    models: AbsolutePath | None = None
    """A folder from `wake train`, for this node and the controller; by default the shipped ones."""


def observer_of(nodes: Mapping[str, Parameters]) -> ObserverSettings:
    return settings_in(nodes, "observer", ObserverSettings)
