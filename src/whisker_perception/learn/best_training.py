"""Mapping what the whiskers feel over the source's position, and calibrating the uncertainty."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from neuromast_core.arrays import Flags, Floats, Ints
from neuromast_core.errors import InputError
from neuromast_core.seeds import stream
from neuromast_core.terminal import Advance, unseen
from neuromast_core.threads import one_thread
from whisker_perception.method import spectra
from whisker_perception.method.best import BestEstimator, WakeMap
from whisker_perception.method.estimates import REGION
from whisker_perception.method.layout import ACROSS_TIME, ALONG_TIME, PAIRS, WHISKERS
from whisker_perception.method.matrices import flattened, logarithm
from whisker_perception.method.recording import Recording, free_stream, positions, with_source
from whisker_perception.method.scores import estimates
from whisker_perception.method.shedding import Shedding
from whisker_perception.method.spectra import Blocks, Complex
from whisker_perception.method.surfaces import Smoother

HOP = 10  # coarse samples between training blocks, which overlap
FOLDS = 16
INNER, FEWEST_INNER = 0.85, 4  # of the sites' extent; sites
SHRINKAGE = 0.1  # of each feature's variance, added to keep the scatter invertible
MISFIT = 0.3  # of the error at a site that is left out, as a variance
SURGE = 0.6  # of the whiskers' swing; on the simulated head, what 5% more speed does
ACCEPTED = 0.98  # of the windows at sites that are left out
FEWEST_BLOCKS = 48  # with every tip seen, of a recording; about 15 s


@dataclass(frozen=True, eq=False)
class Summary:
    """Of one recording."""

    position: tuple[float, float] | None
    mean: Floats
    swing: Floats
    """The RMS of each whisker's deflection about it."""
    covariances: Complex
    signature: Floats
    scatter: Floats


