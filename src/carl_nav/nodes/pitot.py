"""Raw pressures in; dynamic pressure, speed and depth out."""

from collections import deque
from typing import Any

import numpy as np

from carl_nav.navigator import STATUS_PERIOD
from carl_nav.pitot import SENSORS, Pitot, PitotSettings, Reading, pitot_speed
from neuromast.msg import PitotReading
from tank_trials.graph.health import Health
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import nanoseconds, stamp_of

MOST_SAMPLES = 100  # kept while wall contact, which closes each step, is silent
# The operator's tare acts this long after its stamp, so at the same step however late it arrives.
TARE_DELAY = nanoseconds(0.3)


class PitotNode(TrialNode[PitotSettings]):
    def setup(self) -> None:
        self._readings = self.output("pitot")
        self._health = Health(self)
        self.join({"pressures": self._on_pressures, "wall_contact": self._on_contact})
        self.listen("tare", lambda tare: self._tares.append(stamp_of(tare) + TARE_DELAY))

    def reset(self) -> None:
        self._pitot = Pitot(self.settings, batch=1, step=STATUS_PERIOD)
        self._samples: deque[Any] = deque(maxlen=MOST_SAMPLES)
        self._tares: deque[int] = deque(maxlen=MOST_SAMPLES)
        self._asked = False

    def _on_pressures(self, message: Any) -> None:
        self._samples.append((message.exposed, message.shielded))

    def _on_contact(self, contact: Any) -> None:
        while self._tares and self._tares[0] <= stamp_of(contact):
            self._tares.popleft()
            self._pitot.offer_tare()
            self._asked = True
        samples = np.array(self._samples or [np.nan] * len(SENSORS), float)
        self._samples.clear()
        reading = self._pitot.update(
            samples.reshape(-1, 1, len(SENSORS)),
            np.array([contact.touching]),
            np.array([contact.thrusting]),
        )
        if reading is None:
            return
        self._readings.publish(
            PitotReading(
                header=contact.header,
                dynamic_pressure=reading.dynamic_pressure[0],
                speed=pitot_speed(reading.dynamic_pressure[0], self.settings),
                tare=reading.tare[0],
                depth=float(reading.depth[0]),
            )
        )
        self._health.report(stamp_of(contact), _faults(reading), news=self._answer())

    def _answer(self) -> str:
        """To the operator's tare, once it is known."""
        taken = self._pitot.just_tared[0]
        if not self._asked or (self._pitot.offer_stands and not taken):
            return ""
        self._asked = False
        return "tare taken" if taken else "tare NOT taken, since its motors ran; disarm it first"


def _faults(reading: Reading) -> str:
    faults = [
        f"the {SENSORS[sensor]} sensor is {kind}"
        for kind, flags in (("dead", reading.dead), ("stuck", reading.stuck))
        for sensor in np.flatnonzero(flags)
    ]
    if not faults and np.isnan(reading.tare).any():
        return "no tare yet: the robot has not rested in the water"
    return "; ".join(faults)
