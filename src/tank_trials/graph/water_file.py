"""Whether a stored field can be a scenario's water, and if not, what would make it so."""

from typing import TYPE_CHECKING

import numpy as np

from flow_fields.field_file import FieldFile
from neuromast_core.errors import InputError

if TYPE_CHECKING:
    from tank_trials.graph.water import Water

OVERRUN = 2.5  # s; an evaluation may end this far, half its longest step, after the duration


def at_jets(water: "Water", file: FieldFile) -> bool:
    """Whether the field is placed at each jet, and not over the tank."""
    return water.placement == "jets" or (water.placement == "auto" and file.kind == "jet")


def check_field(water: "Water", file: FieldFile) -> None:
    path, masked = file.path, file.attributes["masked_vectors"]
    if not file.attributes["peak_speed"]:
        raise InputError(f"{path} is zero everywhere, so a robot would feel still water")
    if file.units != "SI":
        raise InputError(
            f"{path} is in units of D and U; give them in m and m/s with: "
            f"neuromast flow import {path} --scale D --speed-scale U --out NEW.nc"
        )
    if masked:
        raise InputError(
            f"{path} has {masked:,} masked vectors, where the flow is unknown; fill them with: "
            f"neuromast flow import {path} --fill --out NEW.nc"
        )
    (_check_jet if at_jets(water, file) else _check_cover)(water, file)


def check_duration(water: "Water", file: FieldFile, duration: float) -> None:
    endless = water.loop or at_jets(water, file) or len(file.time) == 1
    if not (endless or file.duration >= duration + OVERRUN):
        raise InputError(
            f"{file.path} lasts {file.duration:g} s, and a trial of {duration:g} s needs "
            f"{duration + OVERRUN:g}; set water.loop=true to repeat it, or shorten the trial"
        )


def _check_jet(water: "Water", file: FieldFile) -> None:
    low, high = file.bounds + water.origin
    if not ((low < 0) & (high > 0)).all():
        raise InputError(
            f"{file.path} ({file.extent}) would not surround the jet that it is placed at; "
            "if the jet's axis is at [x, y] in the file, set water.origin=[-x,-y]"
        )
    if not water.jets:
        raise InputError(f"{file.path} is placed at each jet, and there are none; set water.jets")


def _check_cover(water: "Water", file: FieldFile) -> None:
    (low, high), tank = file.bounds, np.array(water.tank)
    reach = 1.001 * file.spacing  # nodes are often cell centres, or a window in from an edge
    if ((low + water.origin <= reach) & (high + water.origin >= tank - reach)).all():
        return
    fix = "set water.tank and water.origin to a part that it covers"
    if (high - low + 2 * reach >= tank).all():
        x, y = (tank - low - high) / 2
        fix = f"water.origin=[{x:.6g},{y:.6g}] would centre it"
    raise InputError(
        f"{file.path} ({file.extent}) does not cover the {tank[0]:g} × {tank[1]:g} m tank; {fix}; "
        "or, if it holds one jet, set water.placement=jets"
    )
