"""What `best` keeps of a block of deflections: means, and cross-spectra of the rates."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from neuromast_core.arrays import Flags, Floats, Ints
from whisker_perception.method.layout import ACROSS_TIME, RATE, WHISKERS

Complex = NDArray[np.complexfloating[Any, Any]]

COARSE_RATE = 40  # Hz; a whisker in the stream follows little above 10 Hz
BLOCK = ACROSS_TIME * COARSE_RATE  # samples
FEWEST_SAMPLES = 0.9  # of a block, for a whisker to count in it
RESOLUTION = 1e-3  # mm or mm/s, below which nothing is measured

# Edges of frequency bands, over the shedding frequency.
FINE_BANDS = np.array([1, 3, 5, 6, 7, 8, 10, 12, 14, 17, 21]) / 6
BROAD_BANDS = np.array([1, 5, 8, 11, 15, 22]) / 6
SHEDDING_BAND = 1  # among the broad ones
SHEDDING_BINS = (4, 16)  # between which those bands are distinct, and below the Nyquist frequency

FIRST, SECOND = np.triu_indices(WHISKERS, 1)


class Blocks(NamedTuple):
    """Stretches of `ACROSS_TIME` s. What concerns an unseen whisker is zero."""

    mean: Floats
    """mm, [..., whiskers]."""
    transform: Complex
    """Of the rate of deflection, in mm/s, [..., whiskers, bins]. Bins are 1/3 Hz apart."""
    seen: Flags
    """[..., whiskers]."""


def coarsened(deflection: Floats) -> Floats:
    """From m, [samples, whiskers], to mm at `COARSE_RATE`, [whiskers, samples]."""
    merged = RATE // COARSE_RATE
    whole = deflection[len(deflection) % merged :]
    coarse: Floats = 1000 / merged * np.einsum("smw->ws", whole.reshape(-1, merged, WHISKERS))
    return coarse


def blocks_of(deflection: Floats, hop: int = COARSE_RATE) -> Blocks:
    """From m, [samples, whiskers]. The last block ends with the last sample."""
    coarse = coarsened(deflection)
    known = np.isfinite(coarse)
    for trace, sound in zip(coarse, known, strict=True):
        if sound.any() and not sound.all():
            trace[~sound] = np.interp(np.flatnonzero(~sound), np.flatnonzero(sound), trace[sound])

    def cut(traces: NDArray[Any]) -> NDArray[Any]:
        every = sliding_window_view(traces, BLOCK, axis=1).swapaxes(0, 1)
        return every[(len(every) - 1) % hop :: hop]

    seen = cut(known).mean(axis=-1) >= FEWEST_SAMPLES
    stretches = np.where(seen[..., None], cut(coarse), 0)
    # The rate's spectrum is much flatter than the deflection's, so it needs no taper.
    rates = np.diff(stretches) * COARSE_RATE
    return Blocks(stretches.mean(axis=-1), np.fft.rfft(rates, BLOCK) / BLOCK, seen)


def band_edges(bands: Floats, shedding_bin: int) -> Ints:
    return np.unique(np.maximum(np.rint(bands * shedding_bin), 1)).astype(int)


def cross_spectra(transform: Complex, edges: Ints) -> Complex:
    """Summed over the bins of each band, [..., bands, whiskers, whiskers]."""
    parts = (transform[..., low:high] for low, high in pairwise(edges))
    return np.stack([part @ part.conj().swapaxes(-1, -2) for part in parts], axis=-3)


def signature(blocks: Blocks, shedding_bin: int) -> Floats:
    """The features that tell the distance, [..., features]; NaN where a whisker is unseen.

    Each whisker's mean and band powers, and how each pair correlates at the shedding frequency.
    """
    cross = cross_spectra(blocks.transform, band_edges(BROAD_BANDS, shedding_bin))
    lost = np.where(blocks.seen, 0, np.nan)
    power = np.einsum("...ii->...i", cross).real + RESOLUTION**2 + lost[..., None, :]
    shed = power[..., SHEDDING_BAND, :]
    pairs = cross[..., SHEDDING_BAND, FIRST, SECOND] * (1 / (shed[..., FIRST] + shed[..., SECOND]))
    levels = np.concatenate([np.log(power), np.sqrt(power[..., : SHEDDING_BAND + 1, :])], axis=-2)
    parts = [blocks.mean + lost, *np.moveaxis(levels, -2, 0), pairs.real, pairs.imag]
    return np.concatenate(parts, axis=-1)
