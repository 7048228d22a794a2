"""The swimmer's flow probes, as a sensor for any robot. The defaults are the `wake` scenario's."""

from pydantic import Field

from flow_observer.method.swimmer import ARM, PROBE_NOISE
from flow_observer.settings import Scale
from tank_trials.graph.system import Mount, SensorKind, Topic

PERIOD = Scale().period


class ProbeMount(Mount):
    arm: float = Field(ARM * Scale().diameter, gt=0, le=1)
    """m from the centre probe to each lateral one."""
    noise: float = Field(PROBE_NOISE * Scale().stream, ge=0, le=1)
    """m/s RMS, white, on each component."""


# fmt: off
PROBE_SENSOR = SensorKind("probe", "flow_observer.sim.mounted:MountedProbe", ProbeMount, (
    Topic("probe", "neuromast/msg/ProbeFlow", "probe", 1 / PERIOD, "sensor",
          "Flow relative to the probes, and the yaw rate."),
))
# fmt: on
