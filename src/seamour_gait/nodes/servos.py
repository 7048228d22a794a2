"""The servo driver: guarded joint angles in, pulses out."""

import time
from contextlib import suppress

import numpy as np

from neuromast.msg import ServoPulses
from neuromast_core.extras import require
from seamour_gait.devices.board import ServoBoard, raspberry_pi_bus
from seamour_gait.devices.modelled_pca9685 import ModelledPCA9685
from seamour_gait.joints import FRAME_PERIOD
from seamour_gait.method.slew import Mode
from seamour_gait.nodes.actuator import Actuator
from seamour_gait.settings import Described, ServoSettings
from tank_trials.graph.health import Health
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import SECOND, stamped


class ServosNode(TrialNode[ServoSettings]):
    """The PCA9685 keeps pulsing when its host stops, so every way out turns it off."""

    supplied: Described

    def setup(self) -> None:
        self._calibration = calibration = self.settings.calibrated(self.backend)
        self.chip: ModelledPCA9685 | None = None
        if self.backend == "sil":
            require("pi")
            oscillator = self.settings.modelled.oscillator_hz or calibration.oscillator_hz
            self.chip = ModelledPCA9685(calibration.address, oscillator)
            self._pulses = self.output("servos/pulses")
            self._shown: list[float] = []
        bus = self.chip or raspberry_pi_bus()
        self._board = ServoBoard(bus, calibration.address, calibration.oscillator_hz)
        self._actuator = Actuator(self, self.robot, self.settings, self.supplied.robot)
        self._health = Health(self)
        self._began: int | None = None
        self._updated = time.monotonic()
        self._fault, self._was_armed = "", False
        self._drive()
        self.follow_time(self._tick, FRAME_PERIOD)

    def reset(self) -> None:
        self._actuator.disarm()

    def close(self) -> None:
        self._actuator.disarm()
        while self._actuator.slew.powered:
            time.sleep(FRAME_PERIOD)
            self._tick(self.now())
        self._show_pulses(self.now())

    def release(self) -> None:
        with suppress(OSError):  # the fault has been reported, and nothing more can be done
            self._board.turn_off()

    def _tick(self, now: int) -> None:
        actuator, before, self._updated = self._actuator, self._updated, time.monotonic()
        self._rehearse_outage(now)
        if self._fault and actuator.armed and not self._was_armed:
            self._fault = ""
            actuator.slew.recover()
        self._was_armed = actuator.armed
        actuator.follow(now, self._updated - before)
        self._drive()
        actuator.publish(now)
        self._show_pulses(now)
        self._health.report(now, self._fault)

    def _drive(self) -> None:
        """After a fault, each frame tries again to turn the outputs off."""
        slew, calibration = self._actuator.slew, self._calibration
        try:
            if slew.powered:
                self._board.send(calibration.channels, calibration.pulses_us(slew.angles))
            else:
                self._board.turn_off()
        except OSError as error:
            if slew.mode != Mode.FAULT:
                self._fault = f"I²C error: {error}; check the board, then disarm and arm"
                slew.fail()
                self._drive()

    def _rehearse_outage(self, now: int) -> None:
        self._began = self._began or now
        if self.chip and (outage := self.settings.modelled.outage):
            self.chip.answering = not outage[0] <= (now - self._began) / SECOND < outage[1]

    def _show_pulses(self, now: int) -> None:
        if self.chip and (widths := self.chip.widths_us()) != self._shown:
            self._shown = widths
            message = ServoPulses(period_us=self.chip.period * 1e6, width_us=np.array(widths, "f4"))
            self._pulses.publish(stamped(message, now))
