"""Our estimator: what the whiskers feel is mapped over the source's position, and then inverted."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from neuromast_core.arrays import Floats, Ints
from neuromast_core.threads import one_thread
from whisker_perception.method.estimates import FEWEST_SEEN, Doubt, Estimate
from whisker_perception.method.layout import ACROSS_TIME, RATE, WHISKERS
from whisker_perception.method.likelihood import (
    PATTERNS,
    SignatureLikelihood,
    SpectralLikelihood,
    Spread,
)
from whisker_perception.method.matrices import exponential, log_determinant, logarithm, unflattened
from whisker_perception.method.shedding import Shedding, at_usual_speed
from whisker_perception.method.spectra import FINE_BANDS, Blocks, band_edges, blocks_of, signature
from whisker_perception.method.surfaces import Surface

COLUMNS, COARSE_ROWS, FINE_ROWS = 73, 14, 48  # hypotheses across, and along for x and for y
MARGIN = 0.04  # of the sites' extent, by which the hypotheses reach beyond them
SPECTRAL_WEIGHT, SIGNATURE_WEIGHT = 0.15, 0.25  # of the log-likelihoods, which share their data
SHIFTS = np.arange(-3, 4)  # columns by which the track of x may be off as a whole
SHIFT_WIDTH = 0.7  # columns RMS
TRACK_DEGREE = 2  # of the polynomial in time that is that track
USUALLY_SEEN = 0.75  # of a window's blocks, for a feature to be used
OFF_SPEED = np.array([0.12, 0.2])  # RMS error of x and of y, over y, for each unit of log speed
# The mean square of the whitened errors that is still familiar. It grows with the number of
# independent blocks, since averaging removes their scatter and leaves the map's own faults.
FAMILIAR, FAMILIAR_GROWTH = 1.75, 0.125


@dataclass(frozen=True, eq=False)
class WakeMap:
    """All that training finds. Matrices are `flattened`, and lengths at the tips are in mm."""

    sites: Floats
    """m, [sites, 2], where the source stood."""
    shedding_bin: int
    shedding: Shedding
    means: Surface
    covariances: tuple[Surface, ...]
    """The `logarithm` of each that `SpectralLikelihood` takes, at `references`."""
    references: Floats
    free_stream: Floats
    """The same covariances with no source."""
    surge: Floats
    """How the whiskers' means move together when the stream's speed drifts, RMS."""
    signatures: Surface
    scatter: Floats
    """The covariance of one block's signature."""
    misfit: Floats
    """That of the error of `signatures` between the sites."""
    widening: Floats
    """Of the variances of x and y, such that the 90% region holds 90%."""
    threshold: float
    """The log-likelihood by which a source must beat the free stream."""
    leniency: float = 1.0
    """A factor on `FAMILIAR`, for a map whose sites are too far apart to meet it."""


