"""Offsets and noise of pressure sensors, at rest and while swimming."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from carl_nav.method.pitot import PAIRS, SENSORS
from carl_nav.method.scores import MAD_TO_RMS
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError

SHORTEST = 5.0  # s
FEWEST_SAMPLES = 30
LARGEST_WANDER = 10.0  # Pa RMS from second to second beyond noise: a millimetre of depth
LARGEST_DRIFT = 5.0  # Pa/s
NOISIEST = 20.0  # Pa RMS; the MS5803-02BA gives 13 at its lowest resolution
SAME_SENSORS = 100.0  # Pa that a tare may move: the MS5803's stability over a year
OUTLIER, MOST_OUTLIERS = 5, 0.003  # SD, and the share beyond it; Gaussian noise has 6 in 10⁷


@dataclass(frozen=True)
class Rest:
    """One sensor in still water."""

    mean_pa: float
    noise_pa: float
    """RMS about the mean, drift included."""
    drift_pa_s: float


def at_rest(name: str, time: Floats, pressure: Floats) -> Rest:
    """From its readings in Pa at times in s. Refuses those of a sensor that moved."""
    read = np.isfinite(pressure)
    time, pressure = time[read], pressure[read]
    if len(time) < FEWEST_SAMPLES or np.ptp(time) < SHORTEST:
        raise InputError(
            f"sensor {name} needs {FEWEST_SAMPLES} readings over {SHORTEST:g} s, and has "
            f"{len(time)} over {np.ptp(time) if len(time) else 0:.3g} s"
        )
    if not np.ptp(pressure):
        raise InputError(f"sensor {name} is stuck at {pressure[0]:,.0f} Pa")
    time = time - time.min()
    drift, start = np.polyfit(time, pressure, 1)
    # Noise averages out within a second, and motion does not.
    _, second, counts = np.unique(time.astype(int), return_inverse=True, return_counts=True)
    wander = np.bincount(second, pressure - start - drift * time) / counts
    white = np.diff(pressure).std() / np.sqrt(2)
    allowed = np.hypot(LARGEST_WANDER, 3 * white * np.sqrt(np.mean(1 / counts)))
    if wander.std() > allowed or abs(drift) > LARGEST_DRIFT + allowed / np.ptp(time):
        raise InputError(
            f"the robot or the water was moving: sensor {name} went over {np.ptp(pressure):,.0f} "
            "Pa; hold it still, or choose a quiet part with --start and --end"
        )
    return Rest(float(pressure.mean()), float(pressure.std()), float(drift))


def tare_of(sensors: Mapping[str, Rest]) -> list[float]:
    """Pa by pair, from all of CARL's `SENSORS`."""
    name, worst = max(sensors.items(), key=lambda item: item[1].noise_pa)
    if worst.noise_pa > NOISIEST:
        raise InputError(
            f"the robot or the water was moving, or sensor {name} is faulty: it has "
            f"{worst.noise_pa:.0f} Pa of noise, where one at rest has under {NOISIEST:g}"
        )
    means = np.array([sensors[name].mean_pa for name in SENSORS])
    return [round(float(tare), 2) for tare in means[: len(PAIRS)] - means[len(PAIRS) :]]


def tare_change(tare: Floats, earlier: Floats) -> str:
    """Evidence that two tares are not of the same sensors, if there is any."""
    change = np.nan_to_num(np.abs(tare - earlier))
    if change.max() <= SAME_SENSORS:
        return ""
    return f"the tare of the {PAIRS[change.argmax()]} pair has moved by {change.max():.0f} Pa"


def swimming_noise(dynamic_pressure: Floats) -> float:
    """Pa RMS of one pair's ΔP, from readings [samples, 4] taken while swimming in open water."""
    if len(dynamic_pressure) < 10 * FEWEST_SAMPLES:
        raise InputError(
            f"the robot swam for {len(dynamic_pressure)} readings, and {10 * FEWEST_SAMPLES} are "
            "needed; arm it, and let it swim for a minute"
        )
    if (silent := np.isnan(dynamic_pressure).mean(axis=0) > 0.5).any():
        raise InputError(f"the {PAIRS[silent.argmax()]} pair gave no readings; mend it first")
    values = np.abs(dynamic_pressure[np.isfinite(dynamic_pressure)])
    beyond = np.mean(values > OUTLIER * MAD_TO_RMS * np.median(values))
    if beyond > MOST_OUTLIERS:
        raise InputError(
            f"the jets seem to be on: {beyond:.1%} of readings are far beyond the noise, up to "
            f"{values.max():.0f} Pa; turn them off and let the water settle"
        )
    return float(np.sqrt(np.mean(values**2)))
