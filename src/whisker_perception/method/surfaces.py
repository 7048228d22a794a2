"""Quantities that vary smoothly with the source's position, known at a few dozen sites.

Each principal component is a Gaussian process with length scales and noise of its own, so that
those which hold only noise are smoothed away while the sharp ones stay sharp.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from neuromast_core.arrays import Floats

# The candidates, in units of the sites' extent across the stream and in log distance.
ACROSS_SCALES = (0.08, 0.12, 0.16, 0.22, 0.3, 0.45)
ALONG_SCALES = (0.5, 0.75, 1.2, 2.0)
NOISES = (1e-4, 1e-3, 5e-3, 0.02, 0.1, 0.4, 2.0, 20.0)  # over the process's variance
COMPONENTS = 48


class Surface(NamedTuple):
    centre: Floats
    """[values]."""
    basis: Floats
    """[components, values]."""
    scales: Floats
    """[components, 2]."""
    weights: Floats
    """[components, sites]."""

    def on_grid(self, columns: Floats, rows: Floats, sites: Floats) -> Floats:
        """At every x of `columns` with every y of `rows`, in m: [columns × rows, values]."""
        x, log_y = _coordinates(sites).T
        across = _correlation(columns, x, self.scales[:, 0]) * self.weights[:, None]
        scores = across @ _correlation(log_y, np.log(rows), self.scales[:, 1])
        values: Floats = self.centre + scores.reshape(len(scores), -1).T @ self.basis
        return values


class Smoother:
    """Fits surfaces over `sites` [sites, 2], choosing among the candidates by their likelihood."""

    def __init__(self, sites: Floats) -> None:
        x, log_y = _coordinates(sites).T
        extent = np.ptp(x), np.ptp(log_y)
        self._scales = np.array(list(product(ACROSS_SCALES, ALONG_SCALES))) * extent
        across, along = self._scales.T
        correlations = _correlation(x, x, across) * _correlation(log_y, log_y, along)
        # Noise adds to the eigenvalues alone, so one decomposition serves every level of it.
        variances, self._axes = np.linalg.eigh(correlations)
        self._precisions = 1 / (variances[:, None] + np.array(NOISES)[:, None])
        """[scales, noises, sites], along those axes."""

    def fit(self, values: Floats) -> tuple[Surface, Floats]:
        """Of `values` [sites, values]; and how far off it is at each site when that is left out."""
        centre = values.mean(axis=0)
        scores, sizes, directions = np.linalg.svd(values - centre, full_matrices=False)
        scores, basis = scores[:, :COMPONENTS], (sizes[:, None] * directions)[:COMPONENTS]
        projected = self._axes.swapaxes(1, 2) @ scores
        # Each process's own variance is at its most likely value.
        volumes = np.log(self._precisions).sum(axis=2, keepdims=True)
        evidence = volumes - len(values) * np.log(self._precisions @ projected**2)
        chosen, noise = np.divmod(evidence.reshape(-1, len(basis)).argmax(axis=0), len(NOISES))
        axes, precisions = self._axes[chosen], self._precisions[chosen, noise]
        solved = precisions * projected[chosen, :, np.arange(len(basis))]
        weights = np.einsum("cij,cj->ci", axes, solved)
        left_out = weights / np.einsum("cij,cij,cj->ci", axes, axes, precisions)
        return Surface(centre, basis, self._scales[chosen], weights), left_out.T @ basis


def _coordinates(places: Floats) -> Floats:
    """A wake changes ever more slowly downstream."""
    return np.column_stack([places[:, 0], np.log(places[:, 1])])


def _correlation(first: Floats, second: Floats, scales: Floats) -> Floats:
    """Along one axis: [scales, first, second]."""
    correlation: Floats = np.exp(-(((first[:, None] - second) / scales[:, None, None]) ** 2) / 2)
    return correlation
