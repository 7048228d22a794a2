"""The head in a water tunnel, behind a cylinder or in the free stream."""

import numpy as np

from flow_fields.field import FlowField
from flow_fields.field_file import FieldFile
from flow_fields.flow import Flow
from flow_fields.gusts import Gusts
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from whisker_perception.method.layout import RATE
from whisker_perception.sim import head
from whisker_perception.sim.beam import STATIONS
from whisker_perception.sim.cylinder import Cylinder
from whisker_perception.sim.settings import CYLINDER_DIAMETER, PlantSettings
from whisker_perception.sim.whiskers import (
    POINTS,
    SETTLING,
    SHADOWED,
    SWAPPED,
    Whiskers,
    rest_positions,
)

EDDY_SIZES = (0.5, 20.0)  # D; they pass at 0.4 to 17 Hz, and the cylinder sheds at 2 Hz
EDDY_WAVES = 96
STRETCH = 2 * RATE  # samples at a time, whose water fits in the processor's cache
PLACES = head.places(STATIONS)
# From the wake's axes and units to the head's, less what the whiskers in front take of the speed.
TO_HEAD = SHADOWED * [1, -1, 1]


def check_wake(file: FieldFile, along: float) -> None:
    """Refuse a stored field that cannot stand for a cylinder `along` m upstream."""
    if file.units != "D" or not file.duration or file.attributes["masked_vectors"]:
        raise InputError(f"{file.path} is not a wake in D and U; make one with `flow wake --les`")
    behind = (along - PLACES[..., 1]) / CYLINDER_DIAMETER
    if behind.min() < file.x[0] or behind.max() > file.x[-1]:
        raise InputError(
            f"the whiskers are {behind.min():.1f} to {behind.max():.1f} D behind the cylinder, "
            f"and {file.path} covers {file.extent}; move the source, or solve more of the wake"
        )


class Tunnel:
    """`wake` is in D and U, with the stream along its +x. It is unused without a source.

    The flow of a `tank` in which it stands adds to the stream. The frames do not depend on how
    many are asked for at a time.
    """

    def __init__(
        self,
        settings: PlantSettings,
        wake: FlowField | None,
        rng: np.random.Generator,
        tank: Flow | None = None,
    ) -> None:
        self._settings, self._wake, self._tank = settings, wake, tank
        path, eddies, shaking, pixels = rng.spawn(4)
        self.cylinder = Cylinder(settings, path) if settings.source else None
        self._eddies = Gusts(settings.turbulence, EDDY_SIZES, eddies, EDDY_WAVES)
        self._whiskers = Whiskers(settings, 1, shaking, pixels)
        self.rest = rest_positions(
            settings.speed if settings.rest_speed is None else settings.rest_speed
        )
        self._frames = -SETTLING
        self.tips(SETTLING)

    def tips(self, frames: int) -> Floats:
        """(x, y) in m, [frames, whiskers, 2], as the camera measures them in the next frames."""
        times = (self._frames + 1 + np.arange(frames)) / RATE
        self._frames += frames
        stretches = np.split(times, range(STRETCH, frames, STRETCH))
        tips = [self._whiskers.tips(self._water(each)[:, None]) for each in stretches]
        return np.concatenate(tips)[:, 0]

    def deflections(self, frames: int) -> Floats:
        """m, [frames, whiskers]."""
        return self.rest[:, 1] - self.tips(frames)[..., 1]

    def _water(self, times: Floats) -> Floats:
        """m/s along the head's axes, [times, whiskers, stations, 3]."""
        speed = self._settings.speed
        clock = times * speed / CYLINDER_DIAMETER
        around = np.stack([-PLACES[..., 1], PLACES[..., 0]], axis=-1) / CYLINDER_DIAMETER
        flow = self._eddies.history(around.reshape(-1, 2), clock).reshape(-1, *around.shape[:2], 3)
        flow[..., 0] += self._whiskers.vibrate(len(times))[:, 0, :, None]
        along, across, upward = np.moveaxis(flow, -1, 0)
        if self.cylinder and self._wake:
            # Water brings news of where the cylinder was when it passed.
            behind = self.cylinder.along - PLACES[..., 1]
            passed = (times if self._settings.drift else times[:1])[:, None, None] - behind / speed
            aside = PLACES[..., 0] - self.cylinder.across(passed)
            points = np.stack(np.broadcast_arrays(behind, aside), axis=-1) / CYLINDER_DIAMETER
            wake = self._wake.velocity(points, clock[:, None, None])
            along += wake[..., 0]
            across += wake[..., 1]
        else:
            along += 1
        water: Floats = np.stack([across, along, upward], axis=-1) * (speed * TO_HEAD)
        if self._tank:
            points = np.broadcast_to(POINTS + self._settings.place, water.shape)
            flow = self._tank.velocity(points, times.clip(min=0)[:, None, None])
            water += flow[..., SWAPPED] * SHADOWED
        return water