@one_thread()  # its matrices are small, and the model is then the same on any number of cores
def train_best(recordings: Sequence[Recording], seed: int, advance: Advance = unseen) -> WakeMap:
    if not free_stream(recordings):
        raise InputError(
            "best needs a recording of the free stream, to learn what no wake is; "
            "list one with 'none' for its x and y"
        )
    sourced = with_source(recordings)
    shedding_bin = _shedding_bin(sourced)
    windows = (window for each in sourced for window in each.windows(ALONG_TIME, ALONG_TIME // 2))
    shedding = Shedding.of(windows, near=shedding_bin / ACROSS_TIME)
    views = [[_summary(view, shedding_bin) for view in (each, _mirrored(each))] for each in sourced]
    if not _is_symmetric(views):
        views = [both[:1] for both in views]
    stillness = np.concatenate([each.deflection for each in free_stream(recordings)])
    name = free_stream(recordings)[0].name
    free = _summary(Recording(name, None, stillness), shedding_bin).covariances

    def mapped(chosen: Flags) -> WakeMap:
        summaries = [view for number in np.flatnonzero(chosen) for view in views[number]]
        return _mapped(summaries, free, shedding_bin, shedding)

    # Errors at sites that were learned are too small. Those at a site that is left out are too
    # large, since that doubles the gap there. A new position lies between the two.
    whole, inner = mapped(np.ones(len(sourced), bool)), _inner(positions(sourced))
    folds = np.array_split(stream(seed, "best").permutation(inner), min(FOLDS, len(inner)))
    left_out = []
    for held in folds:
        others = mapped(~np.isin(np.arange(len(sourced)), held))
        left_out.append(_faults(others, [sourced[number] for number in held]))
        advance(len(left_out) / (len(folds) + 1))
    learned, missed = _faults(whole, sourced), np.concatenate(left_out)
    return replace(
        whole,
        widening=np.sqrt(_widening(learned[:, :2]) * _widening(missed[:, :2])),
        leniency=max(float(np.quantile(missed[:, 2], ACCEPTED)), 1),
        threshold=_threshold(whole, name, stillness),
    )


def _inner(sites: Floats) -> Ints:
    """Those that can be left out without extrapolating, or all if they are too few."""
    low, high = sites.min(axis=0), sites.max(axis=0)
    inside = (np.abs(2 * sites - low - high) < INNER * (high - low)).all(axis=1)
    return np.flatnonzero(inside | (inside.sum() < FEWEST_INNER))


def _faults(wake_map: WakeMap, recordings: Sequence[Recording]) -> Floats:
    """[windows, 3]: the squared errors over the variances that were claimed, and strangeness."""
    rows = []
    found = estimates(BestEstimator(wake_map), recordings)
    for each, truth in zip(found, positions(recordings), strict=True):
        squared = (each.position - truth) ** 2 / each.covariance.diagonal(0, 1, 2)
        rows.append(np.column_stack([squared, each.strangeness])[each.known])
    return np.concatenate(rows)


def _threshold(wake_map: WakeMap, name: str, stillness: Floats) -> float:
    """The most evidence of a wake in the free stream's last third, had the rest been learned."""
    learned, held = np.split(stillness, [2 * len(stillness) // 3])
    free = _summary(Recording(name, None, learned), wake_map.shedding_bin).covariances
    estimator = BestEstimator(replace(wake_map, free_stream=flattened(free)))
    return float(estimator.evidence(spectra.blocks_of(held)).max(initial=0))


def _widening(squared: Floats) -> Floats:
    """Makes the two axes alike, and then the 90% region true."""
    typical = np.quantile(squared, 0.8, axis=0)
    widening: Floats = typical * np.quantile((squared / typical).sum(axis=1), 0.9) / REGION
    return widening


def _shedding_bin(recordings: Sequence[Recording]) -> int:
    transforms = (spectra.blocks_of(each.deflection).transform for each in recordings)
    power = sum((np.abs(transform) ** 2).mean(axis=(0, 1)) for transform in transforms)
    return int(np.clip(np.argmax(power), *spectra.SHEDDING_BINS))


def _summary(recording: Recording, shedding_bin: int) -> Summary:
    blocks = spectra.blocks_of(recording.deflection, HOP)
    whole = blocks.seen.all(axis=1)
    if whole.sum() < FEWEST_BLOCKS:
        raise InputError(
            f"{recording.name}: tip {blocks.seen.sum(axis=0).argmin() + 1} is missing too often "
            "for best to learn from; track it again, or leave this recording out"
        )
    blocks = Blocks._make(part[whole] for part in blocks)
    edges = spectra.band_edges(spectra.FINE_BANDS, shedding_bin)
    bands = spectra.cross_spectra(blocks.transform, edges).mean(0) / np.diff(edges)[:, None, None]
    floor = spectra.RESOLUTION**2 * np.eye(WHISKERS)
    covariances = np.concatenate([[np.cov(blocks.mean.T)], bands]) + floor
    features = spectra.signature(blocks, shedding_bin)
    mean, swing = blocks.mean.mean(axis=0), 1000 * np.nanstd(recording.deflection, axis=0)
    return Summary(
        recording.position, mean, swing, covariances, features.mean(axis=0), np.cov(features.T)
    )


def _mirrored(recording: Recording) -> Recording:
    assert recording.position
    x, y = recording.position
    return Recording(recording.name, (-x, y), np.roll(recording.deflection, PAIRS, axis=1))


def _is_symmetric(views: Sequence[Sequence[Summary]]) -> bool:
    """Whether the mirror images help to predict the recordings themselves."""
    summaries = [summary for side in zip(*views, strict=True) for summary in side]
    sites = np.array([each.position for each in summaries])
    levels = np.log([np.einsum("bii->bi", each.covariances[1:]).real.ravel() for each in summaries])
    alone, together = (
        np.abs(Smoother(sites[:count]).fit(levels[:count])[1][: len(views)]).mean()
        for count in (len(views), len(summaries))
    )
    return bool(together < alone)


def _mapped(
    summaries: Sequence[Summary], free: Complex, shedding_bin: int, shedding: Shedding
) -> WakeMap:
    sites = np.array([each.position for each in summaries])
    smoother = Smoother(sites)
    covariances = np.array([each.covariances for each in summaries])
    references = covariances.mean(axis=0)
    logarithms = logarithm(covariances, references).swapaxes(0, 1)

    scatter = np.mean([each.scatter for each in summaries], axis=0)
    scatter += np.diag(SHRINKAGE * scatter.diagonal() + spectra.RESOLUTION**2)
    # The components that matter are those which stand out from the scatter.
    colouring = np.linalg.cholesky(scatter).T
    whitened = np.array([each.signature for each in summaries]) @ np.linalg.inv(colouring)
    surface, left_out = smoother.fit(whitened)
    errors = left_out @ colouring
    return WakeMap(
        sites=sites,
        shedding_bin=shedding_bin,
        shedding=shedding,
        means=smoother.fit(np.array([each.mean for each in summaries]))[0],
        covariances=tuple(smoother.fit(band)[0] for band in logarithms),
        references=flattened(references),
        free_stream=flattened(free),
        # A whisker that eddies swing far is also bent far by a faster stream.
        surge=SURGE * np.mean([each.swing for each in summaries], axis=0),
        signatures=surface._replace(
            centre=surface.centre @ colouring, basis=surface.basis @ colouring
        ),
        scatter=scatter,
        misfit=MISFIT * errors.T @ errors / len(errors),
        widening=np.ones(2),
        threshold=0.0,
    )
