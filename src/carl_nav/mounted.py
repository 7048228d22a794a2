"""CARL's four pitot pairs, as a sensor for any robot."""

from dataclasses import replace

from pydantic import Field

from carl_nav.method.pitot import PitotSettings, Probe
from tank_trials.graph.system import Role, SensorKind, Topic
from tank_trials.world.instruments import PressureMount

# fmt: off
PRESSURES = Topic("pressures", "neuromast/msg/PitotPressures", "plant", 100, "sensor",
                  "Eight absolute pressures, raw.")
TARE = Topic("tare", "neuromast/msg/Tare", "console", None, "operator",
             "The operator says that it is at rest in still water.")
PITOT = Topic("pitot", "neuromast/msg/PitotReading", "pitot", 10, "estimate",
              "Tared and averaged ΔP, flow speed and depth.")
# fmt: on


class PitotMount(PressureMount, Probe):
    spacing: float = Field(0.12, gt=0, le=1)
    """m between opposite pairs."""


PITOT_SENSOR = SensorKind(
    "pitot",
    "carl_nav.sim.mounted:MountedPitot",
    PitotMount,
    topics=(replace(PRESSURES, publisher="pitot"), TARE, PITOT),
    roles=(Role("pitot", "carl_nav.nodes.pitot:PitotNode", PitotSettings, needs=("pressures",)),),
)
