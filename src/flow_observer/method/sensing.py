"""Every way of giving the controller its two lateral readings, behind one interface."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from flow_observer.method.aligned import ALIGNED
from flow_observer.method.features import MATCHED
from flow_observer.method.history import History, Status
from flow_observer.method.interfaces import known_interface
from flow_observer.method.networks import Network
from flow_observer.method.ridge import RIDGES
from flow_observer.method.swimmer import Observation, Vectors
from neuromast_core.arrays import Flags, Floats, Ints

OUTPUTS = 4


class Estimate(NamedTuple):
    lateral: Vectors
    """The flow [batch, 2] at the left and right, in the body frame."""
    status: Ints
    """The `Status` of each history."""


class Sensing(Protocol):
    def start(self, batch: int) -> None:
        """Forget the past."""

    def estimate(self, time: float, observation: Observation, measured: Vectors) -> Estimate:
        """At `time` in D/U. Only direct sensing may look at the `measured` lateral flow."""

    def keep(self, rows: Flags) -> None:
        """Drop the other swimmers from the batch."""


@dataclass(frozen=True)
class Instant:
    """Needs no history: the lateral probes themselves, or else the centre reading twice."""

    direct: bool

    def start(self, batch: int) -> None:
        pass

    def estimate(self, time: float, observation: Observation, measured: Vectors) -> Estimate:
        lateral = measured if self.direct else observation.flow[:, None].repeat(2, axis=1)
        sound = np.isfinite(lateral).all(axis=1)
        return Estimate(lateral, np.where(sound, Status.READY, Status.NOT_FINITE))

    def keep(self, rows: Flags) -> None:
        pass


Readout = Callable[[History], Vectors]
"""What to add to the centre flow for the left and right, [batch, 2]."""


class Features(Protocol):
    @property
    def size(self) -> int: ...

    def __call__(self, history: History) -> Floats:
        """[batch, size], in float32."""


FEATURES: dict[str, Features] = {**MATCHED, "best": ALIGNED}


@dataclass(frozen=True)
class Learned:
    features: Features
    network: Network

    def __call__(self, history: History) -> Vectors:
        return self.network(self.features(history)).view(np.complex64)


class Observer:
    """Virtual lateral sensors. After a fault they read only the samples that have come since."""

    def __init__(self, readout: Readout) -> None:
        self._readout = readout

    def start(self, batch: int) -> None:
        self._history = History(batch)

    def estimate(self, time: float, observation: Observation, measured: Vectors) -> Estimate:
        history = self._history
        history.push(time, observation)
        return Estimate(observation.flow[:, None] + self._readout(history), history.status.copy())

    def keep(self, rows: Flags) -> None:
        self._history.keep(rows)


def load_sensing(name: str, models: Path | None = None) -> Sensing:
    """One of `INTERFACES`, with its network from a folder of `wake train` or else as shipped."""
    if features := FEATURES.get(known_interface(name)):
        return Observer(Learned(features, Network.load(name, models, features.size, OUTPUTS)))
    if name in RIDGES:
        return Observer(RIDGES[name])
    return Instant(direct=name == "direct")
