"""The paper's ten rounds of training and validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from neuromast_core.arrays import Floats, Ints
from neuromast_core.seeds import stream
from whisker_perception.learn.marquardt import fit
from whisker_perception.learn.networks import random_layers
from whisker_perception.method.paper import DESIGNS, Network, PaperEstimator, features
from whisker_perception.method.recording import Recording, positions, with_source

FOLDS = 10

Split = Literal["recording", "shuffled"]
"""The paper shuffles, which puts windows of one recording on both sides of a fold."""


@dataclass(frozen=True)
class Samples:
    """For the network of one axis."""

    axis: int
    inputs: Floats
    """[samples, periods, mean and RMS, whiskers]."""
    targets: Floats
    """m."""
    origins: Ints
    """The number of the recording that each is from."""

    def chosen(self, rows: Ints) -> "Samples":
        return Samples(self.axis, self.inputs[rows], self.targets[rows], self.origins[rows])


def train_paper(
    recordings: Sequence[Recording], seed: int, split: Split = "recording"
) -> PaperEstimator:
    networks, variances = [], []
    for axis, name in enumerate("xy"):
        samples = samples_of(recordings, axis)
        rounds = cross_validate(samples, split, stream(seed, f"paper {name}"))
        errors = [net.predict(samples.inputs[held]) - samples.targets[held] for net, held in rounds]
        networks.append(best_round(samples, rounds))
        variances.append(np.mean(np.concatenate(errors) ** 2))
    return PaperEstimator(tuple(networks), np.array(variances))


def samples_of(recordings: Sequence[Recording], axis: int) -> Samples:
    """The delays never reach back into another recording."""
    design, recordings = DESIGNS[axis], with_source(recordings)
    inputs = [features(each.windows(design.span, design.hop), design) for each in recordings]
    origins = np.repeat(np.arange(len(inputs)), list(map(len, inputs)))
    return Samples(axis, np.concatenate(inputs), positions(recordings)[origins, axis], origins)


def cross_validate(
    samples: Samples, split: Split, rng: np.random.Generator
) -> list[tuple[Network, Ints]]:
    """The network of each round, and the rows that it was validated on."""
    units = samples.origins if split == "recording" else np.arange(len(samples.targets))
    distinct, numbers = np.unique(units, return_inverse=True)
    folds = (rng.permutation(len(distinct)) % FOLDS)[numbers]
    return [
        (_train(samples, folds == fold, rng), np.flatnonzero(folds == fold))
        for fold in np.unique(folds)
    ]


def best_round(samples: Samples, rounds: Sequence[tuple[Network, Ints]]) -> Network:
    """By its error over all the samples, since some folds are much easier than others."""
    errors = [np.abs(net.predict(samples.inputs) - samples.targets).mean() for net, _ in rounds]
    return rounds[int(np.argmin(errors))][0]


def _train(samples: Samples, held: Ints, rng: np.random.Generator) -> Network:
    """Inputs and targets span about ±1 while it learns, as in MATLAB."""
    inputs, targets = samples.inputs.reshape(len(held), -1), samples.targets
    centre = np.nan_to_num(np.ma.masked_invalid(inputs[~held]).mean(axis=0).filled(np.nan))
    inputs = np.nan_to_num(inputs - centre)
    reach, middle, half = _half_range(inputs[~held]), targets[~held].mean(), _half_range(targets)
    inputs, targets = inputs / reach, (targets - middle) / half
    layers = random_layers((inputs.shape[1], *DESIGNS[samples.axis].hidden, 1), rng)
    first, *inner, last = fit(
        layers, (inputs[~held], targets[~held]), (inputs[held], targets[held])
    )
    unscaled = ((first[0] / reach, first[1]), *inner, (last[0] * half, last[1] * half + middle))
    return Network(unscaled, centre)


def _half_range(values: Floats) -> Floats:
    spread = np.ptp(values, axis=0)
    return np.where(spread > 0, spread / 2, 1.0)
