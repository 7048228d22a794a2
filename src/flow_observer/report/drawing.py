"""The wake swimmer in the console."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from flow_observer.method.swimmer import ARM, ARRIVAL, TIME_LIMIT
from flow_observer.preparation import field_of
from flow_observer.settings import scale_of
from flow_observer.sim.missions import draw_missions
from flow_observer.sim.recorded_wake import RecordedWake
from flow_observer.sim.settings import PlantSettings
from flow_observer.sim.water import REGION, Box
from neuromast_core.errors import InputError
from neuromast_core.seeds import stream
from tank_trials.analysis.findings import TRUTH
from tank_trials.console.drawing import Drawing, Plot
from tank_trials.console.shapes import GREY, INK, Lines, Shape, Sheet, Solid, grid, outline

FULL_VORTICITY = 2.0  # U/D, at which the colours saturate
REDRAW = 0.25  # D/U
BELOW = 0.3  # D from the swimmer down to the picture of its flow


class SwimmerDrawing(Drawing):
    topics = (TRUTH, "mission", "lateral")
    plots = (
        Plot("Flow at the centre (m/s)", "ambient", ("forward", "left"), lambda flow: flow.centre),
        Plot(
            "Estimated left − right (m/s)",
            "lateral",
            ("forward", "left"),
            lambda flow: flow.left - flow.right,
        ),
    )
    _drawn: tuple[tuple[int, int], Sheet] | None = None

    def shapes(self, latest: Mapping[str, Any]) -> dict[str, Shape]:
        shapes, scale = super().shapes(latest), scale_of(self.nodes)
        if isinstance(body := shapes.get("body"), Solid):
            size = 2 * ARM * scale.diameter
            shapes["body"] = replace(body, form="ellipsoid", size=(2 * size, size, size))
            if "lateral" in latest:
                sides = np.array([[0, size / 2, 0], [0, -size / 2, 0]])
                flow = np.nan_to_num([[*latest["lateral"].left, 0], [*latest["lateral"].right, 0]])
                ends = np.stack([sides, sides + flow * scale.time], axis=1).reshape(-1, 3)
                ends = body.position + Rotation.from_quat(body.orientation).apply(ends)
                shapes["flow"] = Lines(ends.reshape(-1, 2, 3), INK)
        if mission := latest.get("mission"):
            reach = 2 * ARRIVAL * scale.diameter
            target = np.array([*mission.target, 0])
            shapes["target"] = Solid("cylinder", (reach, reach, reach / 4), target, self.colour)
            if self.modelled and self._wake:
                shapes["wake"] = self._vorticity(self._wake, mission)
        return shapes

    def surroundings(self, time: float) -> dict[str, Shape]:
        if not isinstance(plant := self.nodes["plant"], PlantSettings):
            return {}
        width, centre = plant.diameter, np.array([*plant.origin, 0])
        return {
            f"{self.name}/channel": outline(*self._rectangle),
            f"{self.name}/body": Solid("cylinder", (width, width, width), centre, GREY),
        }

    @cached_property
    def _rectangle(self) -> tuple[tuple[float, float, float], tuple[float, float]]:
        """m: the corner and the size of the region."""
        plant = self.nodes["plant"]
        left, right, bottom, top = np.multiply(Box(*plant.region or REGION), plant.diameter)
        corner = (plant.origin[0] + left, plant.origin[1] + bottom, -BELOW * plant.diameter)
        return corner, (right - left, top - bottom)

    @cached_property
    def _wake(self) -> RecordedWake | None:
        plant = self.nodes["plant"]
        try:
            return RecordedWake(*field_of(plant)) if isinstance(plant, PlantSettings) else None
        except InputError:  # the field of an old run may be gone
            return None

    def _vorticity(self, wake: RecordedWake, mission: Any) -> Sheet:
        """As this swimmer meets it: each mission begins at a time of its own in the recording."""
        plant = self.nodes["plant"]
        elapsed = TIME_LIMIT - mission.time_left / plant.time
        moment = mission.number, int(elapsed / REDRAW)
        if self._drawn is None or self._drawn[0] != moment:
            rng = stream(self.scenario.seed, f"{self.name}/missions")
            began = draw_missions(mission.number, wake.duration, rng).time[-1:]
            cells = (grid(*self._rectangle, cells=8000) - plant.origin) / plant.diameter
            points = cells[..., 0] + 1j * cells[..., 1]
            flow = wake.flow(points.reshape(1, -1), began + elapsed).reshape(points.shape)
            along_y, along_x = np.gradient(flow, cells[:, 0, 1], cells[0, :, 0])
            vorticity = along_x.imag - along_y.real
            self._drawn = moment, Sheet(vorticity / FULL_VORTICITY, *self._rectangle)
        return self._drawn[1]
