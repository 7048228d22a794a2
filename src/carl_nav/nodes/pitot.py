"""Raw pressures in; dynamic pressure, speed and depth out."""

from collections import deque
from typing import Any

import numpy as np
from sensor_msgs.msg import FluidPressure

from carl_nav.method.navigator import STATUS_PERIOD
from carl_nav.method.pitot import SENSORS, Pitot, PitotSettings, Probe, Reading, pitot_speed
from carl_nav.nodes.pressure_topics import PressureTopics
from neuromast.msg import PitotReading, WallContact
from tank_trials.graph.health import Health
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import from_time, nanoseconds, stamp_of
from tank_trials.graph.wiring import ANY_PUBLISHER

STEP = nanoseconds(STATUS_PERIOD)
MOST_SAMPLES = 100  # kept while wall contact, which closes each step, is silent
# The operator's tare acts this long after its stamp, so at the same step however late it arrives.
TARE_DELAY = nanoseconds(0.3)


class PitotNode(TrialNode[PitotSettings]):
    """Wall contact closes each step, and tells when the robot rests.

    With pressures alone, their stamps close the steps. The water is then taken to be still only
    at the start, unless a `tare` is given, and whenever the operator says so.
    """

    tunable = (*Probe.model_fields, "tare_tolerance", "drift_allowance")

    def setup(self) -> None:
        self._readings = self.output("pitot")
        self._health = Health(self)
        inputs: dict[str, Any] = {"pressures": self._on_pressures}
        if self.full_topic("wall_contact") in self.assignment.topics:  # not on another robot
            inputs["wall_contact"] = self._on_contact
        self._by_contact = "wall_contact" in inputs and self.assignment.mode != "alone"
        inlets = self.join(inputs, optional=["wall_contact"])
        self.listen("tare", lambda tare: self._tares.append(stamp_of(tare) + TARE_DELAY))
        if self.assignment.mode == "alone":
            whole = self.resolve_topic_name("pressures")  # as from a bridge, which hears them too
            gathering = PressureTopics(
                self, lambda m: None if self.count_publishers(whole) else inlets["pressures"](m)
            )
            for topic, handler in gathering.handlers.items():
                self.create_subscription(FluidPressure, topic, handler, ANY_PUBLISHER)

    def reset(self) -> None:
        self._pitot = Pitot(self.settings, batch=1, step=STATUS_PERIOD)
        self._samples: deque[Any] = deque(maxlen=MOST_SAMPLES)
        self._tares: deque[int] = deque(maxlen=MOST_SAMPLES)
        self._asked, self._tared = False, self.settings.tare is not None
        self._header: Any = None

    def adopt(self, settings: PitotSettings) -> None:
        super().adopt(settings)
        self._pitot.settings = settings

    def _on_pressures(self, message: Any) -> None:
        if not self._by_contact:
            last, self._header = self._header, message.header
            if last and ends_step(from_time(last.stamp), stamp_of(message)):
                self._close_step(
                    WallContact(header=last, thrusting=self._tared and not self._asked)
                )
        self._samples.append((message.exposed, message.shielded))

    def _on_contact(self, contact: Any) -> None:
        if not self._by_contact:
            self._by_contact, self._pitot = True, Pitot(self.settings, 1, STATUS_PERIOD)
        self._close_step(contact)

    def _close_step(self, contact: Any) -> None:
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
        self._tared = True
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


def ends_step(stamp: int, following: int) -> bool:
    """Whether a sample is the last of its step."""
    return (stamp - 1) // STEP != (following - 1) // STEP


def _faults(reading: Reading) -> str:
    faults = [
        f"the {SENSORS[sensor]} sensor is {kind}"
        for kind, flags in (("dead", reading.dead), ("stuck", reading.stuck))
        for sensor in np.flatnonzero(flags)
    ]
    if not faults and np.isnan(reading.tare).any():
        return "no tare yet: the robot has not rested in the water"
    return "; ".join(faults)
