"""When the pilot may swim: after a check of the IMU's mounting, and while its sensors are sound."""

import math
from enum import Enum, auto

import numpy as np

from neuromast_core.arrays import Floats
from seamour_gait.joints import FRAME_PERIOD, JOINTS, SHOULDERS
from seamour_gait.method.inertial import GRAVITY, Estimate
from seamour_gait.method.pilot import Pilot
from seamour_gait.method.strokes import Limits

NOD_FRAMES, NOD = 50, 0.15  # and rad, by which the head and the pelvis pitch together
NODDING = np.isin(JOINTS, ("head_pitch", "pelvis_pitch"))
RECOIL = 0.05, 1.5  # of the body for each rad of that, at least and at most
ASKEW = math.radians(35)  # by which gravity or the recoil may be off its axis
LONGEST_WAIT = 2.0  # s after arming for the first readings, since a driver may start late
PRESSURES = 40e3, 2e6  # Pa, between which an absolute pressure is believed
STRONGEST = 35.0, 160.0  # rad/s and m/s², the full scale of an IMU
GLIDE_FRAMES, GLIDE_SPEED = 50, 2.0  # and rad/s


class Stage(Enum):
    WAITING = auto()
    NODDING = auto()
    SWIMMING = auto()
    FAULT = auto()


class Supervisor:
    """One robot, from its arming. A fault is final: it glides, and then rests at neutral."""

    def __init__(self, limits: Limits, timeout: float) -> None:
        """A sensor fails after `timeout` s without a sound reading."""
        self._limits, self._timeout = limits, timeout
        self.stage, self.fault, self._frames = Stage.WAITING, "", 0
        self._readings: dict[str, Floats] = {}
        self._silences = {"imu": 0.0, "pressure": 0.0}
        self._faults = dict.fromkeys(self._silences, "is silent or stale")
        self._angles: Floats = np.zeros(len(JOINTS))
        self._recoil = np.zeros(3)

    def take_imu(self, reading: Floats) -> None:
        """rad/s and m/s² along the body's axes. A real one never gives the same six twice."""
        if not (np.abs(reading) <= np.repeat(STRONGEST, 3)).all() or not reading[3:].any():
            self._faults["imu"] = "gives NaN, or values that no IMU can"
        elif np.array_equal(reading[None], self._readings.get("imu", ())):
            self._faults["imu"] = "repeats one reading"
        else:
            self._take("imu", reading)

    def take_pressure(self, pascals: float) -> None:
        if PRESSURES[0] <= pascals <= PRESSURES[1]:
            self._take("pressure", np.array(pascals))
        else:
            self._faults["pressure"] = (
                "gives NaN, or values that are not an absolute pressure in Pa"
            )

    def step(self, command: Floats, elapsed: float = FRAME_PERIOD) -> Floats:
        """rad, for the next frame. `command` is as a `Pilot`'s, for one robot."""
        self._frames += 1
        for name in self._silences:
            self._silences[name] += elapsed
            if self._silences[name] > (self._timeout if name in self._readings else LONGEST_WAIT):
                self._fail(f"{name} {self._faults[name]}")
        if self.stage == Stage.FAULT:
            return self._glide()
        if len(self._readings) < len(self._silences):
            return self._angles
        readings = self._readings["imu"], self._readings["pressure"]
        if self.stage == Stage.WAITING:
            self._estimate = Estimate(*readings)
            self.stage, self._frames = Stage.NODDING, 0
            self._check_gravity(readings[0][0, 3:])
            return self._angles
        self._estimate.update(*readings, elapsed)
        if self.stage == Stage.NODDING:
            self._angles = self._nod()
        else:
            self._angles = self._pilot.step(command[None])[0]
        return self._angles

    def _take(self, name: str, reading: Floats) -> None:
        self._readings[name], self._silences[name] = reading[None], 0.0
        self._faults[name] = "is silent or stale"

    def _fail(self, fault: str) -> None:
        if self.stage != Stage.FAULT:
            self.stage, self.fault, self._frames = Stage.FAULT, fault, 0

    def _check_gravity(self, force: Floats) -> None:
        strength = float(np.linalg.norm(force))
        if not 0.7 < strength / GRAVITY < 1.3:
            self._fail(f"imu reads {strength:.3g} at rest, where {GRAVITY} m/s² is due")
        elif force[2] < strength * math.cos(ASKEW):
            self._fail(
                f"imu has up along its {_axis(force)}, not +z; level the robot, or set imu_rpy"
            )

    def _nod(self) -> Floats:
        """Gravity cannot show an IMU that faces aft or aside. The body's recoil from a nod does."""
        phase = 2 * math.pi * self._frames / NOD_FRAMES
        # Against the joints' rate, which has no mean, so that a steady turn counts for nothing.
        self._recoil += (
            self._estimate.rates[0] * math.sin(phase) * 4 * FRAME_PERIOD / (math.pi * NOD)
        )
        if self._frames == NOD_FRAMES:
            size = float(np.linalg.norm(self._recoil))
            if not RECOIL[0] < size < RECOIL[1]:
                self._fail(
                    "imu did not feel the nod as it should; free the robot, and check for rad/s"
                )
            elif self._recoil[1] < size * math.cos(ASKEW):
                self._fail(f"imu has left along its {_axis(self._recoil)}, not +y; set imu_rpy")
            else:
                self._pilot, self.stage = Pilot(self._limits, self._estimate), Stage.SWIMMING
        angles: Floats = NODDING * NOD * (1 - math.cos(phase)) / 2
        return angles

    def _glide(self) -> Floats:
        """The foreflippers fold at once, and the rest keep their trim while it slows."""
        reach = np.minimum(self._limits.speed, GLIDE_SPEED) * FRAME_PERIOD
        if self._frames < GLIDE_FRAMES:
            reach[len(SHOULDERS) :] = 0
        self._angles = self._angles - np.clip(self._angles, -reach, reach)
        return self._angles


def _axis(vector: Floats) -> str:
    index = int(np.abs(vector).argmax())
    return "+-"[int(vector[index] < 0)] + "xyz"[index]
