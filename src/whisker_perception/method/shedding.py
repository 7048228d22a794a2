"""The stream's speed from the shedding frequency, which is in proportion to it."""

from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from neuromast_core.arrays import Floats
from whisker_perception.method.layout import ALONG_TIME, RATE
from whisker_perception.method.resampling import resampled
from whisker_perception.method.spectra import COARSE_RATE, coarsened

POINTS = 2048  # of the transform: a window, and as much again of zeros
FREQUENCIES = np.fft.rfftfreq(POINTS, 1 / COARSE_RATE)
SEARCHED, SURROUNDING = 2.5, 1.5  # factors to each side: of the usual frequency, and of a peak
PROMINENCE = 10.0  # of a peak, over the median power around it
SIGNIFICANT, LEAST_CHANGE = 3.0, 0.01  # standard deviations, and as a share of the speed
SWING_POWER = 1.5  # of the speed. Drag goes as its square, but a whisker then lags more


class Shedding(NamedTuple):
    frequency: float
    """Hz, in training."""
    scatter: float
    """Of its logarithm between whole windows, RMS."""
    clear: float
    """The share of those windows in which it stood out."""

    @classmethod
    def of(cls, windows: Iterable[Floats], near: float) -> "Shedding":
        """Without a clear peak in most of the windows, no change of speed will be believed."""
        peaks = np.log([peak_frequency(each, near) for each in windows])
        clear = float(np.isfinite(peaks).mean())
        if clear < 0.5:
            return cls(near, 1.0, clear)
        usual = np.nanmedian(peaks)
        scatter = np.nanquantile(np.abs(peaks - usual), 0.9) / NormalDist().inv_cdf(0.95)
        return cls(float(np.exp(usual)), float(scatter), clear)

    def speed(self, deflection: Floats) -> float | None:
        """Over that of training: exactly 1, unless `deflection` clearly shows otherwise.

        None if a whole window lacks the peak that every wake in training had.
        """
        ratio = peak_frequency(deflection, self.frequency) / self.frequency
        if np.isnan(ratio):
            return None if self.clear == 1 and len(deflection) >= ALONG_TIME * RATE else 1.0
        # The error of a tone's frequency falls as the 3/2 power of the time (Cramér and Rao).
        doubt = self.scatter * (ALONG_TIME * RATE / len(deflection)) ** 1.5
        return ratio if abs(np.log(ratio)) > max(SIGNIFICANT * doubt, LEAST_CHANGE) else 1.0


def peak_frequency(deflection: Floats, near: float) -> float:
    """Hz, of the rates of `deflection` [samples, whiskers]. NaN if no peak stands out."""
    rates = np.nan_to_num(np.diff(coarsened(deflection)))
    power = (np.abs(np.fft.rfft(rates * np.hanning(rates.shape[1]), POINTS)) ** 2).sum(axis=0)
    searched = _around(near, SEARCHED)
    top = searched.start + int(power[searched].argmax())
    before, peak, after = power[top - 1 : top + 2]
    ground = np.median(power[_around(FREQUENCIES[top], SURROUNDING)])
    if peak <= max(PROMINENCE * ground, before, after):
        return np.nan
    low, high = np.log([before / peak, after / peak])  # a parabola through the three
    return float(FREQUENCIES[top] + FREQUENCIES[1] * (low - high) / (low + high) / 2)


def at_usual_speed(deflection: Floats, speed: float) -> Floats:
    """A wake keeps its shape, while it passes faster and swings the whiskers further."""
    time = np.arange(len(deflection)) * speed / RATE
    return resampled(time, deflection / speed**SWING_POWER, range(int(time[-1] * RATE)))


def _around(frequency: float, factor: float) -> slice:
    return slice(*np.searchsorted(FREQUENCIES, [frequency / factor, frequency * factor]))
