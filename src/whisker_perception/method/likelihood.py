"""How well a block of deflections fits each of many hypotheses.

Both likelihoods are Gaussian, so whatever is unseen can be left out exactly.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from neuromast_core.arrays import Flags, Floats, Ints
from neuromast_core.threads import one_thread
from whisker_perception.method.matrices import flattened
from whisker_perception.method.spectra import Blocks, Complex, cross_spectra

PATTERNS = 4  # of missing whiskers, whose inverses are kept


class Spread(NamedTuple):
    """A covariance of the whiskers under each hypothesis."""

    precision: Complex
    """Its inverse, [hypotheses, whiskers, whiskers]."""
    volume: Floats
    """The logarithm of its determinant, [hypotheses]."""

    @classmethod
    def of(cls, covariances: Complex) -> "Spread":
        return cls(np.linalg.inv(covariances), np.linalg.slogdet(covariances)[1])

    def without(self, whiskers: Flags) -> "Spread":
        """That of the others: Schur's complement, in which these rows and columns are zero."""
        precision, volume = self
        for whisker in np.flatnonzero(whiskers):
            row, pivot = precision[:, whisker, None], precision[:, whisker, whisker].real
            precision = precision - precision[..., whisker, None] * (row / pivot[:, None, None])
            volume = volume + np.log(pivot)
        return Spread(precision, volume)


class SpectralLikelihood:
    """Whittle's: a block's mean is a real Gaussian vector, and each Fourier bin a complex one.

    `means` is [hypotheses, whiskers]. The first of `spreads` is that of a block's mean, and the
    others that of one bin in each band between `edges`.
    """

    def __init__(self, means: Floats, spreads: list[Spread], edges: Ints) -> None:
        self._means, self._spreads, self._edges = means, spreads, edges
        self._terms = lru_cache(PATTERNS)(self._linear_terms)

    def of(self, blocks: Blocks) -> Floats:
        """Its logarithm, [blocks, hypotheses], less a constant for each block."""
        products = blocks.mean[:, None, :, None] * blocks.mean[:, None, None, :] / 2
        bands = cross_spectra(blocks.transform, self._edges)
        squares = np.concatenate([products.astype(complex), bands], axis=1)
        statistics = flattened(squares).reshape(len(squares), -1).astype(np.float32)
        result = np.zeros((len(squares), len(self._means)))
        for pattern, rows in _patterns(blocks.seen):
            quadratic, linear, constant = self._terms(pattern)
            result[rows] = blocks.mean[rows] @ linear - statistics[rows] @ quadratic.T + constant
        return result

    def _linear_terms(self, pattern: bytes) -> tuple[Floats, Floats, Floats]:
        """The logarithm is linear in a block's means and products, so one product scores all."""
        spreads = [each.without(~np.frombuffer(pattern, bool)) for each in self._spreads]
        quadratic = np.hstack([flattened(each.precision) for each in spreads], dtype=np.float32)
        linear = np.einsum("hij,hj->ih", spreads[0].precision.real, self._means)
        freedoms = np.append(0.5, np.diff(self._edges))
        volume = np.einsum("b,bh->h", freedoms, [each.volume for each in spreads])
        return quadratic, linear, -volume - (linear.T * self._means).sum(axis=1) / 2


class SignatureLikelihood:
    """Of features that scatter by `covariance` about `expected` [hypotheses, features].

    It knows what Whittle's does not: that the vortices' strength hardly varies between blocks.
    """

    def __init__(self, expected: Floats, covariance: Floats) -> None:
        self._expected, self._covariance = expected, covariance
        self._terms = lru_cache(PATTERNS)(self._linear_terms)

    def of(self, features: Floats) -> Floats:
        """Its logarithm, [blocks, hypotheses], less a constant for each block."""
        result = np.zeros((len(features), len(self._expected)))
        for pattern, rows in _patterns(np.isfinite(features)):
            used, (linear, constant) = np.frombuffer(pattern, bool), self._terms(pattern)
            result[rows] = features[rows][:, used] @ linear + constant
        return result

    @one_thread()  # these are kept, so they must not depend on who asks first
    def _linear_terms(self, pattern: bytes) -> tuple[Floats, Floats]:
        used = np.frombuffer(pattern, bool)
        expected = self._expected[:, used].T
        linear = np.linalg.inv(self._covariance[np.ix_(used, used)]) @ expected
        return linear, -(linear * expected).sum(axis=0) / 2


def _patterns(known: Flags) -> list[tuple[bytes, Flags]]:
    """Each distinct row in which anything is known, and which rows are like it."""
    distinct = {row.tobytes(): row for row in known if row.any()}
    return [(pattern, (known == row).all(axis=1)) for pattern, row in distinct.items()]
