"""The real firmware over modelled chips, in a modelled body: firmware/sil/harness.cpp."""

import ctypes
import struct
from collections.abc import Sequence
from ctypes import c_char_p, c_float, c_int, c_int64, c_size_t, c_uint8, c_uint64, c_void_p
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from carl_nav.board.orders import PIECE_BYTES, Orders
from carl_nav.board.samples import SAMPLE
from carl_nav.method.datasheets import SAMPLE_PERIOD
from carl_nav.method.pitot import SENSORS
from carl_nav.sim.harness_build import built_harness
from carl_nav.sim.hull import Hull
from carl_nav.sim.settings import HarnessSettings, PlantSettings
from neuromast_core.arrays import Floats
from tank_trials.world.surroundings import Surroundings

TRUTH = np.dtype(
    [("position", "f4", 2), ("velocity", "f4", 2), ("blocked", "f4", 2)]
    + [(name, "f4") for name in ("heading", "yaw_rate", "depth", "sink_rate")]
)
WATER = np.dtype([("upflow", "f4", 4), ("drift", "f4", 2), ("drift_rate", "f4", 2)])
PLANT_FIELDS = (
    *("radius", "max_speed", "speed_error", "bearing_error", "density"),
    *("surface_pressure", "coefficient_squared", "noise", "offset", "drift", "gyro_bias"),
    *("carried", "gyro_scale"),
)
DISARM, ARM, DRIVE = range(3)
FLAT_BATTERY = 3.0  # V

Mishap = IntEnum("Mishap", "dead stuck bad_prom dead_imu battery plugged wet imu", start=0)
Phase = IntEnum("Phase", "searching opening synchronising connected", start=0)


@cache
def _library() -> Any:
    library = ctypes.CDLL(str(built_harness()))
    array = np.ctypeslib.ndpointer(flags="C_CONTIGUOUS")
    for name, result, *arguments in (
        ("create", c_void_p, array, c_uint64, c_char_p, c_int64, c_int64),
        ("destroy", None, c_void_p),
        ("advance", None, array, c_size_t, c_size_t, array, array, array),
        ("stop", None, c_void_p, array),
        ("suffer", None, c_void_p, c_int, c_float),
        ("order", None, c_void_p, c_char_p),
        ("command", None, array, c_size_t, c_uint8, c_uint64, c_int64, array),
        ("steer", None, c_void_p, c_size_t, array, array),
        ("link", None, c_void_p, c_char_p, c_size_t, c_int64),
        ("skip", None, c_void_p, c_int64),
        ("spin", c_int, c_void_p),
    ):
        function = getattr(library, f"harness_{name}")
        function.restype, function.argtypes = result, arguments
    return library


