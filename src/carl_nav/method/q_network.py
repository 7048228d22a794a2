"""A trained Q-network: its file, and inference in NumPy."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field

from carl_nav.method.pitot import PAIRS
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.model_files import Card, ModelFormat, layer_tensors
from neuromast_core.networks import Layers, activations, softsign

OBSERVATION = tuple(f"{pair}_pa" for pair in PAIRS)
SPACING_TOLERANCE = 5e-4  # m; closer than a mount is measured
MOST_UNITS = 4096  # in all layers together; the paper's network has 133
METADATA_KEY = "carl_q_network"
REMEDY = "make one with `neuromast plume train`"


class ModelCard(Card):
    observation: tuple[str, ...] = OBSERVATION
    """The inputs, in order."""
    directions: tuple[float, ...] = Field(min_length=1)
    """rad left of the heading, of each output."""
    spacing: float = Field(gt=0)
    """m between opposite pairs, of the robot that it was trained on."""


FORMAT = ModelFormat(METADATA_KEY, ModelCard, "a plume policy", REMEDY)


@dataclass(frozen=True)
class QNetwork:
    """A perceptron with softsign, x / (1 + |x|), between its layers."""

    layers: Layers
    card: ModelCard

    def values(self, dynamic_pressure: Floats) -> Floats:
        """Q, [batch, actions], from ΔP [batch, 4] in Pa."""
        # In double precision, so that rounding does not pick another action in another batch.
        return activations(self.layers, dynamic_pressure.astype(np.float64), softsign)[-1]

    def steer(self, dynamic_pressure: Floats) -> Floats:
        """rad, the best direction. It never saw a faulty pair, so with one it goes straight."""
        working = np.asarray(np.isfinite(dynamic_pressure).all(axis=1))
        values = self.values(np.where(working[:, None], dynamic_pressure, 0))
        return np.where(working, np.take(self.card.directions, values.argmax(axis=1)), 0)

    def save(self, path: Path) -> None:
        FORMAT.save(path, self.card, layer_tensors(self.layers))

    @classmethod
    def load(cls, path: Path, spacing: float | None = None) -> Self:
        """The network in a file, if it suits a robot with this `spacing`; None suits any."""
        card, tensors = FORMAT.load(path)
        if card.observation != OBSERVATION:
            raise InputError(
                f"{path} is for the observation layout [{', '.join(card.observation)}], and CARL "
                f"gives [{', '.join(OBSERVATION)}]; {REMEDY}"
            )
        if spacing is not None and abs(spacing - card.spacing) > SPACING_TOLERANCE:
            raise InputError(
                f"{path} is for a sensor spacing of {card.spacing:g} m, and this robot's is "
                f"{spacing:g} m; make one with `neuromast plume train --set "
                f"plant.spacing={spacing:g} --out FILE`, and set navigator.model=FILE"
            )
        layers = FORMAT.layers(path, tensors, len(OBSERVATION), len(card.directions))
        if (units := sum(len(bias) for _, bias in layers)) > MOST_UNITS:
            raise InputError(
                f"{path} has {units:,} units, over the limit of {MOST_UNITS:,}; {REMEDY}"
            )
        return cls(layers, card)
