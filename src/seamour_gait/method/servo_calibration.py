"""What pulse turns each servo to what angle. No datasheet says, so the user measures it."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError, unknown
from neuromast_core.parameters import Parameters
from seamour_gait.joints import JOINTS
from seamour_gait.method.stored import Stored
from seamour_gait.method.strokes import Limits

CHANNELS = 16
DEFAULT_ADDRESS = 0x40
MODELLED = "modelled"
SHORTEST_US, LONGEST_US = 400, 2600

Pulse = Annotated[float, Field(ge=SHORTEST_US, le=LONGEST_US)]


class Servo(Parameters):
    channel: int = Field(ge=0, lt=CHANNELS)
    """Of the PCA9685."""
    neutral_us: Pulse
    """The pulse that puts the joint at zero."""
    us_per_deg: float = Field(ge=-50, le=50)
    """Negative if a longer pulse turns the joint the negative way."""
    min_us: Pulse
    """The shortest pulse that is ever sent."""
    max_us: Pulse
    """The longest."""
    max_speed_deg_s: float = Field(ge=10, le=2000)
    """Under load."""

    @model_validator(mode="after")
    def _has_travel(self) -> Self:
        if not self.min_us <= self.neutral_us <= self.max_us:
            raise InputError("neutral_us must lie from min_us to max_us")
        if abs(self.us_per_deg) < 1:
            raise InputError(f"us_per_deg is about 10 for most servos, not {self.us_per_deg:g}")
        return self


class ServoCalibration(Stored):
    kind = "servo calibration"
    folder = "servos"

    modelled: bool = False
    """Whether the figures are made up for `sil`. Hardware refuses them."""
    address: int = Field(DEFAULT_ADDRESS, ge=0x40, le=0x7F)
    """Of the PCA9685 on the I²C bus."""
    oscillator_hz: float = Field(ge=20e6, le=30e6)
    """Nominally 25 MHz, but chips are up to 10% off, and their pulses with them."""
    servos: dict[str, Servo]
    """By joint; all 14."""

    @property
    def channels(self) -> list[int]:
        """In the order of `JOINTS`."""
        return [self.servos[joint].channel for joint in JOINTS]

    @property
    def limits(self) -> Limits:
        ends = [self.angles(self._column(end)) for end in ("min_us", "max_us")]
        speed = np.radians(self._column("max_speed_deg_s"))
        return Limits(np.minimum(*ends), np.maximum(*ends), speed)

    def pulses_us(self, angles: Floats) -> Floats:
        """For angles in rad, in the order of `JOINTS`."""
        pulses = self._column("neutral_us") + self._column("us_per_deg") * np.degrees(angles)
        return np.clip(pulses, self._column("min_us"), self._column("max_us"))

    def angles(self, pulses_us: Floats) -> Floats:
        """rad."""
        return np.radians((pulses_us - self._column("neutral_us")) / self._column("us_per_deg"))

    def _column(self, name: str) -> Floats:
        return np.array([getattr(self.servos[joint], name) for joint in JOINTS])

    @model_validator(mode="after")
    def _has_each_joint_once(self) -> Self:
        owners: dict[int, str] = {}
        for joint, servo in self.servos.items():
            if joint not in JOINTS:
                raise InputError(f"servos: {unknown('joint', joint, JOINTS)}")
            if (owner := owners.setdefault(servo.channel, joint)) != joint:
                raise InputError(f"servos: {owner} and {joint} are both on channel {servo.channel}")
        if missing := [joint for joint in JOINTS if joint not in self.servos]:
            raise InputError(f"servos: {', '.join(missing)}: no calibration; measure and add each")
        return self
