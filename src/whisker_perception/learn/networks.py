"""What training needs of a dense tanh network: a start, and derivatives."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.networks import Layers


def random_layers(sizes: Sequence[int], rng: np.random.Generator) -> Layers:
    """Glorot's initialisation."""
    return tuple(
        (rng.normal(0, np.sqrt(2 / (inputs + outputs)), (outputs, inputs)), np.zeros(outputs))
        for inputs, outputs in pairwise(sizes)
    )


def sensitivities(layers: Layers, values: Sequence[Floats], at_output: Floats) -> list[Floats]:
    """Back-propagation: the derivatives [samples, units] with respect to each layer's sums."""
    slopes = [at_output]
    for (weight, _), value in zip(layers[:0:-1], values[-2:0:-1], strict=True):
        slopes.insert(0, slopes[0] @ weight * (1 - value**2))
    return slopes
