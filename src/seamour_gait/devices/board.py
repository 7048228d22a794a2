"""A PCA9685 as a servo board, on Adafruit's library. Facts are from NXP's datasheet, revision 4."""

import os
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.extras import require
from seamour_gait.joints import FRAME_PERIOD

COUNTS = 4096  # in a frame
AUTO_INCREMENT = 0x20  # in MODE1
ALL_CHANNELS = 0xFA  # ALL_LED_ON_L, the first of four registers that write to every channel
FULL_OFF = 0x10  # in the last of them
LONGEST_PULSE = 0.003  # s


def raspberry_pi_bus() -> Any:
    require("pi", "adafruit_pca9685", "gpiod")
    # Blinka would stop to offer an update of its libraries, and `gait off` must never wait.
    os.environ["BLINKA_SKIP_DEPENDENCY_CHECK"] = "1"
    try:
        import board
        import busio

        return busio.I2C(board.SCL, board.SDA)
    except (AttributeError, ImportError, OSError, RuntimeError, ValueError) as error:
        raise InputError(
            f"cannot open the I²C bus ({str(error).strip().partition(chr(10))[0]}); run this on "
            "the Raspberry Pi, set up by config/pi/set-up, as a user in its group i2c"
        ) from None


class ServoBoard:
    """Any failure of the bus is an OSError, after which the next call sets the chip up afresh."""

    def __init__(
        self,
        bus: Any,
        address: int,
        oscillator_hz: float = 25e6,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._bus, self._address, self._oscillator_hz = bus, address, oscillator_hz
        self._sleep = sleep
        self._chip: Any = None
        self._sent: dict[int, int] = {}

    def send(self, channels: Sequence[int], pulses_us: Floats) -> None:
        chip, self._chip = self._chip or self._open(), None
        counts = np.rint(pulses_us / self._count_us).astype(int).tolist()
        changes = [(c, n) for c, n in zip(channels, counts, strict=True) if self._sent.get(c) != n]
        # The library's duty_cycle rounds down, by up to half a degree.
        for channel, count in changes:
            chip.pwm_regs[channel] = 0, count
        # Also the one sign of a lost board while the pose is held, and of one that lost its power.
        if not chip.mode1_reg & AUTO_INCREMENT:
            raise OSError("the PCA9685 has been reset")
        self._sent.update(changes)
        self._chip = chip

    def turn_off(self) -> None:
        """Whatever was sent before, by this program or another. It may take a frame."""
        chip, self._chip = self._chip or self._open(), None
        if self._sent:
            self._stop_pulses(chip)
        self._chip = chip

    def _open(self) -> Any:
        from adafruit_pca9685 import PCA9685

        try:
            chip = PCA9685(
                self._bus, address=self._address, reference_clock_speed=self._oscillator_hz
            )
            chip.mode1_reg = AUTO_INCREMENT
            self._stop_pulses(chip)  # the library leaves them running, and then sleeps mid-pulse
            chip.frequency = 1 / FRAME_PERIOD
            self._count_us = 1e6 / COUNTS / chip.frequency
        except ValueError as error:  # the library's word for a chip that is absent
            raise OSError(str(error)) from None
        return chip

    def _stop_pulses(self, chip: Any) -> None:
        """The full-off bit can cut a pulse short, which throws a servo against its stop.

        New counts wait for the end of the frame, so they go first.
        """
        with chip.i2c_device as device:
            device.write(bytes([ALL_CHANNELS, 0, 0, 0, 0]))
            self._sleep(FRAME_PERIOD + LONGEST_PULSE)
            device.write(bytes([ALL_CHANNELS + 3, FULL_OFF]))
        self._sent.clear()