class BestEstimator:
    def __init__(self, wake_map: WakeMap) -> None:
        self.map = wake_map
        sites = wake_map.sites
        self._columns = _beyond(sites[:, 0], COLUMNS)
        coarse, self._rows = (
            np.exp(_beyond(np.log(sites[:, 1]), count)) for count in (COARSE_ROWS, FINE_ROWS)
        )
        self._row_prior, grid = np.log(coarse), (self._columns, coarse, sites)
        # The last hypothesis is the free stream.
        means = np.pad(wake_map.means.on_grid(*grid), ((0, 1), (0, 0)))
        spreads = _spreads(wake_map, [each.on_grid(*grid) for each in wake_map.covariances])
        edges = band_edges(FINE_BANDS, wake_map.shedding_bin)
        self._spectral = SpectralLikelihood(means, spreads, edges)
        surge = np.pad(wake_map.surge, (0, len(wake_map.misfit) - len(wake_map.surge)))
        self._misfit = wake_map.misfit + np.outer(surge, surge)
        self._signature = SignatureLikelihood(
            wake_map.signatures.on_grid(*grid), wake_map.scatter + self._misfit
        )
        expected = wake_map.signatures.on_grid(self._columns, self._rows, sites)
        self._signatures = expected.reshape(COLUMNS, -1)
        self._whitening = lru_cache(PATTERNS)(self._decorrelated)

    def estimate(self, windows: Floats) -> Estimate:
        moments, wake = np.full((len(windows), 2, 2), np.nan), np.zeros(len(windows), bool)
        strangeness, at_edge = np.zeros(len(windows)), np.zeros(len(windows), bool)
        for index, window in enumerate(windows):
            if found := self._locate(window):
                moments[index], wake[index], strangeness[index], at_edge[index] = found
        doubt = np.full(len(windows), Doubt.NONE)
        doubt[wake & at_edge] = Doubt.OUT_OF_RANGE
        doubt[wake & (strangeness > 1)] = Doubt.UNFAMILIAR
        placed = wake & (doubt == Doubt.NONE)
        covariance = moments[..., 1, None] * np.eye(2)
        return Estimate(moments[..., 0], covariance, placed, doubt, strangeness)

    def evidence(self, blocks: Blocks) -> Floats:
        """The log-likelihood by which a source beats the free stream, in each block."""
        return _evidence(self._spectral.of(blocks))

    def _locate(self, window: Floats) -> tuple[Floats, bool, float, bool] | None:
        """The mean and variance of x and of y; whether the last block is of a wake; how strange
        the window is; and whether the source is at the edge of the hypotheses."""
        blocks, usable = _usable_blocks(window)
        if len(window) // RATE - ACROSS_TIME not in usable:
            return None
        fits, features = self._spectral.of(blocks), signature(blocks, self.map.shedding_bin)
        weights = SPECTRAL_WEIGHT * fits[:, :-1] + SIGNATURE_WEIGHT * self._signature.of(features)
        weights = weights.reshape(len(fits), COLUMNS, -1) + self._row_prior
        across = _moments(self._columns, _likelihoods(weights).sum(axis=2))
        felt = _evidence(fits) > self.map.threshold
        alike = felt == felt[-1]  # blocks from before the source came say nothing of it
        features, track = features[alike], _track(usable[alike], across[alike, 0])

        recent = window[usable[alike][0] * RATE :]
        speed = self.map.shedding.speed(recent) if felt[-1] else 1.0
        # A faster stream's own eddies can be as strong as a far wake, but they have no beat.
        wake = bool(felt[-1]) and speed is not None
        speed = speed or 1.0
        if speed != 1:
            features = self._features_at_usual_speed(recent, speed)
            if not len(features):
                return None
        chances, strangeness = self._distance(features, track)
        within = self._columns[1] < across[-1, 0] < self._columns[-2]
        at_edge = not (within and 0 < chances.argmax() < FINE_ROWS - 1)
        moments = np.array([across[-1], _moments(self._rows, chances)])
        moments[:, 1] *= self.map.widening
        moments[:, 1] += (OFF_SPEED * np.log(speed) * moments[1, 0]) ** 2
        return moments, wake, strangeness, at_edge

    def _features_at_usual_speed(self, deflection: Floats, speed: float) -> Floats:
        """Without the means, since the rest positions may be of either speed."""
        corrected = at_usual_speed(deflection, speed)
        if len(corrected) < ACROSS_TIME * RATE:
            return np.empty(0)
        blocks, _ = _usable_blocks(corrected)
        features = signature(blocks, self.map.shedding_bin)
        features[:, :WHISKERS] = np.nan
        return features

    def _distance(self, features: Floats, track: Floats) -> tuple[Floats, float]:
        """How likely the mean signature is along the track at each distance, and how strange."""
        used = np.isfinite(features).mean(axis=0) >= USUALLY_SEEN
        used |= np.isfinite(features[-1]) & ~used.any()
        # Each block is shared between the two columns that it lies between.
        place = np.interp(track, self._columns, np.arange(COLUMNS))
        shifted = np.clip(place + SHIFTS[:, None], 0, COLUMNS - 1)
        dwell = np.maximum(1 - np.abs(shifted[..., None] - np.arange(COLUMNS)), 0).mean(axis=1)
        near = slice(int(shifted.min()), int(shifted.max()) + 2)
        expected = (dwell[:, near] @ self._signatures[near]).reshape(-1, len(used))[:, used]

        whitening, scatter_share = self._whitening(used.tobytes())
        independent = 1 + (len(features) - 1) / ACROSS_TIME
        errors = (expected - np.nanmean(features[:, used], axis=0)) @ whitening
        cost = errors**2 @ (1 / (1 - scatter_share + scatter_share / independent))
        cost = cost.reshape(len(SHIFTS), -1)
        weights = np.log(self._rows) - (cost + (SHIFTS[:, None] / SHIFT_WIDTH) ** 2) / 2
        familiar = self.map.leniency * (FAMILIAR + FAMILIAR_GROWTH * independent)
        return _likelihoods(weights).sum(axis=0), cost.min() / used.sum() / familiar

    @one_thread()  # these are kept, so they must not depend on who asks first
    def _decorrelated(self, pattern: bytes) -> tuple[Floats, Floats]:
        """Axes along which scatter and misfit are both diagonal and sum to 1; scatter's share."""
        used = np.ix_(*[np.frombuffer(pattern, bool)] * 2)
        scatter = self.map.scatter[used]
        whitening = np.linalg.inv(np.linalg.cholesky(scatter + self._misfit[used])).T
        shares, axes = np.linalg.eigh(whitening.T @ scatter @ whitening)
        return whitening @ axes, shares