class Harness(Hull):
    """A batch of boards, each afloat at its `release` [batch, 3] and just switched on.

    Time passes only in `advance`. Set `time` below zero to begin the trial later: until then they
    are held against the flow, and nothing fails. With a `card` folder, they log there.
    """

    def __init__(
        self,
        plant: PlantSettings,
        settings: HarnessSettings,
        surroundings: Surroundings,
        release: Floats,
        rng: np.random.Generator,
        card: Path | None = None,
    ) -> None:
        super().__init__(plant, surroundings, release, 0.0)
        self._library, self._stopped = _library(), np.zeros(len(release), bool)
        body = [settings.holding_flow, *(getattr(plant, name) for name in PLANT_FIELDS)]
        room = -1 if settings.card is None else round(settings.card * 1e6)
        self._handles = np.array(
            [
                self._library.harness_create(
                    np.array([*surroundings.tank.size, *pose, *body], np.float32),
                    int(rng.integers(2**63)),
                    bytes(card) if card else b"",
                    room,
                    0,
                )
                for pose in release
            ],
            np.uintp,
        )
        self.truth = np.zeros(len(release), TRUTH)
        """As at the end of the last step."""
        self.truth["position"], self.truth["heading"] = release[:, :2], release[:, 2]
        for sensor in settings.bad_proms:
            self.suffer(Mishap.bad_prom, SENSORS.index(sensor))
        timed = [
            *((f.at, Mishap[f.kind], SENSORS.index(f.sensor)) for f in plant.faults),
            (settings.imu_fails_at, Mishap.dead_imu, 0),
            (settings.battery_fails_at, Mishap.battery, FLAT_BATTERY),
            (settings.unplugged_at, Mishap.plugged, 0),
            (settings.replugged_at, Mishap.plugged, 1),
        ]
        self._mishaps = sorted((at, kind, value) for at, kind, value in timed if at is not None)

    def close(self) -> None:
        handles, self._handles = self._handles, self._handles[:0]
        for handle in handles.tolist():
            self._library.harness_destroy(handle)

    __del__ = close

    def advance(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """`count` samples on. Gives the boards' `SAMPLE`s and the `TRUTH`, [batch, count].

        The flow is taken along each robot's present velocity, which is good to 5 mm over 0.1 s.
        """
        while self._mishaps and self._mishaps[0][0] <= self.time:
            self.suffer(*self._mishaps.pop(0)[1:])
        shape, step = (len(self._handles), count), count * SAMPLE_PERIOD
        ahead, now = (np.arange(count) + 0.5) * SAMPLE_PERIOD, max(self.time, 0)
        path = self.position + self.velocity[:, :2] * ahead[:, None, None]
        facing = np.exp(1j * (self.heading + self.yaw_rate * ahead[:, None, None]))
        water = np.zeros(shape, WATER)
        water["upflow"] = self._upflow(path, facing, now + ahead).transpose(2, 0, 1)
        if self._settings.carried and self.time >= 0:
            before = self.drift
            self._carry(self.velocity[:, :2] - before, now, step)
            water["drift_rate"] = rate = ((self.drift - before) / step)[:, None]
            water["drift"] = before[:, None] + rate * ahead[:, None]

        samples, truth = np.zeros(shape, SAMPLE), np.empty(shape, TRUTH)
        self._library.harness_advance(self._handles, *shape, water, truth, samples)
        self._stop(truth)
        self.truth, self.time = truth[:, -1], self.time + step
        self.position, self.heading, self.yaw_rate, self.depth = (
            self.truth[name].astype(float) for name in ("position", "heading", "yaw_rate", "depth")
        )
        self.velocity = np.column_stack([self.truth["velocity"], -self.truth["sink_rate"]])
        return samples, truth

    def _stop(self, truth: np.ndarray) -> None:
        """Put back each robot that the world stops, against a plane that its hull then feels.

        The body itself knows only that plane and the box around the tank. What they have `blocked`
        is added to its move here, so that the world sees it press.
        """
        last = truth[:, -1]
        free = np.column_stack([last["position"] + truth["blocked"].sum(axis=1), -last["depth"]])
        contact = self._surroundings.stop(self.shape(), self._sphere(free))
        end, touching = free + contact.shift, contact.touching
        last["position"][touching] = end[touching, :2]
        last["depth"][touching] = (-end[touching, 2]).clip(min=0)
        for row in np.flatnonzero(touching | self._stopped):
            place = [*last["position"][row], last["depth"][row], *contact.normal[row]]
            self._library.harness_stop(int(self._handles[row]), np.array(place, np.float32))
        self._stopped = touching

    def suffer(self, mishap: int, value: float) -> None:
        for handle in self._handles.tolist():
            self._library.harness_suffer(handle, mishap, value)

    def order(self, orders: Sequence[Orders]) -> None:
        """Hand each board its orders without a link, which takes a sample a piece."""
        for offset in range(0, max(len(each.content) for each in orders), PIECE_BYTES):
            for handle, each in zip(self._handles.tolist(), orders, strict=True):
                content = each.piece(offset)
                fields = each.crc, len(each.content), offset, len(content), content
                self._library.harness_order(handle, struct.pack(f"4I{PIECE_BYTES}s", *fields))
            self.advance(1)

    def command(self, kind: int, twists: Floats | float = 0, *, clock_offset: int = 0) -> None:
        """Without a link. `twists` is [batch, 4]: m/s forward, leftward and up, and rad/s."""
        rows = np.ascontiguousarray(np.broadcast_to(twists, (len(self._handles), 4)), np.float32)
        self._library.harness_command(self._handles, len(rows), kind, 1, clock_offset, rows)

    def steer(self, dynamic_pressure: Floats) -> Floats:
        """rad, as the first board's policy would choose for each row of ΔP [rows, 4]."""
        rows = np.ascontiguousarray(dynamic_pressure, np.float64)
        directions = np.empty(len(rows), np.float32)
        self._library.harness_steer(int(self._handles[0]), len(rows), rows, directions)
        return directions

    def connect(self, robot: str, domain: int, switched_on: int) -> None:
        """Give the first board its link to ROS. `switched_on` is in ns since 1970."""
        self._library.harness_link(int(self._handles[0]), f"/{robot}".encode(), domain, switched_on)

    def skip(self, nanoseconds: int) -> None:
        """Move the host's clock and not the board's, which loses that link for a moment."""
        self._library.harness_skip(int(self._handles[0]), nanoseconds)

    def spin(self) -> int:
        """One turn of that link. Gives its `Phase`."""
        return int(self._library.harness_spin(int(self._handles[0])))
