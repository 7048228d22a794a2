"""The head in a water tunnel, behind a cylinder or in the free stream."""

import numpy as np

from flow_fields.field import FlowField
from flow_fields.field_file import FieldFile
from flow_fields.gusts import Gusts
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from whisker_perception.method.layout import RATE, WHISKERS
from whisker_perception.sim import head
from whisker_perception.sim.beam import STATIONS, Cantilevers
from whisker_perception.sim.cylinder import Cylinder
from whisker_perception.sim.settings import CYLINDER_DIAMETER, PlantSettings

EDDY_SIZES = (0.5, 20.0)  # D; they pass at 0.4 to 17 Hz, and the cylinder sheds at 2 Hz
EDDY_WAVES = 96
VIBRATION_TIME = 0.05  # s for which it is correlated, so that its spectrum is flat to 3 Hz
SHAKEN = 0.2  # more variance of vibration for each whisker in front
SETTLING = RATE // 2  # samples; a whisker's slower time constant is 0.04 s
STRETCH = 2 * RATE  # samples at a time, whose water fits in the processor's cache
PLACES, UNBENT_TIPS = head.places(STATIONS), head.places(np.ones(1))[:, 0]
# From the wake's axes and units to the head's, less what the whiskers in front take of the speed.
SHADOWED = np.outer((1 - head.SHADOW) ** head.IN_FRONT, np.ones(len(STATIONS)))
TO_HEAD = SHADOWED[..., None] * [1, -1, 1]


def rest_positions(speed: float) -> Floats:
    """The tips' (x, y) in m, [whiskers, 2], in a steady stream of `speed` m/s."""
    steady = np.broadcast_to(TO_HEAD * [0, speed, 0], (SETTLING, *TO_HEAD.shape))
    bent = Cantilevers(head.LENGTHS, head.AXES).advance(steady, 1 / RATE)
    tips: Floats = UNBENT_TIPS + bent[-1, :, :2]
    return tips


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

    The frames do not depend on how many are asked for at a time.
    """

    def __init__(
        self, settings: PlantSettings, wake: FlowField | None, rng: np.random.Generator
    ) -> None:
        self._settings, self._wake = settings, wake
        path, eddies, self._shaking, self._pixels = rng.spawn(4)
        self.cylinder = Cylinder(settings, path) if settings.source else None
        self._eddies = Gusts(settings.turbulence, EDDY_SIZES, eddies, EDDY_WAVES)
        self._whiskers = Cantilevers(head.LENGTHS, head.AXES)
        self._vibration = np.zeros((1, WHISKERS))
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
        bent = [self._whiskers.advance(self._water(each), 1 / RATE) for each in stretches]
        tips: Floats = UNBENT_TIPS + np.concatenate(bent)[..., :2]
        tips += self._pixels.normal(0, self._settings.pixel_noise, tips.shape)
        tips[:, [number - 1 for number in self._settings.lost]] = np.nan
        return tips

    def deflections(self, frames: int) -> Floats:
        """m, [frames, whiskers]."""
        return self.rest[:, 1] - self.tips(frames)[..., 1]

    def _water(self, times: Floats) -> Floats:
        """m/s along the head's axes, [times, whiskers, stations, 3]."""
        speed = self._settings.speed
        clock = times * speed / CYLINDER_DIAMETER
        around = np.stack([-PLACES[..., 1], PLACES[..., 0]], axis=-1) / CYLINDER_DIAMETER
        flow = self._eddies.history(around.reshape(-1, 2), clock).reshape(-1, *around.shape[:2], 3)
        flow[..., 0] += self._vibrate(len(times))[..., None]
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
        return water

    def _vibrate(self, frames: int) -> Floats:
        """An Ornstein–Uhlenbeck process for each whisker, in units of the stream's speed."""
        kept = np.exp(-1 / (RATE * VIBRATION_TIME))
        unit = self._shaking.normal(0, np.sqrt(1 - kept**2), (frames, WHISKERS))
        for frame in unit[:, None]:  # scipy.signal's lfilter would add over a second to start-up
            frame += self._vibration
            self._vibration = kept * frame
        vibration: Floats = unit * self._settings.vibration * np.sqrt(1 + SHAKEN * head.IN_FRONT)
        return vibration
