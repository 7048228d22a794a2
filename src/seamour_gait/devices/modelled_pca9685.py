"""A PCA9685 at the level of its registers, behind the interface of `busio.I2C`.

It follows NXP's datasheet, revision 4. New counts take effect with the next frame. The full-off bit
and sleep act at once, as users report, and so can cut a pulse short.
"""

import errno
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from seamour_gait.method.servo_calibration import CHANNELS

MODE1, MODE2, LED0, ALL_LED, PRE_SCALE = 0x00, 0x01, 0x06, 0xFA, 0xFE
RESTART, AUTO_INCREMENT, SLEEP, ALL_CALL = 0x80, 0x20, 0x10, 0x01
FULL = 0x1000  # in a channel's ON or OFF count
COUNTS = 4096
LOWEST_PRESCALE = 3
FRAMES_KEPT = 1000


class ModelledPCA9685:
    def __init__(
        self, address: int, oscillator_hz: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._address, self._oscillator_hz, self._clock = address, oscillator_hz, clock
        self.answering = True
        self.frames: deque[list[float]] = deque(maxlen=FRAMES_KEPT)
        """µs for which each channel was high, in each frame that has ended."""
        self.power_on()

    def power_on(self) -> None:
        self.registers = bytearray(256)
        self.registers[MODE1], self.registers[MODE2] = SLEEP | ALL_CALL, 0x04
        self.registers[PRE_SCALE] = 30
        self.registers[LED0 + 3 : LED0 + 4 * CHANNELS : 4] = [FULL >> 8] * CHANNELS
        self._pointer = 0
        self._begin_frame(self._clock())

    @property
    def period(self) -> float:
        """s."""
        return COUNTS * (self.registers[PRE_SCALE] + 1) / self._oscillator_hz

    def widths_us(self) -> list[float]:
        """Of this frame's pulses, by channel."""
        self._run()
        return self._widths_us()

    def try_lock(self) -> bool:
        return True

    def unlock(self) -> None:
        """Only one program is on this bus."""

    def writeto(self, address: int, buffer: Any, *, start: int = 0, end: int | None = None) -> None:
        self._acknowledge(address)
        if data := bytes(buffer[start:end]):
            self._run()
            self._pointer = data[0]
            for byte in data[1:]:
                self._store(self._next_register(), byte)
            # Outputs change at the bus's STOP.
            into_frame = self._clock() - self._frame_start
            for channel in range(CHANNELS):
                if self._is_off(channel):
                    rise, fall = self._edges[channel]
                    self._edges[channel] = rise, min(fall, max(into_frame, rise))

    def readfrom_into(
        self, address: int, buffer: Any, *, start: int = 0, end: int | None = None
    ) -> None:
        self._acknowledge(address)
        for index in range(start, len(buffer) if end is None else end):
            buffer[index] = self.registers[self._next_register()]

    def writeto_then_readfrom(self, address: int, sent: Any, received: Any, **spans: Any) -> None:
        self.writeto(address, sent, start=spans["out_start"], end=spans["out_end"])
        self.readfrom_into(address, received, start=spans["in_start"], end=spans["in_end"])

    def _acknowledge(self, address: int) -> None:
        if address != self._address or not self.answering:
            raise OSError(errno.EIO, "the chip did not acknowledge")

    def _next_register(self) -> int:
        register = self._pointer
        if self.registers[MODE1] & AUTO_INCREMENT:
            self._pointer = 0 if register in (LED0 + 4 * CHANNELS - 1, PRE_SCALE) else register + 1
        return register

    def _store(self, register: int, byte: int) -> None:
        if ALL_LED <= register < PRE_SCALE:
            self.registers[LED0 + register - ALL_LED : LED0 + 4 * CHANNELS : 4] = [byte] * CHANNELS
        elif register != PRE_SCALE:
            self.registers[register] = byte & ~RESTART if register == MODE1 else byte
        elif self.registers[MODE1] & SLEEP:
            self.registers[PRE_SCALE] = max(byte, LOWEST_PRESCALE)

    def _counts(self, channel: int) -> tuple[int, int]:
        on_low, on_high, off_low, off_high = self.registers[LED0 + 4 * channel :][:4]
        return on_high << 8 | on_low, off_high << 8 | off_low

    def _is_off(self, channel: int) -> bool:
        full_off = self.registers[LED0 + 4 * channel + 3] << 8 & FULL
        return bool(full_off or self.registers[MODE1] & SLEEP)

    def _run(self) -> None:
        while self._clock() >= (end := self._frame_start + self.period):
            self.frames.append(self._widths_us())
            self._begin_frame(end)

    def _begin_frame(self, start: float) -> None:
        self._frame_start, count = start, self.period / COUNTS
        self._edges: list[tuple[float, float]] = []  # s into the frame
        for channel in range(CHANNELS):
            on, off = self._counts(channel)
            high = 0 if self._is_off(channel) else COUNTS if on & FULL else (off - on) % COUNTS
            self._edges.append((on % COUNTS * count, (on % COUNTS + high) * count))

    def _widths_us(self) -> list[float]:
        return [1e6 * (fall - rise) for rise, fall in self._edges]
