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
from carl_nav.sim.plant import PAIR_DIRECTIONS
from carl_nav.sim.settings import HarnessSettings, PlantSettings
from flow_fields.field import FlowField
from neuromast_core.arrays import Floats

TRUTH = np.dtype(
    [("position", "f4", 2), ("velocity", "f4", 2)]
    + [(name, "f4") for name in ("heading", "yaw_rate", "depth", "sink_rate")]
)
PLANT_FIELDS = (
    *("radius", "max_speed", "speed_error", "bearing_error", "density"),
    *("surface_pressure", "coefficient_squared", "noise", "offset", "drift", "gyro_bias"),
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


class Harness:
    """A batch of boards, each afloat at its `release` [batch, 3] and just switched on.

    Time passes only in `advance`. With a `card` folder, they log there.
    """

    def __init__(
        self,
        plant: PlantSettings,
        settings: HarnessSettings,
        water: FlowField,
        tank: tuple[float, float],
        release: Floats,
        rng: np.random.Generator,
        card: Path | None = None,
    ) -> None:
        self._library, self._plant, self._water = _library(), plant, water
        self._limits = plant.radius, np.array(tank) - plant.radius
        body = [settings.holding_flow, *(getattr(plant, name) for name in PLANT_FIELDS)]
        room = -1 if settings.card is None else round(settings.card * 1e6)
        self._handles = np.array(
            [
                self._library.harness_create(
                    np.array([*tank, *pose, *body], np.float32),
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
        self.time = 0.0
        """s since the trial began, for the water and for failures. Set it to begin later."""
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
        now, ahead = self.truth, (np.arange(count) + 0.5)[:, None] * SAMPLE_PERIOD
        path = np.clip(now["position"] + now["velocity"] * ahead[..., None], *self._limits)
        facing = np.exp(1j * (now["heading"] + now["yaw_rate"] * ahead))
        arms = facing[:, None] * PAIR_DIRECTIONS * (self._plant.spacing / 2)
        points = path[:, None] + np.stack([arms.real, arms.imag], axis=-1)
        flow = self._water.velocity(points, max(self.time, 0) + ahead[..., None])
        upflow = np.ascontiguousarray(flow[..., 2].transpose(2, 0, 1), np.float32)

        shape = len(self._handles), count
        samples, truth = np.zeros(shape, SAMPLE), np.empty(shape, TRUTH)
        self._library.harness_advance(self._handles, *shape, upflow, truth, samples)
        self.truth, self.time = truth[:, -1], self.time + count * SAMPLE_PERIOD
        return samples, truth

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

    def link(self, robot: str, domain: int, switched_on: int) -> None:
        """Give the first board its link to ROS. `switched_on` is in ns since 1970."""
        self._library.harness_link(int(self._handles[0]), f"/{robot}".encode(), domain, switched_on)

    def skip(self, nanoseconds: int) -> None:
        """Move the host's clock and not the board's, which loses that link for a moment."""
        self._library.harness_skip(int(self._handles[0]), nanoseconds)

    def spin(self) -> int:
        """One turn of that link. Gives its `Phase`."""
        return int(self._library.harness_spin(int(self._handles[0])))
