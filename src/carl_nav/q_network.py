"""A trained Q-network: its file, and inference in NumPy."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from carl_nav.pitot import PAIRS
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.files import check_version, written_whole
from neuromast_core.parameters import Parameters, validated

VERSION = 1
OBSERVATION = tuple(f"{pair}_pa" for pair in PAIRS)
SPACING_TOLERANCE = 5e-4  # m; closer than a mount is measured
# All metadata is JSON under one key: safetensors orders keys at random, so that with several
# the same network would not always give the same bytes.
METADATA_KEY = "carl_q_network"
REMEDY = "make one with `neuromast plume train`"


class ModelCard(Parameters):
    version: int = VERSION
    observation: tuple[str, ...] = OBSERVATION
    """The inputs, in order."""
    directions: tuple[float, ...] = Field(min_length=1)
    """rad left of the heading, of each output."""
    spacing: float = Field(gt=0)
    """m between opposite pairs, of the robot that it was trained on."""
    command: str
    """That made it."""
    seed: int


@dataclass(frozen=True)
class QNetwork:
    """A perceptron with softsign, x / (1 + |x|), between its layers."""

    layers: tuple[tuple[Floats, Floats], ...]
    """The weight [outputs, inputs] and bias [outputs] of each."""
    card: ModelCard

    def values(self, dynamic_pressure: Floats) -> Floats:
        """Q, [batch, actions], from ΔP [batch, 4] in Pa."""
        # In double precision, so that rounding does not pick another action in another batch.
        signal: Floats = dynamic_pressure.astype(np.float64)
        for index, (weight, bias) in enumerate(self.layers):
            if index:
                signal /= 1 + np.abs(signal)
            signal = signal @ weight.T + bias
        return signal

    def steer(self, dynamic_pressure: Floats) -> Floats:
        """rad, the best direction. It never saw a faulty pair, so with one it goes straight."""
        working = np.asarray(np.isfinite(dynamic_pressure).all(axis=1))
        values = self.values(np.where(working[:, None], dynamic_pressure, 0))
        return np.where(working, np.take(self.card.directions, values.argmax(axis=1)), 0)

    def save(self, path: Path) -> None:
        tensors = {
            name: np.ascontiguousarray(tensor)
            for index, layer in enumerate(self.layers)
            for name, tensor in zip(_tensor_names(index), layer, strict=True)
        }
        with written_whole(path) as draft:
            draft.write_bytes(save(tensors, {METADATA_KEY: self.card.model_dump_json()}))

    @classmethod
    def load(cls, path: Path, spacing: float | None = None) -> Self:
        """The network in a file, if it suits a robot with this `spacing`; None suits any."""
        card, tensors = _read(path)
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
        return cls(_layers(path, tensors, len(card.directions)), card)


def _tensor_names(layer: int) -> tuple[str, str]:
    return f"layers.{layer}.weight", f"layers.{layer}.bias"


def _read(path: Path) -> tuple[ModelCard, dict[str, Floats]]:
    if not path.is_file():
        raise InputError(f"there is no model file {path}; {REMEDY}")
    try:
        with safe_open(path, framework="numpy") as file:
            card = json.loads((file.metadata() or {}).get(METADATA_KEY, "null"))
            if isinstance(card, dict):
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged, or not safetensors ({error}); {REMEDY}") from None
    if not isinstance(card, dict):
        raise InputError(f"{path} is not a model of a plume policy; {REMEDY}")
    check_version(path, card.get("version"), VERSION)
    return validated(ModelCard, card, path), tensors


def _layers(
    path: Path, tensors: dict[str, Floats], actions: int
) -> tuple[tuple[Floats, Floats], ...]:
    def damaged(fault: str) -> InputError:
        return InputError(f"{path} is damaged: {fault}; {REMEDY}")

    layers, width = [], len(OBSERVATION)
    for index in range(max((len(tensors) + 1) // 2, 1)):
        for name in _tensor_names(index):
            if name not in tensors or not np.isfinite(tensors[name]).all():
                raise damaged(f"{name} is missing or not finite")
        weight, bias = (tensors[name] for name in _tensor_names(index))
        if bias.ndim != 1 or weight.shape != (len(bias), width):
            raise damaged(f"layer {index} does not fit its {width} inputs")
        layers.append((weight, bias))
        width = len(bias)
    if width != actions:
        raise damaged(f"it has {width} outputs for {actions} directions")
    return tuple(layers)
