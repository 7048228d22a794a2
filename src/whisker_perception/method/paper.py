"""The estimator of Elshalakani, Muthuramalingam and Brücker: two networks on means and RMS."""

from dataclasses import dataclass

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.networks import Layers, activations
from whisker_perception.method.estimates import FEWEST_SEEN, Estimate
from whisker_perception.method.layout import RATE


@dataclass(frozen=True)
class Design:
    period: int
    """s that one sample of features covers."""
    delays: int
    """Earlier samples that the network sees too."""
    hidden: tuple[int, ...]
    hop: int
    """s between training samples."""

    @property
    def span(self) -> int:
        return self.period * (self.delays + 1)


# For x and y, from section 2.5. Without some overlap, y would have 256 samples to the paper's 432.
DESIGNS = (Design(3, 0, (15, 16), hop=3), Design(5, 4, (29, 13, 18), hop=2))


def features(windows: Floats, design: Design) -> Floats:
    """Equations 3 and 4 over the end of `windows` [batch, samples, whiskers].

    Gives [batch, periods, mean and RMS, whiskers]; NaN where a tip was unseen for a whole period.
    """
    shape = (design.delays + 1, -1, windows.shape[2])
    # One at a time, since windows overlap, and a copy of all is many times the recording.
    return np.array([_mean_and_rms(each[-design.span * RATE :].reshape(shape)) for each in windows])


def _mean_and_rms(periods: Floats) -> Floats:
    seen = np.isfinite(periods).sum(axis=1)
    with np.errstate(invalid="ignore"):
        mean = np.nansum(periods, axis=1) / seen
        rms = np.sqrt(np.nansum((periods - mean[:, None]) ** 2, axis=1) / seen)
    return np.stack([mean, rms], axis=1)


@dataclass(frozen=True)
class Network:
    layers: Layers
    """From features less `centre` to a coordinate in m."""
    centre: Floats
    """The training features' means, which also stand in for a missing whisker."""

    def predict(self, inputs: Floats) -> Floats:
        centred = np.nan_to_num(inputs.reshape(len(inputs), -1) - self.centre)
        return activations(self.layers, centred)[-1][:, 0]


@dataclass(frozen=True)
class PaperEstimator:
    """It has no notion of a free stream, and so always finds a source."""

    networks: tuple[Network, ...]
    """For x and y."""
    variances: Floats
    """m², of their errors in validation. The paper gives no uncertainty."""

    def estimate(self, windows: Floats) -> Estimate:
        position = np.empty((len(windows), 2))
        for axis, (network, design) in enumerate(zip(self.networks, DESIGNS, strict=True)):
            inputs = features(windows, design)
            enough = (np.isfinite(inputs).mean(axis=(2, 3)) >= FEWEST_SEEN).all(axis=1)
            position[:, axis] = np.where(enough, network.predict(inputs), np.nan)
        covariance = np.tile(np.diag(self.variances), (len(windows), 1, 1))
        return Estimate.without_doubt(position, covariance)
