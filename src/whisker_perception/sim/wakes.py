"""The runs of the flow solver that the simulated tunnel plays."""

import json
from functools import lru_cache
from pathlib import Path

import numpy as np

from flow_fields.field_file import FieldFile
from flow_fields.gusts import Gusts
from flow_fields.lattice.cache import solved
from flow_fields.lattice.wake import Storage, Wake
from flow_fields.stored import StoredField
from neuromast_core.arrays import Floats
from neuromast_core.seeds import stream
from neuromast_core.terminal import Advance, unseen

GUST_SIZES = (2.0, 12.0)  # D
STREAM = np.array([1.0, 0.0, 0.0])
WIDENING, FADING = 2.5, 7.0  # D behind the cylinder at which each begins, assumed
START_UP = 45.0  # D/U of a run, in which the first vortices are still leaving the far wake


class TunnelWake(Wake):
    """A large-eddy wake, stored thinly enough to last for minutes."""

    re: float = 10_000.0
    les: bool = True
    lattice: tuple[int, int] = (576, 256)
    diameter: int | None = 16
    downstream: float | None = 28.0
    intensity: float = 0.005
    """Of the inflow's turbulence. Without it, the wake settles into one cycle whatever the seed."""
    seed: int = 0
    """Of that turbulence."""

    @property
    def storage(self) -> Storage:
        return Storage(interval=0.1875, first=3.0, aside=7.0, samples=5)

    def gusts(self) -> Gusts:
        return Gusts(self.intensity, GUST_SIZES, stream(self.seed, "inflow"))


TRAINING, VALIDATION, TEST = (TunnelWake(duration=1080, seed=seed) for seed in (1, 2, 3))
"""Two minutes of the tunnel each."""
SCENARIO = TunnelWake(duration=150, seed=4)
"""Twelve seconds, which are solved in well under a minute."""


class Playback:
    """A stored wake from `begin` D/U on, perhaps mirrored, in a loop that skips its start-up.

    A real street breaks up, so that its width grows as √x and its deficit falls as 1/√x. The
    two-dimensional one keeps its width, and its deficit even grows as √x. So it is widened by √x
    and weakened by 1/x. Beyond the field's sides, the outermost flow holds.
    """

    def __init__(
        self, field: StoredField, begin: float, mirrored: bool, loop: float | None = None
    ) -> None:
        self._field, self._begin, self._loop = field, begin, loop or usable(field.file)
        self._flip = np.array([1, -1 if mirrored else 1, 1])

    def velocity(self, points: Floats, time: Floats | float) -> Floats:
        file = self._field.file
        behind, aside = points[..., 0], points[..., 1]
        spread = np.sqrt(np.maximum(behind / WIDENING, 1))
        within = np.clip(np.stack([behind, self._flip[1] * aside / spread], axis=-1), *file.bounds)
        moment = file.time[-1] - self._loop + (self._begin + time) % self._loop
        # Points that stand still are given once, and so are worked on once.
        shape = np.broadcast_shapes(behind.shape, np.shape(time))
        stored = self._field.velocity(np.broadcast_to(within, (*shape, 2)), moment)
        fading = (FADING / np.maximum(behind, FADING))[..., None]
        velocity: Floats = stored * (fading * self._flip) + (1 - fading) * STREAM
        return velocity


def usable(file: FieldFile) -> float:
    """D/U."""
    return max(file.duration - START_UP, file.duration / 2)


def whole_cycles(file: FieldFile) -> float:
    """D/U that loop without a jump in phase, which would shift the shedding frequency."""
    strouhal = json.loads(file.attributes.get("results", "{}")).get("strouhal") or 0
    cycles = int(usable(file) * strouhal)
    return cycles / strouhal if cycles else usable(file)


def scenario_wake(given: Path | None, advance: Advance = unseen) -> StoredField:
    path = given or solved(SCENARIO, advance=advance).path
    return _opened(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _opened(path: Path, modified: int) -> StoredField:
    """The heads of a process share one copy of the frames."""
    return StoredField(FieldFile(path))
