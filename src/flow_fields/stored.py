"""A stored field as moving water, read a frame at a time."""

from collections import OrderedDict

import numpy as np

from flow_fields.field_file import UNIT_NAMES, FieldFile
from flow_fields.interpolation import ON_NODE, add_samples
from neuromast_core.arrays import Floats, Ints
from neuromast_core.errors import InputError

MEMORY = 256 * 2**20  # bytes of frames kept at once


class StoredField:
    """Linear between nodes and frames, in the file's units, and NaN beside a masked vector.

    A point beyond the outermost nodes is an error. So is a time beyond the frames, unless `loop`
    repeats them, with one mean interval to blend the last into the first.
    """

    def __init__(self, file: FieldFile, *, loop: bool = False, memory: int = MEMORY) -> None:
        self.file, self._loop = file, loop
        time = file.time
        interval = file.duration / (len(time) - 1) if len(time) > 1 else 1.0
        self._times = np.append(time, time[-1] + interval)
        self._numbers = np.arange(len(self._times), dtype=float)
        self.period = float(self._times[-1] - time[0])
        """The length of one loop."""
        self._corner = file.bounds[:1]
        self._spacing = file.spacing
        shape = (len(file.y), len(file.x), 3)
        capacity = min(max(memory // (4 * int(np.prod(shape))), 2), len(time))
        self._frames = np.empty((capacity, *shape), np.float32)
        self._slots = np.zeros(len(time), np.int32)  # where in `_frames` each held frame is
        self._held: OrderedDict[int, None] = OrderedDict()  # least recently used first

    def velocity(self, points: Floats, time: Floats | float) -> Floats:
        velocity = np.zeros((*points.shape[:-1], 3))
        if self._add(velocity, points, time, self._corner, 0.0):
            low, high = self.file.bounds
            flat = points.reshape(-1, 2)
            x, y = flat[np.maximum(low - flat, flat - high).max(axis=1).argmax()]
            raise InputError(
                f"the point [{x:.4g}, {y:.4g}] is outside {self.file.path} ({self.file.extent})"
            )
        return velocity

    def add_copy(
        self, velocity: Floats, points: Floats, time: Floats | float, origin: Floats, fade: float
    ) -> None:
        """Add to `velocity` a disturbance that dies out over the field's last `fade` cells.

        Its x = y = 0 is at `origin` [2], or [batch, 2] for points [..., batch, 2].
        """
        self._add(velocity, points, time, self._corner + origin, fade)

    def _add(
        self, velocity: Floats, points: Floats, time: Floats | float, corners: Floats, fade: float
    ) -> int:
        # Many points share few times, so frames are found before the times are broadcast.
        pairs, blend = self._bracket(np.ravel(time))
        numbers = np.arange(len(blend), dtype=np.int32).reshape(np.shape(time))
        moments = np.broadcast_to(numbers, points.shape[:-1]).flatten()
        flat = np.ascontiguousarray(points, np.float64).reshape(-1, 2)
        return self._sample(velocity.reshape(-1, 3), flat, moments, pairs, blend, corners, fade)

    def _sample(
        self,
        velocity: Floats,
        points: Floats,
        moments: Ints,
        pairs: Ints,
        blend: Floats,
        corners: Floats,
        fade: float,
    ) -> int:
        needed = set(pairs.ravel().tolist())
        if len(needed) <= len(self._frames):
            for frame in sorted(needed):
                self._hold(frame)
            slots = self._slots[pairs]
            return int(
                add_samples(
                    velocity, points, moments, self._frames, slots, blend, corners, self._spacing,
                    fade,
                )
            )  # fmt: skip

        # More frames than fit in memory: take the earlier half of the moments, then the later.
        outside = 0
        for half in np.array_split(np.lexsort(pairs.T[::-1]), 2):
            half.sort()
            chosen = np.flatnonzero(np.isin(moments, half))
            part, among = velocity[chosen], np.searchsorted(half, moments[chosen]).astype(np.int32)
            theirs = corners[chosen % len(corners)]
            outside += self._sample(
                part, points[chosen], among, pairs[half], blend[half], theirs, fade
            )
            velocity[chosen] = part
        return outside

    def _bracket(self, time: Floats) -> tuple[Ints, Floats]:
        """The frames [n, 2] either side of each time, and how far it is towards the second."""
        times, count = self._times, len(self._times) - 1
        start, end = times[0], times[-1 if self._loop else -2]
        within = start + np.mod(time - start, self.period) if self._loop else time
        slack = ON_NODE * self.period / count
        covered = (within >= start - slack) & (within <= end + slack)
        if not covered.all():
            unit = UNIT_NAMES[self.file.units]["time"]
            raise InputError(
                f"the time {time[~covered][0]:g} is outside {self.file.path} "
                f"({start:g} to {end:g} {unit}); loop the field, or use a longer one"
            )
        position = np.interp(np.minimum(within, end), times, self._numbers)
        before = (position + ON_NODE).astype(np.intp)
        blend = position - before
        return np.column_stack([before, before + (blend > ON_NODE)]) % count, blend

    def _hold(self, frame: int) -> None:
        if frame not in self._held:
            velocity, slot = self.file.frame(frame), len(self._held)
            if slot == len(self._frames):
                slot = self._slots[self._held.popitem(last=False)[0]]
            self._frames[slot], self._slots[frame], self._held[frame] = velocity, slot, None
        self._held.move_to_end(frame)