def _spreads(wake_map: WakeMap, logarithms: list[Floats]) -> list[Spread]:
    """From each band's logarithms on the grid, with the free stream's after them."""
    references, free = unflattened(wake_map.references), unflattened(wake_map.free_stream)
    level = np.concatenate([exponential(logarithms[0], references[0]), free[:1]]).real
    spreads = [Spread.of(level + np.outer(wake_map.surge, wake_map.surge))]
    for on_grid, reference, still in zip(logarithms[1:], references[1:], free[1:], strict=True):
        flat = np.vstack([on_grid, logarithm(still, reference)])
        precision = exponential(-flat, np.linalg.inv(reference))
        spreads.append(Spread(precision, log_determinant(flat, reference)))
    return spreads


def _likelihoods(logarithms: Floats) -> Floats:
    """Over the greatest in the last two axes."""
    likelihoods: Floats = np.exp(logarithms - logarithms.max(axis=(-2, -1), keepdims=True))
    return likelihoods


def _usable_blocks(deflection: Floats) -> tuple[Blocks, Ints]:
    """Those with enough whiskers seen, and the second at which each begins."""
    blocks = blocks_of(deflection)
    usable = np.flatnonzero(blocks.seen.mean(axis=1) >= FEWEST_SEEN)
    return Blocks._make(part[usable] for part in blocks), usable


def _evidence(fits: Floats) -> Floats:
    margin: Floats = fits[:, :-1].max(axis=1) - fits[:, -1]
    return margin


def _track(times: Ints, across: Floats) -> Floats:
    """Each block's x, smoothed."""
    degree = min(TRACK_DEGREE, (len(times) - 1) // ACROSS_TIME)
    track: Floats = np.polyval(np.polyfit(times, across, degree), times)
    return track


def _moments(values: Floats, weights: Floats) -> Floats:
    """Mean and variance, [..., 2]. The width of a cell counts towards the variance."""
    probabilities = weights / weights.sum(axis=-1, keepdims=True)
    mean = probabilities @ values
    variance = probabilities @ (values**2 + np.gradient(values) ** 2 / 12) - mean**2
    return np.stack([mean, variance], axis=-1)


def _beyond(values: Floats, count: int) -> Floats:
    margin = MARGIN * np.ptp(values)
    spaced: Floats = np.linspace(values.min() - margin, values.max() + margin, count)
    return spaced
