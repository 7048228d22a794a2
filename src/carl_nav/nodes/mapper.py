"""In the navigator's place while the board steers: readings in, sources out."""

from collections import deque
from statistics import fmean
from typing import Any

import numpy as np

from carl_nav.method.navigator import STATUS_PERIOD, NavigatorSettings
from carl_nav.method.survey.mapping import Mapper
from carl_nav.method.survey.pilot import Senses
from carl_nav.nodes.survey import MOST_SAMPLES, sources_message
from neuromast_core.tank import Tank
from tank_trials.graph.assignment import InTank
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import SECOND, nanoseconds, stamp_of


class MapperNode(TrialNode[NavigatorSettings]):
    """Without `navigator.survey.release` it cannot place anything, and says nothing."""

    supplied: InTank

    def setup(self) -> None:
        self._sources = self.output("sources")
        if self.settings.survey.release and self.settings.spacing:
            self.join(
                {
                    "imu": lambda imu: self._rates.append(imu.angular_velocity.z),
                    "board/status": lambda status: self._swims.append(status.velocity),
                    "wall_contact": lambda contact: self._contacts.append(contact),
                    "pitot": self._on_reading,
                }
            )

    def reset(self) -> None:
        self._rates: deque[float] = deque(maxlen=MOST_SAMPLES)
        self._swims: deque[Any] = deque(maxlen=MOST_SAMPLES)
        self._contacts: deque[Any] = deque(maxlen=MOST_SAMPLES)
        self._mapper: Mapper | None = None
        self._next_step, self._reported = 0, -1

    def _on_reading(self, reading: Any) -> None:
        stamp, settings = stamp_of(reading), self.settings
        if stamp < self._next_step or not (self._rates and self._swims and self._contacts):
            return
        self._next_step = stamp + nanoseconds(settings.period - STATUS_PERIOD / 2)
        release = np.array([settings.survey.release])
        mapper = self._mapper = self._mapper or Mapper(settings, Tank(self.supplied.tank), release)
        senses = Senses(
            stamp / SECOND,
            reading.dynamic_pressure[None],
            np.array([reading.depth]),
            np.array([self._contacts[-1].touching]),
            np.array([self._contacts[-1].normal_bearing]),
            np.array([fmean(contact.thrusting for contact in self._contacts)]),
            np.array([fmean(self._rates)]),
        )
        mapper.follow(senses, np.mean(self._swims, axis=0, dtype=float)[None])
        for heard in (self._rates, self._swims, self._contacts):
            heard.clear()
        if stamp // SECOND != self._reported:
            self._reported = stamp // SECOND
            self._sources.publish(sources_message(mapper, stamp))
